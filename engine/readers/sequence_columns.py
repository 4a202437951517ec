"""What files of tags and files of pairs share: knowing them from plain text, and choosing two of their columns."""

import re
from collections.abc import Sequence

from ..data.bracketed import Part
from ..errors import Problem
from .columns import column_given
from .forms import head_of
from .options import ReadOptions
from .tables import Table

MOST_TOKENS = 2000  # in one example to tag, or in a source or a target
CONLL_SUFFIXES = (".conll", ".conllu", ".iob", ".bio")

Example = tuple[Sequence[str], Sequence[str]]


def has_columns(part: Part, spaces_separate: bool) -> bool:
    """As opposed to being plain text. Tags may follow a space, if lines are equally wide and some are blank."""
    head = head_of(part.text)
    if part.split or part.name.lower().endswith((".csv", ".tsv", *CONLL_SUFFIXES)):
        return True
    spaced = spaces_separate and len({len(line.split()) for line in head}) == 1 and "\n\n" in part.text[:20_000].strip()
    return 2 * sum("\t" in line.strip() for line in head) > len(head) or (spaced and len(head[0].split()) > 1)


def holds_sentences(part: Part) -> bool:
    """Whether it is a spreadsheet in which most rows have a cell of several words, as no tagged token has."""
    head = head_of(part.text)
    spaced = [line for line in head if re.search(r"\w +\w+ +\w", line) and not line.startswith("#")]
    return part.name.lower().endswith((".csv", ".tsv")) and 2 * len(spaced) > len(head)


def split_plainly(text: str, level: str) -> Sequence[str]:
    return " ".join(text.split()) if level == "char" else text.split()


def named_columns(cells: Sequence[str], names: tuple[str, str]) -> tuple[int, int] | None:
    """The first column with an input's name, and the last with an answer's."""
    inputs, answers = ([i for i, cell in enumerate(cells) if re.fullmatch(one, cell.strip().lower())] for one in names)
    return (inputs[0], answers[-1]) if inputs and answers else None


def is_header(cells: Sequence[str], names: tuple[str, str], options: ReadOptions) -> bool:
    given = (options.text_column or "0").lower()
    return bool(named_columns(cells, names)) or (
        not given.isdecimal() and given in (cell.strip().lower() for cell in cells)
    )


def chosen_columns(table: Table, options: ReadOptions, usual: tuple[int, int]) -> list[int]:
    given = (options.text_column, options.label_column)
    return [column_given(table, name) if name else place for name, place in zip(given, usual, strict=True)]


def too_long(name: str, line: int, advice: str = "") -> Problem:
    return Problem(name, line, f"longer than the limit of {MOST_TOKENS:,} tokens{advice}")
