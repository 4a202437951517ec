"""Tables of results, for the terminal, the window and CSV alike."""

__lazy_modules__ = ["xlsxwriter"]

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import xlsxwriter

from .errors import InputError
from .outputs import FileKind, check_output, text_output, write_output
from .storage import PathLike

SheetValue = str | int | float | None

_EXCEL_ROWS = 1_048_576
_EXCEL_CHARACTERS = 32_767  # in a cell
# Excel shows these just as they are written, unlike 007, 1e5, 2.50 or an id of 16 digits.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,9}|-?(0|[1-9][0-9]{0,4})\.[0-9]{0,3}[1-9]")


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


def table_kind(path: PathLike) -> FileKind:
    return FileKind.WORKBOOK if Path(path).suffix.lower() == ".xlsx" else FileKind.TABLE


def write_table(sheet: Sheet, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """As a workbook if the name ends in .xlsx, and otherwise as CSV. It refuses to replace any of `inputs`."""
    check_output(path, table_kind(path), inputs)
    if table_kind(path) is FileKind.WORKBOOK:
        write_output(path, FileKind.WORKBOOK, _workbook(sheet, str(path)))
    else:
        write_csv(sheet.header, sheet.rows, path)


def _workbook(sheet: Sheet, name: str) -> bytes:
    """Text is written as text, so none of it becomes a formula or a link."""
    longest = max((len(cell) for row in sheet.rows for cell in row if isinstance(cell, str)), default=0)
    if len(sheet.rows) >= _EXCEL_ROWS or longest > _EXCEL_CHARACTERS:
        limits = f"{_EXCEL_ROWS:,} rows, and {_EXCEL_CHARACTERS:,} characters in a cell"
        raise InputError(f"{name}: this table is past Excel's limits of {limits}; write it as CSV")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        page = workbook.add_worksheet()
        page.freeze_panes(1, 0)
        bold = workbook.add_format({"bold": True})
        for column, title in enumerate(sheet.header):
            page.write_string(0, column, title, bold)
        for line, row in enumerate(sheet.rows, 1):
            for column, cell in enumerate(row):
                if cell is None or cell == "":
                    continue
                if not isinstance(cell, str) or _PLAIN_NUMBER.fullmatch(cell):
                    page.write_number(line, column, float(cell))
                elif cell.startswith("<r>") and cell.endswith("</r>"):
                    # The library would take this for its own markup, and write it unescaped.
                    page.write_rich_string(line, column, cell[:1], cell[1:2], cell[2:])
                else:
                    page.write_string(line, column, cell)
    return content.getvalue()
