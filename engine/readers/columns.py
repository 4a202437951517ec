"""Chooses a table's columns of text, labels and splits, or says that the user must."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..data.scales import is_class_name
from ..errors import InputError
from ..text.sentences import is_one_tree
from .labels import could_be_label
from .options import NO_COLUMN, ReadOptions
from .places import SPLIT_WORDS
from .tables import Table

# A name in an earlier group wins over one in a later group. Two in one group are ambiguous.
_TEXT_NAMES = (
    "tree|trees|ptbtree|parse",
    "text|texts",
    "(sentence|review|comment|phrase|message|tweet|utterance)(s|text|body)?|content|body|feedback|tokens",
)
_LABEL_NAMES = (
    "label|labels|gold|goldlabel",
    "sentiment|class|polarity|target|rating|stars|score",
    "label(text|name)|(?!pred).*(label|sentiment|rating|stars)|sentiment(score|values?|class)",
)
_ROWS_TO_JUDGE_BY = 200
# Bounded, or a long cell with no space in it, such as an encoded picture, takes quadratic time.
_TWO_WORDS = r"[^\W\d]\S{0,20} ++\S{0,20}[^\W\d]"


class Columns(NamedTuple):
    text: int
    label: int | None
    split: int | None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def names_text(name: str) -> bool:
    return len(name) < 30 and name.strip()[-1:] not in ".!?" and bool(re.fullmatch("|".join(_TEXT_NAMES), _plain(name)))


def is_header(cells: Sequence[str], options: ReadOptions) -> bool:
    given = options.text_column if options.text_column and not options.text_column.isdecimal() else None
    named = any(names_text(cell) or cell.strip().casefold() == (given or "\n").casefold() for cell in cells)
    # A review may be the one word "Comments", but a header has no label in it.
    return named and not any(cell.strip() and could_be_label(cell) for cell in cells[1:])


def choose_columns(table: Table, options: ReadOptions) -> Columns:
    samples = [
        [cell for row in table.rows[:_ROWS_TO_JUDGE_BY] if (cell := row.cells[place].strip())]
        for place in range(len(table.columns))
    ]
    text = column_given(table, options.text_column) if options.text_column else _text(table, samples)
    label = None
    if options.label_column is None:
        label = _label(table, samples, text)
    elif options.label_column != NO_COLUMN:
        label = column_given(table, options.label_column)
    if label == text:
        raise InputError("the text and the labels cannot be one column")
    splits = [place for place in _named(table, ("split|set|partition|subset",)) if samples[place]]
    return Columns(text, label, next((one for one in splits if samples[one][0].casefold() in SPLIT_WORDS), None))


def column_given(table: Table, wanted: str) -> int:
    names = [name.casefold() for name in table.columns]
    if names.count(wanted.strip().casefold()) == 1:
        return names.index(wanted.strip().casefold())
    if wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names):
        return int(wanted) - 1
    raise InputError(f"there is no one column {wanted!r}; give a number, or one of {_listed(table, range(len(names)))}")


def _named(table: Table, groups: Sequence[str]) -> list[int]:
    matches = ([i for i, name in enumerate(table.columns) if re.fullmatch(group, _plain(name))] for group in groups)
    return next(filter(None, matches), [])


def _listed(table: Table, places: Sequence[int]) -> str:
    return ", ".join(repr(table.columns[place][:40]) for place in places[:30])


def _text(table: Table, samples: list[list[str]]) -> int:
    def share(place: int, test: str) -> float:
        return sum(bool(re.search(test, cell)) for cell in samples[place]) / max(len(samples[place]), 1)

    others = [place for place, cells in enumerate(samples) if not all(map(could_be_label, cells))]
    trees = [place for place in others if all(map(is_one_tree, samples[place]))]
    wordy = [place for place in others if share(place, _TWO_WORDS) > 0.5]
    candidates = _named(table, _TEXT_NAMES) or trees or wordy or others
    if not candidates:
        raise InputError("no column holds text; choose one with --text-column")
    if len(candidates) > 1:
        raise InputError(f"the text could be in any of {_listed(table, candidates)}; choose with --text-column")
    return candidates[0]


def _label(table: Table, samples: list[list[str]], text: int) -> int | None:
    """Under a header, numbers count as labels only if their column's name says so: they may be ids or votes."""
    others = [place for place, cells in enumerate(samples) if cells and place != text]
    candidates = [place for place in _named(table, _LABEL_NAMES) if place != text]
    candidates = candidates or [place for place in others if all(map(is_class_name, samples[place]))]
    if not table.header and not candidates:
        valued = [place for place in others if 2 * sum(map(could_be_label, samples[place])) > len(samples[place])]
        candidates = [place for place in valued if not _counts_rows(samples[place])]
    if len(candidates) > 1:
        raise InputError(f"the labels could be in any of {_listed(table, candidates)}; choose with --label-column")
    return candidates[0] if candidates else None


def _counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) > 5 and len(set(cells)) == len(cells) and all(cell.isdecimal() for cell in cells)
