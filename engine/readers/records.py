"""Texts that have yet to be parsed, each with its label, and how they become trees."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from ..data.bracketed import parse_on_any_scale
from ..data.trees import UNLABELLED, Tree
from ..data.writing import unescape
from ..errors import InputError, Problem
from ..progress import Progress
from ..text.parser import Parser
from ..text.sentences import Pieces, is_nested_tree, join_all, parse_pieces, sentences_of
from ..text.written import sentences_as_written

_RECORDS_AT_ONCE = 400
_TOKENISING_SHARE = 0.2


class Record(NamedTuple):
    source: str
    line: int
    text: str
    label: int = UNLABELLED
    split: str = ""
    row: int | None = None  # its place in the table, if it is from one
    is_tree: bool = False  # whether its text is in brackets

    @classmethod
    def of_line(cls, source: str, number: int, line: str, split: str = "") -> "Record":
        return cls(source, number, line, split=split, is_tree=is_nested_tree(line))


def cut_records(records: Sequence[Record], progress: Progress) -> tuple[list[tuple[Record, Pieces]], list[Problem]]:
    """Tokenising comes first for them all, so that every bad line is known before the long work starts."""
    good = []
    problems = []
    for done, record in enumerate(records):
        progress(_TOKENISING_SHARE * done / len(records))
        try:
            good.append((record, _pieces(record)))
        except InputError as error:
            problems.append(Problem(record.source, record.line, error.cause))
    return good, problems


def parse_records(
    records: Sequence[tuple[Record, Pieces]], parser: Parser | None, whole_lines: bool, progress: Progress
) -> list[tuple[Record, Tree]]:
    """A table's row becomes one tree, with the row's label at its root. A line of text gives one for each sentence."""
    found = []
    for first in range(0, len(records), _RECORDS_AT_ONCE):
        progress(_TOKENISING_SHARE + (1 - _TOKENISING_SHARE) * first / len(records))
        some = records[first : first + _RECORDS_AT_ONCE]
        for (record, _), trees in zip(some, parse_pieces([pieces for _, pieces in some], parser), strict=True):
            if trees and (whole_lines or record.row is not None):
                trees = [join_all(trees)]
            found += [(record, _labelled(tree, record.label)) for tree in trees]
    return found


def as_written(parsed: Sequence[tuple[Record, Tree]]) -> list[str]:
    """Each tree's text as the file has it."""
    written = []
    for record, pairs in groupby(parsed, key=lambda pair: pair[0]):
        trees = [tree for _, tree in pairs]
        if record.is_tree:
            written += [tree.text for tree in trees]  # its brackets hold labels, which may change
        else:
            written += sentences_as_written(record.text, [tree.tokens for tree in trees])
    return written


def _pieces(record: Record) -> Pieces:
    if record.is_tree:
        return parse_on_any_scale(record.text)
    sentences = sentences_of(record.text)
    return sentences if record.row is None else _with_own_spelling(record.text, sentences)


def _labelled(tree: Tree, label: int) -> Tree:
    return tree if label == UNLABELLED else replace(tree, labels=(*tree.labels[:-1], label))


def _with_own_spelling(text: str, sentences: list[list[str]]) -> Pieces:
    """Text that is already cut into tokens, as in GLUE's tables, keeps their spelling."""
    words = [word for word in text.split(" ") if word]
    tokens = [token for sentence in sentences for token in sentence]
    if len(words) != len(tokens) or any(word not in (token, '"') for word, token in zip(words, tokens, strict=True)):
        return sentences
    remaining = iter(words)
    return [[unescape(next(remaining)) for _ in sentence] for sentence in sentences]
