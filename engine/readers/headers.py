"""Finds a table's header, for every form and task. Where that is not certain, the row is data."""

import re
from collections.abc import Iterator, Sequence

from ..errors import InputError, Message, Option, check_problem_count
from .columns import TEXT, Role, has_name
from .labels import could_be_label
from .options import NO_HEADER, ReadOptions
from .tables import Grid, Row, Table, check_shape, usual_width

_MOST_TITLE_ROWS = 10
_ROWS_TO_JUDGE_BY = 30
_MOST_WORDS_IN_A_NAME = 5
# Columns that nothing reads, but which show that a row is the header of a table of texts.
_OTHER_NAMES = (
    "(row|user|customer|review|response|respondent|item|product)?(id|name)|index|idx|date|timestamp|split"
    "|author|user|customer|respondent|participant|reviewer|email"
)
_DATE = re.compile(r"\d[\d\s:/.TZ+-]{0,40}")
_RULE = re.compile(r"[-=_~`*|+: ]{3,}")  # as under a heading, or around pasted text


def table_of(grid: Grid, name: str, roles: tuple[Role, Role], options: ReadOptions) -> Table:
    """It has every row below the header. Those that cannot be used say why."""
    rows = list(_with_blanks_marked(grid.rows))
    header = grid.header
    facts: list[str] = []
    if header is None:
        top = [row for row in rows[: 10 * _ROWS_TO_JUDGE_BY] if row.filled]
        if found := _given_header(rows, name, options) if options.header else _header(top, roles, options):
            header = found.cells
            rows = [row for row in rows if row.line > found.line]
            if titles := [row.line for row in top if row.line < found.line]:
                facts.append(f"Passed over {lines_named(titles)}, above the header.")
        elif top and not options.header and _may_be_header(top[0]):
            line = str(top[0].line)
            facts.append(Message(f"Line {line} is read as data; if it is a header, give ", Option("header", line), "."))
    width = len(header) if header else usual_width(rows)
    check_shape(name, len(rows), width)
    # In a table of one column, a blank line is how a spreadsheet writes an empty cell.
    while rows and not rows[-1].cells:
        rows.pop()
    repeated = header if grid.header is None else None
    table = Table(name, header, [_evened(row, width, repeated, grid) for row in rows if row.cells or width == 1], facts)
    check_problem_count(table.problems)
    return table


def lines_named(lines: Sequence[int], most: int = 12) -> str:
    if len(lines) == 1:
        return f"line {lines[0]}"
    listed = ", ".join(map(str, lines[:most]))
    return f"lines {listed}…" if len(lines) > most else f"lines {listed}"


def _with_blanks_marked(rows: Sequence[Row]) -> Iterator[Row]:
    after_blank = False
    for row in rows:
        yield row._replace(after_blank=True) if after_blank else row
        after_blank = not (row.fault or any(map(str.strip, row.cells)))


def _evened(row: Row, width: int, header: list[str] | None, grid: Grid) -> Row:
    cells = row.cells
    if cells == header:
        return row._replace(remark="the header again")  # as files do that were joined end to end
    if len(cells) == width:
        return row
    if any(cell.strip() for cell in cells[width:]):
        fault = f"it has {len(cells)} cells where the others have {width}"
        if grid.separator and not grid.token_per_row:
            fault += "; text with a separator in it needs quotes"
        rest = (grid.separator or " ").join(cells[width - 1 :])
        return row._replace(cells=[*cells[: width - 1], rest], fault=fault)
    if len(cells) == 1 and _RULE.fullmatch(cells[0]) and not grid.token_per_row:
        row = row._replace(remark="only a ruled line")
    return row._replace(cells=cells[:width] + [""] * (width - len(cells)))


def _given_header(rows: Sequence[Row], name: str, options: ReadOptions) -> Row | None:
    if options.header == NO_HEADER:
        return None
    for row in rows:
        if row.line == int(options.header or 0) and row.filled and not row.fault:
            return row
    raise InputError(f"{name}: there is no header on line {options.header}")


def _header(rows: Sequence[Row], roles: tuple[Role, Role], options: ReadOptions) -> Row | None:
    """`rows` are the first that are not empty."""
    sound = [row for row in rows[:_ROWS_TO_JUDGE_BY] if not row.fault]
    candidates = [
        row
        for place, row in enumerate(rows[: _MOST_TITLE_ROWS + 1])
        if not row.fault and all(_is_title(above, row) for above in rows[:place])
    ]
    # A title such as "Reviews" names a column too, so the fullest row wins, and a lone name is the last resort.
    given = {name.strip().casefold() for name in options.given_columns if not name.isdecimal()}
    if naming := [row for row in sound if any(cell.strip().casefold() in given for cell in row.cells)]:
        return max(naming, key=lambda row: row.filled)
    width = usual_width(rows)
    naming = [row for row in candidates if _count_names(row, roles)]
    if full := [row for row in naming if row.filled > 1 or width == 1]:
        return max(full, key=lambda row: (_count_names(row, roles), row.filled))
    if TEXT not in roles:
        return None
    for row in reversed(candidates):
        if row.filled > 1 and _stands_over_values(row, [other for other in rows if other.line > row.line]):
            return row
    # Notes such as "Exported,2024-05-01" are as wide as a narrow table, but a row that names both columns is certain.
    certain = [row for row in sound if _names_both(row, roles) and not any(map(_is_value, filter(None, row.cells)))]
    lone = [row for row in naming if len(row.cells) >= width]
    return next(iter([*certain, *lone]), None)


def _is_title(row: Row, header: Row) -> bool:
    """It has fewer cells than the header. Or a blank line parts them, and it has no sentence or number in it."""
    if any(map(_is_sentence, header.cells)):
        return False
    if row.fault or row.filled < header.filled:
        return True
    return header.after_blank and not any(_is_sentence(cell) or _is_value(cell) for cell in row.cells if cell.strip())


def _count_names(row: Row, roles: tuple[Role, Role]) -> int:
    """How many kinds of column it names; 0 if that may be chance."""
    if TEXT not in roles:
        return len(roles) if _names_both(row, roles) else 0  # "word" and "to" are also words
    names_text = any(map(TEXT.is_name, row.cells))
    names_another = any(has_name(cell, _OTHER_NAMES) for cell in row.cells)
    names_labels = any(map(roles[1].is_name, row.cells))
    count = [names_text, names_another, names_labels].count(True)
    if count > 1:
        return count
    # One name is not enough beside a label or a sentence: a review may be the one word "Comments".
    is_data = any(_is_value(cell) or _is_sentence(cell) for cell in row.cells if cell.strip())
    return 1 if (names_text or names_another) and not is_data else 0


def _names_both(row: Row, roles: tuple[Role, Role]) -> bool:
    return all(any(map(role.is_name, row.cells)) for role in roles)


def _stands_over_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether it has a name at the top of every column of numbers, dates or labels."""
    alike = [other.cells for other in below[:_ROWS_TO_JUDGE_BY] if len(other.cells) == len(row.cells)]
    columns = zip(row.cells, *alike, strict=True)
    tops = [top for top, *cells in columns if top.strip() and any(cells) and all(map(_is_value, cells))]
    return bool(tops) and not any(map(_is_value, tops)) and all(map(_could_be_name, row.cells))


def _could_be_name(cell: str) -> bool:
    """A few words, or a survey's question."""
    if cell.rstrip().endswith("?"):
        return True
    return len(cell.split()) <= _MOST_WORDS_IN_A_NAME and not _is_sentence(cell)


def _may_be_header(row: Row) -> bool:
    return not any(_is_value(cell) for cell in row.cells if cell.strip())


def _is_value(cell: str) -> bool:
    return could_be_label(cell) or _DATE.fullmatch(cell.strip()) is not None


def _is_sentence(cell: str) -> bool:
    return cell.rstrip().endswith((".", "!")) and len(cell.split()) > 2
