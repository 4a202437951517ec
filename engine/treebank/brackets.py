"""Bracketed trees, such as (3 (1 not) (1 bad)), read and written without recursion."""

import io
import re
from array import array
from collections.abc import Iterable

import numpy as np

from ...kernels.graph import Ints
from ..errors import Problem, quoted
from .trees import NO_NODE, UNLABELLED, Tree

MAX_CLASSES = 1000

# Only ASCII spaces separate tokens: a few of the Stanford treebank's words hold a no-break space.
_TOKEN = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|([()]|[^\s()]+)", re.ASCII)
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "/": "\\/", "*": "\\*"}
_ESCAPE_TABLE = str.maketrans(_ESCAPES | {" ": "\N{NO-BREAK SPACE}"})
_LABELS = {str(label): label for label in range(UNLABELLED, MAX_CLASSES)}
_AWAITING_LABEL = -2


def unescape(token: str) -> str:
    for plain, escaped in _ESCAPES.items():
        token = token.replace(escaped, plain)
    return token


def format_tree(tree: Tree, labels: Iterable[int] | None = None) -> str:
    """One line, escaped as the Stanford treebank is. `labels` stand in for the tree's own."""
    opening: list[list[str]] = [[] for _ in tree.tokens]
    closing = [0] * len(tree.tokens)
    for (start, end), label in zip(tree.spans, tree.labels if labels is None else labels, strict=True):
        opening[start].append(f"({label} ")
        closing[end - 1] += 1
    return " ".join(
        "".join(reversed(before)) + token.translate(_ESCAPE_TABLE) + ")" * after
        for before, token, after in zip(opening, tree.tokens, closing, strict=True)
    )


class _BadTreeError(Exception):
    pass


def _refuse_label(text: str) -> _BadTreeError:
    if re.fullmatch(r"-?\d+", text):
        return _BadTreeError(f"the label {text[:20]} is out of range")
    return _BadTreeError(f"{quoted(text)} is not a label: a label is a class number, or -1 for none")


class BracketReader:
    """Collects the trees of one or more texts as flat columns, and a `Problem` for each tree that is broken."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.lexicon: dict[str, int] = {}  # still escaped
        self._nodes = array("i")  # left, height, label and word of each
        self._trees = array("i")  # end of its nodes, and first line
        self._open: list[list[int]] = []  # label, then children, of each unclosed bracket
        self._opened_on = 0

    def __len__(self) -> int:
        return len(self._trees) // 2

    def read(self, text: str, source: str) -> None:
        """Trees may span lines and share them. Only once something is wrong does layout count."""
        trees_before = len(self)
        if self._scan(text, source, recovering=False):
            self._keep(trees_before)
            self.problems += self._scan(text, source, recovering=True)

    def node_columns(self) -> tuple[Ints, Ints, Ints, Ints]:
        left, heights, labels, words = np.array(self._nodes, np.int32).reshape(-1, 4).T.copy()
        return left, heights, labels, words

    def tree_columns(self) -> tuple[Ints, Ints]:
        """Where each tree's nodes start, and the line it starts on."""
        ends, lines = np.array(self._trees, np.int32).reshape(-1, 2).T
        return np.concatenate([np.zeros(1, np.int32), ends]), lines

    def _scan(self, text: str, source: str, recovering: bool) -> list[Problem]:
        """While recovering, a line that is not indented starts a new tree, so one fault cannot swallow the next."""
        problems = []
        skipping = False

        def report(line: int, cause: str) -> None:
            problems.append(Problem(source, line, cause))
            self._keep(len(self))

        def report_unclosed() -> None:
            if self._open:
                report(self._opened_on, f"unbalanced brackets: {len(self._open)} more '(' than ')'")

        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            if recovering and line[0] not in " \t\n)":
                report_unclosed()
                skipping = False
            if not skipping:
                try:
                    self._read_line(line, number)
                except _BadTreeError as error:
                    report(number, str(error))
                    if not recovering:
                        break
                    skipping = True
        report_unclosed()
        return problems

    def _keep(self, trees: int) -> None:
        del self._trees[2 * trees :]
        del self._nodes[4 * self._trees[-2] if trees else 0 :]
        self._open.clear()

    def _read_line(self, line: str, number: int) -> None:
        nodes, unclosed, lexicon = self._nodes, self._open, self.lexicon
        first = self._trees[-2] if self._trees else 0
        for label, word, other in _TOKEN.findall(line):
            if not unclosed:
                self._opened_on = number
            if other == "(":
                unclosed.append([_AWAITING_LABEL])
                continue
            if word:
                if label not in _LABELS:
                    raise _refuse_label(label)
                nodes.extend((NO_NODE, 0, _LABELS[label], lexicon.setdefault(word, len(lexicon))))
            elif other == ")":
                self._close(first)
            else:
                self._read_bare_token(other)
                continue
            if unclosed:
                unclosed[-1].append(len(nodes) // 4 - 1)
            else:
                first = len(nodes) // 4
                self._trees.extend((first, self._opened_on))

    def _read_bare_token(self, token: str) -> None:
        if not self._open:
            raise _BadTreeError(f"{quoted(token)} stands outside any brackets; a tree looks like (3 (1 not) (1 bad))")
        bracket = self._open[-1]
        if bracket == [_AWAITING_LABEL]:
            if token not in _LABELS:
                raise _refuse_label(token)
            bracket[0] = _LABELS[token]
        elif len(bracket) == 1:
            # A word whose brackets are spread over lines. It is told from a child by being negative.
            bracket.append(~self.lexicon.setdefault(token, len(self.lexicon)))
        else:
            raise _BadTreeError(f"the word {quoted(token)} needs brackets and a label of its own")

    def _close(self, first: int) -> None:
        if not self._open:
            raise _BadTreeError("unbalanced brackets: a ')' closes nothing")
        nodes, bracket = self._nodes, self._open.pop()
        if bracket[0] == _AWAITING_LABEL:
            raise _BadTreeError("a bracket has no label")
        if len(bracket) == 3 and bracket[1] >= 0:
            label, left, right = bracket
            nodes.extend((left - first, 1 + max(nodes[4 * left + 1], nodes[4 * right + 1]), label, -1))
        elif len(bracket) == 2 and bracket[1] < 0:
            nodes.extend((NO_NODE, 0, bracket[0], ~bracket[1]))
        elif len(bracket) > 1 and bracket[1] < 0:
            raise _BadTreeError("a word shares its brackets with a phrase; a ')' may be missing")
        else:
            raise _BadTreeError(f"a node has {len(bracket) - 1} children, not two or one word; check its brackets")
