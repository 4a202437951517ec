"""Texts that have yet to be parsed, each with its label, and how they become trees."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ..data.edits import join
from ..data.trees import UNLABELLED, Tree
from ..data.writing import unescape
from ..errors import InputError, Problem
from ..progress import Progress
from ..text.parser import Parser
from ..text.sentences import Pieces, parse_pieces, pieces_of

_RECORDS_AT_ONCE = 400
_TOKENISING_SHARE = 0.2


class Record(NamedTuple):
    source: str
    line: int
    text: str  # ordinary text, or a bracketed tree
    label: int = UNLABELLED
    split: str = ""
    cells: Sequence[str] = ()  # its whole row, if it is from a table


def cut_records(records: Sequence[Record], progress: Progress) -> tuple[list[tuple[Record, Pieces]], list[Problem]]:
    """Tokenising comes first for them all, so that every bad line is known before the long work starts."""
    good = []
    problems = []
    for done, record in enumerate(records):
        progress(_TOKENISING_SHARE * done / len(records))
        try:
            pieces = pieces_of(record.text, allow_empty=not record.cells)
        except InputError as error:
            problems.append(Problem(record.source, record.line, error.cause))
        else:
            good.append((record, _as_written(record.text, pieces) if record.cells else pieces))
    return good, problems


def parse_records(
    records: Sequence[tuple[Record, Pieces]], parser: Parser | None, progress: Progress
) -> list[tuple[Record, Tree]]:
    """A table's row becomes one tree, with the row's label at its root. A line of text gives one for each sentence."""
    found = []
    for first in range(0, len(records), _RECORDS_AT_ONCE):
        progress(_TOKENISING_SHARE + (1 - _TOKENISING_SHARE) * first / len(records))
        some = records[first : first + _RECORDS_AT_ONCE]
        for (record, _), trees in zip(some, parse_pieces([pieces for _, pieces in some], parser), strict=True):
            found += [
                (record, _labelled(tree, record.label)) for tree in ([reduce(join, trees)] if record.cells else trees)
            ]
    return found


def _labelled(tree: Tree, label: int) -> Tree:
    return tree if label == UNLABELLED else replace(tree, labels=(*tree.labels[:-1], label))


def _as_written(text: str, pieces: Pieces) -> Pieces:
    """Text that is already cut into tokens, as in GLUE's tables, keeps their spelling."""
    words = [word for word in text.split(" ") if word]
    sentences = [one for one in pieces if isinstance(one, list)]
    tokens = [token for sentence in sentences for token in sentence]
    if len(words) != len(tokens) or any(
        word != token and word != '"' for word, token in zip(words, tokens, strict=True)
    ):
        return pieces
    remaining = iter(words)
    return [[unescape(next(remaining)) for _ in sentence] for sentence in sentences]
