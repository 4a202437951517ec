"""Reads a token and its tag from each line, as CoNLL files and spreadsheets hold them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ..data.bracketed import Part
from ..decoding import lines_of
from ..errors import InputError, Problem, check_problem_count
from .columns import is_header
from .forms import head_of
from .options import ReadOptions
from .sequence_columns import MOST_TOKENS, Example, chosen_columns, named_columns, too_long
from .tables import Row, Table

_CONLL_U_WIDTH = 10
_CONLL_U_COLUMNS = (1, 3)
_TAG_NAMES = ("(word|token|form)s?", "((ner|pos)[ _]?)?(tag|label)s?|ner|u?pos")
_SENTENCE_NAME = re.compile(r"sent(ence)?[ _]?(#|id|idx|no\.?|number)?", re.IGNORECASE)
_MOST_TITLE_ROWS = 5


def read_tagged(part: Part, options: ReadOptions) -> tuple[list[Example], list[Problem]]:
    """Unless a header or CoNLL-U says otherwise, the token is the first column and the tag the last."""
    head = [line for line in head_of(part.text) if not line.startswith("#")]
    usual = (one for one in "\t,; " if 2 * sum(one in line.strip() for line in head) > len(head))
    separator = options.separator or next(usual, "\t")
    rows = list(_rows(part, separator))
    top = islice((row for row in rows if row.cells), _MOST_TITLE_ROWS)
    start, header = next((row for row in top if is_header(row.cells, _TAG_NAMES, options)), Row(0, []))
    widths = Counter(len(row.cells) for row in rows if row.cells and not row.cells[0].startswith("#"))
    width = len(header) or max(widths, key=widths.__getitem__, default=0)
    if width < 2:
        raise InputError(f"{part.name}: tagging needs a token and its tag on each line, or a treebank")
    rows = [row for row in rows[start:] if not (row.cells and (row.cells == header or _is_remark(row.cells, width)))]
    first = next((row.cells[0] for row in rows if row.cells), "")
    places = _CONLL_U_COLUMNS if width == _CONLL_U_WIDTH and first == "1" else (0, width - 1)
    token, tag = chosen_columns(
        Table(part.name, header or [""] * width, [], []), options, named_columns(header, _TAG_NAMES) or places
    )
    examples: list[Example] = []
    problems: list[Problem] = []
    for sentence in _sentences(rows, header):
        faults = [
            Problem(part.name, line, cause)
            for line, cells in sentence
            if (cause := _tag_fault(cells, width, bool(header), (token, tag)))
        ]
        if len(sentence) > MOST_TOKENS:
            faults.append(too_long(part.name, sentence[0].line, "; put a blank line between sentences"))
        if not faults:
            examples.append(([row.cells[token] for row in sentence], [row.cells[tag] for row in sentence]))
        problems += faults
        check_problem_count(problems)
    return examples, problems


def _rows(part: Part, separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines_of(part.text), 1):
        try:
            yield Row(number, _cells(line, separator))
        except csv.Error as error:
            raise InputError(problems=[Problem(part.name, number, "a cell is far too long")]) from error


def _cells(line: str, separator: str) -> list[str]:
    """Only a spreadsheet's separators come with quoting: after a tab or a space, a quotation mark is a token."""
    line = line.strip(" \r\n")
    quoted = separator in ",;" and '"' in line
    pieces = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    cells = [cell.strip(" ") for cell in pieces if cell or separator != " "]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _sentences(rows: Sequence[Row], header: Sequence[str]) -> Iterator[list[Row]]:
    """One ends at a blank line, or before a new value in a column that numbers them."""
    numbers = next((place for place, name in enumerate(header) if _SENTENCE_NAME.fullmatch(name)), None)
    sentence: list[Row] = []
    current = ""
    for row in [*rows, Row(0, [])]:
        number = current if numbers is None else "".join(row.cells[numbers : numbers + 1]) or current
        if sentence and (not row.cells or number != current):
            yield sentence
            sentence = []
        sentence += [row] * bool(row.cells)
        current = number


def _tag_fault(cells: Sequence[str], width: int, headed: bool, places: tuple[int, int]) -> str:
    """Under a header, the columns after those that are read may be empty."""
    if len(cells) > width or len(cells) < (1 + max(places) if headed else width):
        return f"ragged columns: it has {len(cells)} where the others have {width}"
    return "" if all(cells[place] for place in places) else "its token or its tag is empty"


def _is_remark(cells: Sequence[str], width: int) -> bool:
    """A comment, the start of a document, or one of CoNLL-U's lines for a contraction. A # may also be a token."""
    comment = bool(cells) and cells[0].startswith("#") and (len(cells) != width or "=" in "".join(cells))
    contraction = len(cells) == _CONLL_U_WIDTH and re.fullmatch(r"\d+[-.]\d+", cells[0])
    return bool(comment or contraction or list(cells[:1]) == ["-DOCSTART-"])
