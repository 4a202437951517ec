"""Rows of cells: as a form cuts them from a file, and then under the names of their columns."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from types import MappingProxyType
from typing import Any, NamedTuple

from ..errors import InputError, Problem

MOST_ROWS = 2_000_000
MOST_COLUMNS = 1000
MOST_CELLS = 100_000_000  # empty ones included
_ROWS_TO_JUDGE_WIDTH_BY = 300


class Row(NamedTuple):
    line: int
    cells: list[str]  # none for a blank line
    fault: str = ""  # why it cannot be read
    remark: str = ""  # what it has in place of data, if nothing is wrong with that
    after_blank: bool = False  # whether a blank line, or a row of empty cells, comes before it
    split: str = ""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


class Grid(NamedTuple):
    """Every row of a file, of any widths. Unless the form knows the `header`, one of them may be it."""

    rows: list[Row]
    header: list[str] | None = None
    fact: str = ""  # to tell the user, beside the form's title
    separator: str = ""
    implied: Mapping[str, Any] = MappingProxyType({})  # `labels` or `classes`, if the form settles the scale
    token_per_row: bool = False


class Table(NamedTuple):
    name: str
    header: list[str] | None
    rows: list[Row]  # all of one width
    facts: Sequence[str] = ()  # to tell the user about its header

    @property
    def columns(self) -> list[str]:
        """Their names, or else their numbers."""
        header = self.header or [""] * (len(self.rows[0].cells) if self.rows else 1)
        return [name.strip() or str(number) for number, name in enumerate(header, 1)]

    @property
    def problems(self) -> list[Problem]:
        return [Problem(self.name, row.line, row.fault) for row in self.rows if row.fault]

    @property
    def sound_rows(self) -> list[Row]:
        return [row for row in self.rows if not (row.fault or row.remark)]


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows[:_ROWS_TO_JUDGE_WIDTH_BY] if row.filled and not row.fault)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def check_shape(name: str, rows: int, columns: int = 1) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"{name}: longer than the limit of {MOST_ROWS:,} lines for a table")
    if columns > MOST_COLUMNS:
        raise InputError(f"{name}: wider than the limit of {MOST_COLUMNS:,} columns")
    if rows * columns > MOST_CELLS:
        raise InputError(f"{name}: larger than the limit of {MOST_CELLS:,} cells")


def as_cell(value: object) -> str:
    """For forms whose cells have types."""
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        case datetime() if value.time() == time():
            return str(value.date())
        case list() if all(isinstance(token, str) for token in value):
            return " ".join(value)
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
        case _:
            return str(value)


def stacked(tables: Sequence[Table]) -> Table:
    """One under another, with every column that any of them has."""
    if len(tables) == 1:
        return tables[0]
    keys = [_numbered(table.columns) for table in tables]
    columns = list(dict.fromkeys(key for own in keys for key in own))
    rows = []
    for table, own in zip(tables, keys, strict=True):
        places = [own.index(key) if key in own else None for key in columns]
        for row in table.rows:
            rows.append(row._replace(cells=["" if place is None else row.cells[place] for place in places]))
    return Table(tables[0].name, [name for name, _ in columns], rows)


def _numbered(names: Iterable[str]) -> list[tuple[str, int]]:
    """A table may have two columns of one name."""
    seen: Counter[str] = Counter()
    keys = []
    for name in names:
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys
