"""Writes bracketed trees as the Stanford treebank does, which NLTK and CoreNLP read."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from ..outputs import FileKind, text_output
from ..progress import Progress, no_progress
from ..storage import PathLike
from .trees import Tree, Treebank

ACCEPTED_MARK = "*"  # follows the label of an accepted suggestion
_NODES_AT_ONCE = 50_000
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "/": "\\/", "*": "\\*"}
_ESCAPE_TABLE = str.maketrans(_ESCAPES | {" ": "\N{NO-BREAK SPACE}"})


def unescape(token: str) -> str:
    for plain, escaped in _ESCAPES.items():
        token = token.replace(escaped, plain)
    return token


def format_trees(trees: Treebank) -> str:
    """A line for each, escaped."""
    first_word, end = trees.spans()
    used, _ = trees.words_used()
    tokens = np.empty(len(trees.lexicon), object)
    tokens[used] = [trees.lexicon[word].translate(_ESCAPE_TABLE) for word in used.tolist()]
    endings = 2 * np.bincount(end)[1:]  # twice the brackets that close after each word, and one if its line ends
    endings[end[trees.roots] - 1] += 1
    # Before each word, the phrases that start at it open, widest first.
    order = np.lexsort((-end, first_word))
    places = np.arange(len(order)) + 2 * first_word[order]
    after_leaves = places[trees.words[order] >= 0] + 1
    pieces = np.empty(len(order) + 2 * len(endings), object)
    pieces[places] = _spelled(trees.labels[order], "({} ".format)
    if trees.accepted is not None:
        marked = trees.accepted[order]
        pieces[places[marked]] = _spelled(trees.labels[order][marked], lambda label: f"({label}{ACCEPTED_MARK} ")
    pieces[after_leaves] = tokens[trees.words[trees.words >= 0]]
    pieces[after_leaves + 1] = _spelled(endings, lambda ending: ")" * (ending // 2) + " \n"[ending % 2])
    return "".join(pieces.tolist())


def format_tree(tree: Tree) -> str:
    """One line, escaped."""
    return format_trees(Treebank.of(tree))[:-1]


def write_treebank(trees: Iterable[Tree], path: PathLike, progress: Progress = no_progress) -> None:
    batches = Treebank.of(trees).batches(_NODES_AT_ONCE, progress)
    with text_output(path, FileKind.TREES) as text:
        text.writelines(map(format_trees, batches))


def _spelled(numbers: NDArray[np.integer], spell: Callable[[int], str]) -> NDArray[np.object_]:
    distinct, places = np.unique(numbers, return_inverse=True)
    spellings: NDArray[np.object_] = np.array([spell(number) for number in distinct.tolist()], object)
    return spellings[places]
