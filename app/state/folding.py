"""Which phrases of a long review are folded, so that its tree can be read."""

from ...engine import Tree
from ...engine.text.joined import sentence_nodes

_MOST_WORDS_UNFOLDED = 24


def folds_around(tree: Tree, selected: int) -> frozenset[int]:
    """Every sentence of a long review, except one that the selection is inside."""
    sentences = sentence_nodes(tree)
    if len(sentences) == 1 or len(tree.tokens) <= _MOST_WORDS_UNFOLDED:
        return frozenset()
    return frozenset(node for node in sentences if tree.children(node) and not is_inside(tree, selected, node))


def folds_revealing(tree: Tree, folded: frozenset[int], selected: int) -> frozenset[int]:
    """If the selection is hidden, its sentence opens and the others close."""
    hiding = {node for node in folded if is_inside(tree, selected, node)}
    return (folded - hiding) | folds_around(tree, selected) if hiding else folded


def is_inside(tree: Tree, node: int, phrase: int) -> bool:
    return node != phrase and node in tree.subtree(phrase)
