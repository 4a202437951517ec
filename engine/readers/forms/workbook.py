"""A sheet of an Excel workbook."""

__lazy_modules__ = ["python_calamine", "xlsxwriter.utility"]

import io
import re
import zipfile
import zlib
from functools import partial

import python_calamine
from xlsxwriter.utility import xl_cell_to_rowcol

from ...decoding import check_size
from ...errors import InputError, Message, Option, joined
from ..files import File
from ..options import ReadOptions
from ..tables import Grid, Row, as_cell, check_shape
from .form import COLUMN_OPTIONS, Form

MOST_AREA = 20_000_000  # cells, from A1 to the last filled row and column of a sheet
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")


def _read(file: File, options: ReadOptions) -> Grid:
    try:
        _check_unpacked_size(file)
        with python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.content)) as workbook:
            sheet = _sheet(workbook, file, options)
            check_shape(file.name, sheet.total_height, sheet.total_width)
            values = sheet.to_python(skip_empty_area=False)
    except (python_calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        cause = "cannot be read as a workbook; if it has a password, save it without one"
        raise InputError(f"{file.name}: {cause} ({error})") from error
    rows = [Row(number, list(map(as_cell, cells))) for number, cells in enumerate(values, 1)]
    return Grid(rows, fact=f"with the sheet {sheet.name!r}")


def _check_unpacked_size(file: File) -> None:
    """The library holds every cell up to the farthest, so one stray cell could ask for more memory than there is."""
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), f"{file.name}, unpacked")
        for member in archive.infolist():
            last_row = 0
            last_column = b"A"
            for cell in _FILLED_CELL.finditer(archive.read(member)):
                last_row = max(last_row, int(cell[2]))
                last_column = max(last_column, cell[1], key=lambda letters: (len(letters), letters))
            columns = xl_cell_to_rowcol(f"{last_column.decode()}1")[1] + 1
            if last_row * columns > MOST_AREA:
                raise InputError(
                    f"{file.name}: a sheet reaches row {last_row:,} and column {last_column.decode()}, "
                    f"past the limit of {MOST_AREA:,} cells; delete any stray cells, or save it as CSV"
                )


def _sheet(
    workbook: "python_calamine.CalamineWorkbook", file: File, options: ReadOptions
) -> "python_calamine.CalamineSheet":
    """The one that is named, or else the only visible one with anything in it."""
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    sheets = [one for one in workbook.sheets_metadata if one.typ == python_calamine.SheetTypeEnum.WorkSheet]
    for sheet in sheets:
        if options.sheet and sheet.name.casefold() == options.sheet.casefold():
            return load(sheet.name)
    visible = [one.name for one in sheets if one.visible == python_calamine.SheetVisibleEnum.Visible]
    if len(visible) == 1 and not options.sheet:
        return load(visible[0])
    filled = [name for name in visible if load(name).height]
    if not filled:
        raise InputError(f"{file.name}: empty: there are no rows in it")
    if len(filled) == 1 and not options.sheet:
        return load(filled[0])
    cause = f"it has no sheet {options.sheet!r}" if options.sheet else "it has several sheets"
    choices = joined(" or ", [Option("sheet", name) for name in filled])
    raise InputError(Message(f"{file.name}: {cause}; give ", choices))


FORM = Form(
    "xlsx", "an Excel workbook", _read, (".xlsx", ".xlsm"), options=(*COLUMN_OPTIONS, "header", "sheet"), is_text=False
)
