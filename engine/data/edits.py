"""Edits to a tree. Each returns a new one, in which the edited phrase and its ancestors have no gold label."""

from collections.abc import Mapping
from dataclasses import replace

from ..errors import InputError
from .trees import NO_NODE, UNLABELLED, Tree, shared_scale

_FORMS_OF_BE = ("is", "are", "was", "were", "am", "'s", "'re", "'m")
_MODALS = ("can", "could", "will", "would", "should", "must", "may", "might", "'ll", "'d")
_AUXILIARIES = (*_FORMS_OF_BE, *_MODALS, "do", "does", "did")


def word(token: str) -> Tree:
    return Tree((token,), (NO_NODE,), (UNLABELLED,))


def labels_by_span(tree: Tree) -> dict[tuple[int, int], int]:
    return {span: label for span, label in zip(tree.spans, tree.labels, strict=True) if label != UNLABELLED}


def with_labels(tree: Tree, labels: Mapping[tuple[int, int], int]) -> Tree:
    """Gives these labels to the phrases that the tree has."""
    return replace(tree, labels=tuple(map(labels.get, tree.spans, tree.labels)))


def _shifted(children: tuple[int, ...], by: int, beyond: int = 0) -> tuple[int, ...]:
    return tuple(child + by if child >= beyond else child for child in children)


def subtree(tree: Tree, node: int) -> Tree:
    nodes = tree.subtree(node)
    (start, end) = tree.spans[node]
    own = slice(nodes.start, nodes.stop)
    return Tree(tree.tokens[start:end], _shifted(tree.left[own], -nodes.start), tree.labels[own], tree.classes)


def join(first: Tree, second: Tree) -> Tree:
    left = (*first.left, *_shifted(second.left, len(first)), first.root)
    classes = shared_scale([first, second]) or first.classes
    return Tree(first.tokens + second.tokens, left, (*first.labels, *second.labels, UNLABELLED), classes)


def _splice(tree: Tree, node: int, phrase: Tree) -> Tree:
    """Keeps the phrase's own labels."""
    first = tree.subtree(node).start
    (start, end) = tree.spans[node]
    labels = list(tree.labels)
    ancestor = tree.parents[node]
    while ancestor != NO_NODE:
        labels[ancestor] = UNLABELLED
        ancestor = tree.parents[ancestor]
    growth = len(phrase) - len(tree.subtree(node))
    return Tree(
        tree.tokens[:start] + phrase.tokens + tree.tokens[end:],
        tree.left[:first] + _shifted(phrase.left, first) + _shifted(tree.left[node + 1 :], growth, beyond=node),
        (*labels[:first], *phrase.labels, *labels[node + 1 :]),
        tree.classes,
    )


def graft(tree: Tree, node: int, phrase: Tree) -> Tree:
    """Puts `phrase` in the node's place."""
    return _splice(tree, node, phrase.unlabelled())


def insert(tree: Tree, node: int, phrase: Tree, after: bool = False) -> Tree:
    old = subtree(tree, node)
    new = phrase.unlabelled()
    return _splice(tree, node, join(old, new) if after else join(new, old))


def delete(tree: Tree, node: int) -> Tree:
    if node == tree.root:
        raise InputError("a tree needs at least one word, so the whole of it cannot be deleted")
    [sibling] = (child for child in tree.children(tree.parents[node]) if child != node)
    return _splice(tree, tree.parents[node], subtree(tree, sibling))


def swap_children(tree: Tree, node: int) -> Tree:
    if not tree.children(node):
        raise InputError("a single word has no children to swap")
    return _splice(tree, node, join(*(subtree(tree, child) for child in reversed(tree.children(node)))))


def negate(tree: Tree, node: int) -> Tree:
    """Puts "not" after the phrase's first auxiliary verb, where the treebank has it, or else before the phrase."""
    for leaf in tree.subtree(node):
        if not tree.children(leaf) and tree.phrase(leaf).lower() in _AUXILIARIES and not _is_possessive(tree, leaf):
            return insert(tree, leaf, word("not"), after=True)
    if node == tree.root and len(tree.tokens) > 2 and tree.tokens[-1] in ".!":
        # A sentence whose verb stands alone would need "do" and a tense. "Never" needs neither.
        return insert(tree, tree.root - 1 if tree.children(tree.root - 1) else tree.left[tree.root], word("never"))
    return insert(tree, node, word("not"))


def _is_possessive(tree: Tree, leaf: int) -> bool:
    """The 's of "the film 's plot" ends a phrase, where that of "it 's good" begins one."""
    return tree.phrase(leaf) == "'s" and tree.parents[leaf] == leaf + 1


def rebracket(tree: Tree, start: int, end: int) -> Tree:
    """Makes the tokens start:end a phrase, undoing only the brackets that cross it."""
    kept = [(a, b) for a, b in tree.spans if not (a < start < b < end or start < a < end < b)]
    new = Tree.from_spans(tree.tokens, [*kept, (start, end)])
    old_nodes = {span: n for n, span in enumerate(tree.spans)}
    same: list[int | None] = []  # for each new node, the old one with the very same subtree
    for node, span in enumerate(new.spans):
        old = old_nodes.get(span)
        alike = old is not None and tree.children(old) == tuple(same[child] for child in new.children(node))
        same.append(old if alike else None)
    labels = tuple(UNLABELLED if old is None else tree.labels[old] for old in same)
    return replace(new, labels=labels, classes=tree.classes)
