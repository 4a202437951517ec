"""Tables of results, for the terminal, the window and CSV alike."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .outputs import FileKind, text_output
from .storage import PathLike

SheetValue = str | int | float | None


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[SheetValue]]


def shown(cell: SheetValue) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}"
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell


def as_text_cell(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula. A plain negative number is none."""
    runs = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"-\d+([.,]\d+)?", text)
    return f"'{text}" if runs else text


def csv_row(cells: Iterable[SheetValue]) -> list[SheetValue]:
    return [as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells]


def write_csv(header: Sequence[str], rows: Iterable[Iterable[SheetValue]], path: PathLike) -> None:
    with text_output(path, FileKind.TABLE) as text:
        table = csv.writer(text)
        table.writerow(csv_row(header))
        table.writerows(map(csv_row, rows))
