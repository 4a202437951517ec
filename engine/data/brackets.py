"""Reads bracketed trees, such as (3 (1 not) (1 bad)), into flat columns, without recursion."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from ...kernels.graph import Ints
from ..decoding import lines_of
from ..errors import Problem, check_problem_count, quoted
from ..progress import Progress, no_progress
from .bulk import read_in_bulk
from .scales import MAX_CLASSES, is_class_name
from .trees import NO_NODE, UNLABELLED
from .writing import ACCEPTED_MARK

MAX_DEPTH = 20_000
ACCEPTED_OFFSET = MAX_CLASSES  # is added to an accepted suggestion's label, in the reader's columns

# Only ASCII spaces separate tokens: a few of the Stanford treebank's words hold a no-break space.
_TOKEN = re.compile(r"\(\s*+([^\s()]++)\s++([^\s()]++)\s*+\)|([()]|[^\s()]+)", re.ASCII)
_LABEL = re.compile(r"\(\s*+([^\s()]+)", re.ASCII)
_NUMBER = re.compile(r"[-+]?\d[\d.,]*\*?")
_LABELS = {str(label): label for label in range(UNLABELLED, MAX_CLASSES)}
_LABELS |= {f"{label}{ACCEPTED_MARK}": ACCEPTED_OFFSET + label for label in range(MAX_CLASSES)}
_AWAITING_LABEL = -2
_TRACE = "-NONE-"  # the Penn tag of a word that is not spoken
_LONG_LINE = 100_000
_LINES_PER_REPORT = 1000
_SMALLEST_BULK = 3000  # characters; below this, NumPy's calls cost more than they save
_BULK_PIECE = 200_000  # characters, so that its arrays stay in the cache


class _BadTreeError(Exception):
    pass


def has_tags(text: str) -> bool:
    """Whether these are Penn trees, with NP and the like in place of labels. A few words among numbers are slips."""
    labels = _LABEL.findall(text, 0, 20_000)
    return 2 * sum(not (_NUMBER.fullmatch(label) or is_class_name(label)) for label in labels) > len(labels)


class BracketReader:
    """Collects the trees of one or more texts, and a `Problem` for each tree that is broken.

    A node with one child merges with it, and one with more than two branches to the right through unlabelled nodes.
    """

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.lexicon: dict[str, int] = defaultdict(count().__next__)  # still escaped; a word is numbered when met
        self.tagged = False
        self._nodes = array("i")  # left, height, label and word of each
        self._trees = array("i")  # end of its nodes, first line, and whether it was made binary
        self._open: list[list[int]] = []  # label, then children, of each unclosed bracket
        self._opened_on = 0
        self._reshaped = False
        self._may_have_run_on = False

    def __len__(self) -> int:
        return len(self._trees) // 3

    def read(self, text: str, source: str, progress: Progress = no_progress) -> None:
        """Trees may span lines and share them. Only once something is wrong does layout count."""
        trees_before = len(self)
        self.tagged = has_tags(text)
        if len(text) >= _SMALLEST_BULK and self._read_in_bulk(text, progress):
            return
        self._keep(trees_before)
        if self._scan(text, source, progress, recovering=False):
            self._keep(trees_before)
            self.problems += self._scan(text, source, progress, recovering=True)

    def node_columns(self) -> tuple[Ints, Ints, Ints, Ints]:
        left, heights, labels, words = np.frombuffer(self._nodes, np.int32).reshape(-1, 4).T.copy()
        return left, heights, labels, words

    def tree_columns(self) -> tuple[Ints, Ints, Ints]:
        """Where each tree's nodes start, the line it starts on, and whether it was made binary."""
        ends, lines, reshaped = np.array(self._trees, np.int32).reshape(-1, 3).T
        return np.concatenate([np.zeros(1, np.int32), ends]), lines, reshaped

    def _read_in_bulk(self, text: str, progress: Progress) -> bool:
        """Whether all of it could be. Pieces end before a line that starts a tree."""
        start = 0
        line = 1
        while start < len(text):
            progress(start / len(text))
            end = text.find("\n(", start + _BULK_PIECE) + 1 or len(text)
            if end - start > 4 * _BULK_PIECE or not (found := read_in_bulk(text[start:end], self.lexicon.__getitem__)):
                return False
            trees = [found.ends + self._first_node(), found.lines + line, np.zeros_like(found.ends)]
            self._nodes.frombytes(found.nodes.tobytes())
            self._trees.frombytes(np.stack(trees, axis=1, dtype=np.int32).tobytes())
            line = line + text.count("\n", start, end)
            start = end
        return True

    def _scan(self, text: str, source: str, progress: Progress, recovering: bool) -> list[Problem]:
        """While recovering, a line that is not indented starts a new tree, so one fault cannot swallow the next."""
        problems: list[Problem] = []
        skipping = False
        done = 0
        margin = len(text)
        sound = len(self)

        def report(line: int, cause: str) -> None:
            problems.append(Problem(source, line, cause))
            check_problem_count(problems)
            self._keep(sound)  # what closed before a stray ')' is only a piece of the broken tree

        def report_unclosed() -> None:
            if self._open:
                report(self._opened_on, f"unbalanced brackets: {len(self._open)} more '(' than ')'")

        for number, line in enumerate(lines_of(text), 1):
            done += len(line)
            if number % _LINES_PER_REPORT == 0:
                progress(done / len(text))
            if line.isspace():
                continue
            indent = len(line) - len(line.lstrip(" \t"))
            if indent <= margin and line[indent] != ")":
                margin = indent
                if recovering:
                    report_unclosed()
                    skipping = False
                sound = len(self)
                # Words, and then a line with no indent: as likely two trees as one with many children.
                self._may_have_run_on |= bool(self._open) and len(self._nodes) // 4 > self._first_node()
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

    def _first_node(self) -> int:
        return self._trees[-3] if self._trees else 0

    def _keep(self, trees: int) -> None:
        del self._trees[3 * trees :]
        del self._nodes[4 * self._first_node() :]
        self._open.clear()
        self._reshaped = self._may_have_run_on = False

    def _read_line(self, line: str, number: int) -> None:
        nodes = self._nodes
        unclosed = self._open
        lexicon = self.lexicon
        first = self._first_node()
        known = {} if self.tagged else _LABELS
        tokens: Iterable[tuple[str, ...]] = (
            _TOKEN.findall(line) if len(line) < _LONG_LINE else (found.groups("") for found in _TOKEN.finditer(line))
        )
        for label, word, other in tokens:
            if not unclosed:
                self._opened_on = number
            if other == "(":
                unclosed.append([_AWAITING_LABEL])
                if len(unclosed) > MAX_DEPTH:
                    raise _too_deep()
                continue
            if word:
                if label == _TRACE:
                    continue
                value = known[label] if label in known else self._label(label)
                nodes.extend((NO_NODE, 0, value, lexicon[word]))
            elif other != ")":
                self._read_bare_token(other)
                continue
            elif not self._close(first):
                continue
            if unclosed:
                unclosed[-1].append(len(nodes) // 4 - 1)
            else:
                if nodes[-3] > MAX_DEPTH:
                    raise _too_deep()
                first = len(nodes) // 4
                self._trees.extend((first, self._opened_on, self._reshaped))
                self._reshaped = self._may_have_run_on = False

    def _label(self, text: str) -> int:
        if self.tagged:
            if _NUMBER.fullmatch(text):
                raise _BadTreeError(f"{quoted(text)} is a label, but the other trees have tags such as NP")
            return UNLABELLED
        if text in _LABELS:
            return _LABELS[text]
        if re.fullmatch(r"-?\d+", text):
            raise _BadTreeError(f"the label {text[:20]} is out of range")
        raise _BadTreeError(f"{quoted(text)} is not a label: a label is a class number, or -1 for none")

    def _read_bare_token(self, token: str) -> None:
        if not self._open:
            raise _BadTreeError(f"{quoted(token)} stands outside any brackets; a tree looks like (3 (1 not) (1 bad))")
        bracket = self._open[-1]
        if bracket == [_AWAITING_LABEL]:
            bracket[0] = self._label(token)
        elif len(bracket) == 1:
            # A word whose brackets are spread over lines. It is told from a child by being negative.
            bracket.append(~self.lexicon[token])
        else:
            raise _BadTreeError(f"the word {quoted(token)} needs brackets and a label of its own")

    def _close(self, first: int) -> bool:
        """Whether the bracket yields a node, which one that held only traces does not."""
        if not self._open:
            raise _BadTreeError("unbalanced brackets: a ')' closes nothing")
        nodes = self._nodes
        bracket = self._open.pop()
        if len(bracket) == 3 and bracket[1] >= 0 and bracket[0] != _AWAITING_LABEL:
            label, left, right = bracket
            nodes.extend((left - first, 1 + max(nodes[4 * left + 1], nodes[4 * right + 1]), label, -1))
            return True
        label, *children = bracket
        if label == _AWAITING_LABEL and (self._open or not (self.tagged or len(children) == 1)):
            raise _BadTreeError("a bracket has no label")
        if not children:
            if self.tagged and self._open:
                return False
            raise _BadTreeError("a bracket holds no words")
        if children[0] >= 0:
            self._make_binary(max(label, UNLABELLED), children, first)
        elif len(children) == 1:
            nodes.extend((NO_NODE, 0, label, ~children[0]))
        else:
            raise _BadTreeError("a word shares its brackets with a phrase; a ')' may be missing")
        return True

    def _make_binary(self, label: int, children: list[int], first: int) -> None:
        if self._may_have_run_on and not self.tagged:
            raise _BadTreeError("a ')' is missing, or else the tree's later lines need indenting")
        nodes = self._nodes
        self._reshaped = True
        for left in reversed(children[:-1]):
            nodes.extend((left - first, 1 + max(nodes[4 * left + 1], nodes[-3]), UNLABELLED, -1))
        if label != UNLABELLED:
            nodes[-2] = label


def _too_deep() -> _BadTreeError:
    return _BadTreeError(f"the tree is nested deeper than the limit of {MAX_DEPTH:,}")
