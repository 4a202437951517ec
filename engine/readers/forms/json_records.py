"""JSON Lines, or one JSON array, of objects whose keys are the columns."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...decoding import lines_of
from ...errors import InputError, Problem, check_problem_count
from ..files import File
from ..options import ReadOptions
from ..tables import Grid, Row, as_cell, check_shape
from .form import Form

Record = dict[str, str] | str  # an object's cells, or else why it has none


def _recognises(file: File, _options: ReadOptions) -> bool:
    return re.match(r'\s*(\[\s*)?\{\s*"', "".join(file.head[:3])) is not None


def _read(file: File, _options: ReadOptions) -> Grid:
    items = _array(file)
    if items is None:
        records = dict(_lines(file))
        fact = "with an object on each line"
    else:
        check_shape(file.name, len(items))
        records = {
            number: _record({"text": item} if isinstance(item, str) else item) for number, item in enumerate(items, 1)
        }
        fact = "in one array, whose items count as lines"
    # Keys that differ only in case are one column.
    names = {key.casefold(): key for record in records.values() if isinstance(record, dict) for key in record}
    check_shape(file.name, len(records), len(names))
    rows = []
    for number, record in records.items():
        if isinstance(record, str):
            rows.append(Row(number, [""], f"not a JSON object: {record}"))
        else:
            cells = {key.casefold(): cell for key, cell in record.items()}
            rows.append(Row(number, [cells.get(key, "") for key in names] or [""]))
    return Grid(rows, list(names.values()) or ["text"], fact)


def _array(file: File) -> list[Any] | None:
    """None for JSON Lines, in which the first line is a whole object."""
    first = file.head[0].strip() if file.head else ""
    if not (first.startswith("[") or first == "{" or len(file.head) == 1):
        return None
    try:
        value = json.loads(file.text)
    except (ValueError, RecursionError) as error:
        if any(line.startswith('{"') for line in file.head[1:]) and first != "[":
            return None  # only its first line is broken
        cause = f"not JSON: {getattr(error, 'msg', error)}"
        raise InputError(problems=[Problem(file.name, getattr(error, "lineno", 1), cause)]) from None
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and len(value) == 1 and _is_list_of_objects(inner := next(iter(value.values()))):
        return list(inner)  # as in {"data": [...]}
    return None if len(file.head) == 1 else [value]


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _lines(file: File) -> Iterator[tuple[int, Record]]:
    check_shape(file.name, file.text.count("\n"))
    problems = []
    for number, line in enumerate(lines_of(file.text), 1):
        if line.isspace():
            continue
        try:
            record = _record(json.loads(line))
        except (ValueError, RecursionError) as error:
            record = str(getattr(error, "msg", error))
        if isinstance(record, str):
            problems.append(Problem(file.name, number, f"not a JSON object: {record}"))
            check_problem_count(problems)
        yield number, record


def _record(value: object) -> Record:
    if not isinstance(value, dict):
        return "it must be in braces"
    cells = {key: as_cell(cell) for key, cell in value.items()}
    try:
        "".join([*cells, *cells.values()]).encode()
    except UnicodeError:
        return "it has half a character, as where a tweet was cut in an emoji"
    return cells


FORM = Form("jsonl", "JSON", _read, (".jsonl", ".ndjson", ".json"), _recognises)
