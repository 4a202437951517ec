"""Writes bracketed trees as the Stanford treebank does, which NLTK and CoreNLP read."""

import math
from collections.abc import Iterable, Sized

from ..progress import Progress, unheard
from ..storage import PathLike, write_atomically
from .trees import Tree

_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "/": "\\/", "*": "\\*"}
_ESCAPE_TABLE = str.maketrans(_ESCAPES | {" ": "\N{NO-BREAK SPACE}"})


def unescape(token: str) -> str:
    for plain, escaped in _ESCAPES.items():
        token = token.replace(escaped, plain)
    return token


def format_tree(tree: Tree, labels: Iterable[int] | None = None) -> str:
    """One line, escaped. `labels` stand in for the tree's own."""
    opening: list[list[str]] = [[] for _ in tree.tokens]
    closing = [0] * len(tree.tokens)
    for (start, end), label in zip(tree.spans, tree.labels if labels is None else labels, strict=True):
        opening[start].append(f"({label} ")
        closing[end - 1] += 1
    return " ".join(
        "".join(reversed(before)) + token.translate(_ESCAPE_TABLE) + ")" * after
        for before, token, after in zip(opening, tree.tokens, closing, strict=True)
    )


def write_treebank(trees: Iterable[Tree], path: PathLike, progress: Progress = unheard) -> None:
    lines: list[str] = []
    count = len(trees) if isinstance(trees, Sized) else math.inf
    for tree in trees:
        progress(len(lines) / count)
        lines.append(f"{format_tree(tree)}\n")
    write_atomically(path, "".join(lines).encode())
