"""CSV, TSV and the like."""

import csv
import re
from collections.abc import Sequence

from ...decoding import lines_of
from ...errors import Problem, check_problem_count
from ..columns import ROLES, TEXT
from ..files import File
from ..labels import could_be_label
from ..options import NO_HEADER, ReadOptions
from ..tables import Grid, Row, check_shape, usual_width
from .form import COLUMN_OPTIONS, Form

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_NO_SEPARATOR = "\x1f"  # for a single column, in which a comma is part of the text
_LINES_TO_JUDGE_BY = 300
_ROWS_TO_FIND_NAMES_IN = 11


def _recognises(file: File, options: ReadOptions) -> bool:
    if options.separator or options.header not in (None, NO_HEADER):
        return True
    return _has_header(file.head) or _has_labels_after_tabs(file.head)


def _has_header(head: Sequence[str]) -> bool:
    for separator in SEPARATORS:
        for place, line in enumerate(head[:4]):
            cells = line.split(separator)
            later = head[place + 1 :]
            short = len(cells) > 1 and all(len(cell.split()) <= 3 for cell in cells)
            if short and any(map(TEXT.is_name, cells)) and 2 * sum(separator in row for row in later) > len(later):
                return True
    return False


def _has_labels_after_tabs(head: Sequence[str]) -> bool:
    rows = [line.rstrip("\n").split("\t") for line in head]
    labelled = [row for row in rows if len(row) > 1 and any(cell.strip() and could_be_label(cell) for cell in row)]
    return 2 * len(labelled) > len(rows)


def _read(file: File, options: ReadOptions) -> Grid:
    check_shape(file.name, file.text.count("\n"))
    lines = list(lines_of(file.text))
    separator = options.separator
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's way of saying so
        separator = separator or declared[1]
        lines[0] = "\n"
    separator = separator or _separator(file, lines[:_LINES_TO_JUDGE_BY])
    rows = _cut(file.name, lines, separator)
    if separator == _NO_SEPARATOR:
        return Grid(rows, fact="of one column")
    return Grid(rows, fact=f"separated by {SEPARATORS.get(separator, repr(separator))}", separator=separator)


def _separator(file: File, lines: Sequence[str]) -> str:
    """One that makes a header of some line; or else the one that cuts the most lines into equally many cells."""
    usual = "," if file.suffix == ".csv" else "\t"
    merits = {}
    for separator in SEPARATORS:
        rows = [row for row in _cut(file.name, lines, separator) if row.filled and not row.fault]
        width = usual_width(rows)
        even = sum(1 for row in rows if len(row.cells) == width > 1) / max(len(rows), 1)
        # Below the first line, a name may be a word between a review's commas.
        headed = any(map(_names_a_column, rows[: _ROWS_TO_FIND_NAMES_IN if even > 0.5 else 1]))
        merits[separator] = (headed, even, separator != ",", separator == usual)  # prose has commas, too
    best = max(merits, key=merits.__getitem__)
    headed, even, *_ = merits[best]
    lone_name = any(TEXT.is_name(line) for line in file.head[:3])
    return best if headed or (even > 0.7 and not lone_name) else _NO_SEPARATOR


def _names_a_column(row: Row) -> bool:
    short = all(len(cell.split()) <= 3 or not cell.rstrip().endswith((".", "!")) for cell in row.cells)
    return len(row.cells) > 1 and short and any(role.is_name(cell) for role in ROLES for cell in row.cells)


def _cut(name: str, lines: Sequence[str], separator: str) -> list[Row]:
    """Spreadsheets quote the cells of a TSV file, but most programs do not, and there a quote is just a character."""
    if separator != "\t":
        return _cut_quoted(name, lines, separator)
    plain = [Row(number, _unless_blank(line.rstrip("\n").split("\t"), line)) for number, line in enumerate(lines, 1)]
    width = usual_width(plain)
    ragged = sum(1 for row in plain[1:] if row.filled and len(row.cells) != width)
    quoted = _cut_quoted(name, lines, separator, most_faults=ragged)
    faults = sum(1 for row in quoted if row.fault)
    quotes_swallowed_rows = not ragged and len(quoted) < len(plain)
    return plain if faults > ragged or quotes_swallowed_rows else quoted


def _cut_quoted(name: str, lines: Sequence[str], separator: str, most_faults: int | None = None) -> list[Row]:
    rows: list[Row] = []
    problems: list[Problem] = []
    done = 0
    while done < len(lines) and (most_faults is None or len(problems) <= most_faults):
        first = done
        remaining = map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(remaining, delimiter=separator, skipinitialspace=separator != " ", strict=True)
        try:
            for cells in reader:
                rows.append(Row(done + 1, _unless_blank(cells, lines[done])))
                done = first + reader.line_num
        except csv.Error as error:
            cause = 'a quote is not closed, or one within quotes is not doubled as ""'
            if "limit" in str(error):
                cause = "a cell is far too long"
            rows.append(Row(done + 1, [lines[done].rstrip("\n")], cause))
            problems.append(Problem(name, done + 1, cause))
            check_problem_count(problems)
            # Reading starts again on the next line, so that an unclosed quote swallows nothing.
            done += 1
    return rows


def _unless_blank(cells: list[str], line: str) -> list[str]:
    return [] if len(cells) == 1 and line.isspace() else cells


FORM = Form("table", "a table", _read, (".csv", ".tsv", ".tab"), _recognises, (*COLUMN_OPTIONS, "separator", "header"))
