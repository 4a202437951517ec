"""In a table of whole texts, the columns that could hold the text, its label and its split."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..data.scales import is_class_name
from ..text.sentences import is_nested_tree, is_one_tree
from .columns import LABELS, TEXT, Role, choose_columns, has_name, named, samples_of
from .labels import could_be_label
from .options import ReadOptions
from .places import SPLIT_WORDS
from .tables import Table

_SPLIT_NAMES = ("split|set|partition|subset",)
_BY_A_MODEL = "(predict|acceptedsuggestion).*"  # as in a table of scores; they would pass for gold labels
# Bounded, or a long cell with no space in it, such as an encoded picture, takes quadratic time.
_TWO_WORDS = re.compile(r"[^\W\d]\S{0,20} ++\S{0,20}[^\W\d]")


class TextColumns(NamedTuple):
    text: int
    label: int | None
    split: int | None
    holds_trees: bool  # whether the texts are in brackets


def choose_text_columns(table: Table, options: ReadOptions) -> TextColumns:
    samples = samples_of(table)

    def could_be(role: Role, taken: int | None) -> Sequence[int]:
        others = {place: cells for place, cells in enumerate(samples) if cells and place != taken}
        if role is TEXT:
            return _texts(others)
        by_people = {place: cells for place, cells in others.items() if not has_name(table.columns[place], _BY_A_MODEL)}
        return _labels(by_people, has_header=bool(table.header))

    text, label = choose_columns(table, (TEXT, LABELS), options, could_be)
    splits = [place for place in named(table, _SPLIT_NAMES) if _are_splits(samples[place])]
    holds_trees = has_name(table.columns[text], TEXT.names[0]) or _are_trees(samples[text])
    return TextColumns(text, label, splits[0] if splits else None, holds_trees)


def _texts(samples: dict[int, list[str]]) -> list[int]:
    worded = [place for place, cells in samples.items() if not all(map(could_be_label, cells))]
    trees = [place for place in worded if _are_trees(samples[place])]
    prose = [place for place in worded if _most([bool(_TWO_WORDS.search(cell)) for cell in samples[place]])]
    return trees or prose or worded


def _labels(samples: dict[int, list[str]], has_header: bool) -> list[int]:
    """Under a header, numbers count as labels only if their column's name says so: they may be ids or votes."""
    class_names = [place for place, cells in samples.items() if all(map(is_class_name, cells))]
    if class_names or has_header:
        return class_names
    return [
        place for place, cells in samples.items() if _most(list(map(could_be_label, cells))) and not _are_ids(cells)
    ]


def _are_trees(cells: Sequence[str]) -> bool:
    return _most(list(map(is_one_tree, cells))) and any(map(is_nested_tree, cells))


def _are_splits(cells: Sequence[str]) -> bool:
    """Any at all, so that a row marked as test is never trained on for want of other rows' marks."""
    return any(cell.casefold() in SPLIT_WORDS for cell in cells)


def _are_ids(cells: Sequence[str]) -> bool:
    """Whole numbers that all differ: more than any scale has, or else a few that count up."""
    if len(set(cells)) < len(cells) or not all(cell.isdecimal() for cell in cells):
        return False
    counts_up = list(cells) == sorted(cells, key=lambda cell: (len(cell), cell))
    return len(cells) > (5 if counts_up else 11)


def _most(answers: Sequence[bool]) -> bool:
    return answers.count(True) > len(answers) / 2
