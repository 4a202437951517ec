"""Cuts CSV, TSV and JSON Lines into rows of cells, each of which knows its line."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ..data.bracketed import Part
from ..decoding import lines_of
from ..errors import InputError, Problem, check_problem_count

MOST_ROWS = 2_000_000
MOST_COLUMNS = 1000
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_NO_SEPARATOR = "\x1f"  # for a single column, in which a comma is part of the text
_ROWS_TO_JUDGE_BY = 30

IsHeader = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    name: str
    header: list[str] | None
    rows: list[Row]  # all of one width
    problems: list[Problem]
    separator: str = ""

    @property
    def columns(self) -> list[str]:
        """Their names, or else their numbers."""
        header = self.header or [""] * (len(self.rows[0].cells) if self.rows else 1)
        return [name.strip() or str(number) for number, name in enumerate(header, 1)]


def read_delimited(part: Part, separator: str | None, names_text: IsHeader, is_value: Callable[[str], bool]) -> Table:
    """`names_text` knows a header by its names. Failing that, a header is known by having no values over values."""
    lines = _lines(part)
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # Excel's way of saying so
        separator = separator or declared[1]
        lines[0] = "\n"
    separator = separator or _separator(part.name, lines, names_text)
    rows, problems = _cut(part.name, lines, separator)
    width = _usual_width(rows)
    top = rows[:_ROWS_TO_JUDGE_BY]
    named = [place for place, row in enumerate(top) if names_text(row.cells) and (_filled(row) > 1 or width == 1)]
    named += [place for place, row in enumerate(top[:1]) if names_text(row.cells) and len(row.cells) >= width]
    while len(named) > 1 and named[1] == named[0] + 1:
        del named[0]  # a title such as "Reviews, autumn"
    start = named[0] if named else next((place for place, row in enumerate(top) if _filled(row) > 1), 0)
    header = None
    if named or _is_unlike(rows[start : start + _ROWS_TO_JUDGE_BY], is_value):
        (line, header) = rows[start]
        rows = rows[start + 1 :]
        problems = [problem for problem in problems if problem.line > line]
        width = len(header)
    _check_columns(width, part.name)
    even = []
    for line, cells in rows:
        if any(cell.strip() for cell in cells[width:]):
            cause = f"it has {len(cells)} cells where the others have {width}; text with a separator in it needs quotes"
            problems.append(Problem(part.name, line, cause))
            check_problem_count(problems)
        # Files that were joined end to end repeat the header. A short row of punctuation is a rule or a fence.
        elif cells != header and (len(cells) >= width or any(map(str.isalnum, "".join(cells)))):
            even.append(Row(line, cells[:width] + [""] * (width - len(cells))))
    return Table(part.name, header, even, problems, separator)


def read_json_lines(part: Part) -> Table:
    if part.text.lstrip().startswith("["):
        raise InputError(f"{part.name}: this is one JSON array; JSON Lines has an object on each line")
    records: dict[int, dict[str, object]] = {}
    problems: list[Problem] = []
    for number, line in enumerate(_lines(part), 1):
        try:
            if line.strip():
                records[number] = _json_object(line)
        except (ValueError, RecursionError) as error:
            problems.append(Problem(part.name, number, f"not a JSON object: {getattr(error, 'msg', error)}"))
            check_problem_count(problems)
    # Keys that differ only in case are one column.
    header = list({key.casefold(): key for record in records.values() for key in record}.values())
    _check_columns(len(header), part.name)
    rows = []
    for number, record in records.items():
        cells = {key.casefold(): _as_cell(value) for key, value in record.items()}
        rows.append(Row(number, [cells.get(key.casefold(), "") for key in header]))
    return Table(part.name, header, rows, problems)


def _json_object(line: str) -> dict[str, object]:
    record = json.loads(line)
    if not isinstance(record, dict):
        raise ValueError("it must be in braces")
    if "\\ud" in line.lower():
        json.dumps(record, ensure_ascii=False).encode()  # half an emoji, as where a tweet was cut, cannot be saved
    return record


def _as_cell(value: object) -> str:
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return " ".join(value)
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _lines(part: Part) -> list[str]:
    if part.text.count("\n") > MOST_ROWS:
        raise InputError(f"{part.name}: longer than the limit of {MOST_ROWS:,} lines for a table")
    return list(lines_of(part.text))


def _check_columns(count: int, name: str) -> None:
    if count > MOST_COLUMNS:
        raise InputError(f"{name}: wider than the limit of {MOST_COLUMNS:,} columns")


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows[: 10 * _ROWS_TO_JUDGE_BY])
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _is_unlike(rows: Sequence[Row], is_value: Callable[[str], bool]) -> bool:
    """Whether the first row has a short name at the top of every column of numbers or labels."""
    columns = zip(*(row.cells for row in rows if len(row.cells) == len(rows[0].cells)), strict=True)
    tops = [top for top, *below in columns if any(below) and all(map(is_value, below))]
    return bool(tops) and not any(map(is_value, filter(None, tops))) and all(len(one) < 60 for one in rows[0].cells)


def _separator(name: str, lines: Sequence[str], names_text: IsHeader) -> str:
    """One that makes a header of some line; or else the one that cuts the most lines into equally many cells."""
    head = lines[: 10 * _ROWS_TO_JUDGE_BY]
    usual = "\t" if PurePath(name).suffix.lower() != ".csv" else ","
    merits = {}
    for separator in SEPARATORS:
        rows, _ = _cut(name, head, separator)
        width = _usual_width(rows)
        headed = any(names_text(row.cells) and len(row.cells) > 1 for row in rows[:_ROWS_TO_JUDGE_BY])
        even = sum(len(row.cells) == width > 1 for row in rows) / max(len(rows), 1)
        merits[separator] = (headed, even, separator != ",", separator == usual)  # prose has commas, too
    best = max(merits, key=merits.__getitem__)
    lone_name = any(names_text([line.strip().strip('"')]) for line in head[:3])
    return best if merits[best][0] or (merits[best][1] > 0.7 and not lone_name) else _NO_SEPARATOR


def _cut(name: str, lines: Sequence[str], separator: str) -> tuple[list[Row], list[Problem]]:
    """Spreadsheets quote the cells of a TSV file, but most programs do not, and there a quote is just a character."""
    if separator != "\t":
        return _cut_quoted(name, lines, separator)
    plain = [Row(number, line.rstrip("\r\n").split("\t")) for number, line in enumerate(lines, 1) if line.strip()]
    width = _usual_width(plain)
    ragged = sum(len(row.cells) != width for row in plain[1:])
    rows, problems = _cut_quoted(name, lines, separator)
    return (plain, []) if len(problems) > ragged or (not ragged and len(rows) < len(plain)) else (rows, problems)


def _cut_quoted(name: str, lines: Sequence[str], separator: str) -> tuple[list[Row], list[Problem]]:
    rows: list[Row] = []
    problems: list[Problem] = []
    done = 0
    while done < len(lines):
        first = done
        remaining = map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(remaining, delimiter=separator, skipinitialspace=separator != " ", strict=True)
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells):
                    rows.append(Row(done + 1, cells))
                done = first + reader.line_num
        except csv.Error as error:
            # Reading starts again on the next line, so that an unclosed quote swallows nothing.
            done += 1
            cause = 'a quote is not closed, or one within quotes is not doubled as ""'
            problems.append(Problem(name, done, "a cell is far too long" if "limit" in str(error) else cause))
            check_problem_count(problems)
    return rows, problems
