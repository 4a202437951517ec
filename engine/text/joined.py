"""Finds the sentences again in a tree that `join_all` made of several."""

from ..data.trees import NO_NODE, Tree
from .parser import MOST_TOKENS

_ENDS = (".", "!", "?")
_LONGEST_CLAUSE = 60


def sentence_nodes(tree: Tree) -> list[int]:
    """In reading order; just the root, for one sentence. It goes by the words, so it serves for an edited tree too."""
    later = []
    node = tree.root
    longest = MOST_TOKENS
    while tree.left[node] != NO_NODE:
        if not _joins_sentences(tree, node):
            if tree.spans[node][1] <= longest:
                break
            longest = _LONGEST_CLAUSE  # it was too long for the parser, and its clauses count as sentences
        later.append(node - 1)
        node = tree.left[node]
    return [node, *reversed(later)]


def _joins_sentences(tree: Tree, node: int) -> bool:
    start, end = tree.spans[node - 1]
    second = "".join(tree.tokens[start:end])
    if not _has_word(second):
        return False
    for place in reversed(range(start)):
        token = tree.tokens[place]
        if _has_word(token):  # only closing quotes, brackets and emoji come after a sentence's end
            return False
        if token == "." or (token.endswith(_ENDS) and not second[0].islower()):
            return True
    return False


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
