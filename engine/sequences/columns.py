"""The two kinds of column file: a token and its tag on each line, and a source and its target on each line."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from ..decoding import lines_of
from ..errors import InputError, Problem, check_problem_count
from ..reading.columns import column_given
from ..reading.forms import head_of
from ..reading.options import ReadOptions
from ..reading.tables import Row, Table, read_delimited
from ..treebank.bracketed import Part

MOST_TOKENS = 2000  # in one example to tag, or in a source or a target
CONLL_SUFFIXES = (".conll", ".conllu", ".iob", ".bio")

_CONLL_U_WIDTH, _CONLL_U_COLUMNS = 10, (1, 3)
_PAIR_NAMES = ("source|src|input|question|from", "target|tgt|trg|output|answer|to")
_TAG_NAMES = ("(word|token|form)s?", "((ner|pos)[ _]?)?(tag|label)s?|ner|u?pos")
_SENTENCE_NAME = re.compile(r"sent(ence)?[ _]?(#|id|idx|no\.?|number)?", re.IGNORECASE)
_MOST_TITLE_ROWS = 5

Example = tuple[Sequence[str], Sequence[str]]


def read_tagged(part: Part, options: ReadOptions) -> tuple[list[Example], list[Problem]]:
    """Unless a header or CoNLL-U says otherwise, the token is the first column and the tag the last."""
    head = [line for line in head_of(part.text) if not line.startswith("#")]
    usual = (one for one in "\t,; " if 2 * sum(one in line.strip() for line in head) > len(head))
    separator = options.separator or next(usual, "\t")
    rows = [Row(number, _cells(line, separator)) for number, line in enumerate(lines_of(part.text), 1)]
    top = islice((row for row in rows if row.cells), _MOST_TITLE_ROWS)
    start, header = next((row for row in top if _is_header(row.cells, _TAG_NAMES, options)), Row(0, []))
    widths = Counter(len(row.cells) for row in rows if row.cells and not row.cells[0].startswith("#"))
    width = len(header) or max(widths, key=widths.__getitem__, default=0)
    if width < 2:
        raise InputError(f"{part.name}: tagging needs a token and its tag on each line, or a treebank")
    rows = [row for row in rows[start:] if not (row.cells and (row.cells == header or _is_remark(row.cells, width)))]
    first = next((row.cells[0] for row in rows if row.cells), "")
    places = _CONLL_U_COLUMNS if width == _CONLL_U_WIDTH and first == "1" else (0, width - 1)
    token, tag = _chosen(
        Table(part.name, header or [""] * width, [], []), options, _named(header, _TAG_NAMES) or places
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


def read_pairs(part: Part, options: ReadOptions, level: str) -> tuple[list[Example], list[Problem]]:
    tabbed = 2 * sum("\t" in line for line in head_of(part.text)) >= len(head_of(part.text))
    is_header = partial(_is_header, names=_PAIR_NAMES, options=options)
    table = read_delimited(part, options.separator or ("\t" if tabbed else None), is_header, lambda _: False)
    if len(table.columns) < 2:
        raise InputError(
            f"{part.name}: the encoder-decoder needs two columns, a source and its target, with a tab between"
        )
    named = _named(table.header or (), _PAIR_NAMES)
    places, examples, problems = _chosen(table, options, named or (0, 1)), [], list(table.problems)
    for line, cells in table.rows:
        source, target = (split_plainly(cells[place], level) for place in places)
        filled = sum(bool(cell.strip()) for cell in cells)
        if not (source and target) or (filled != 2 and not (named or options.text_column or options.label_column)):
            problems.append(Problem(part.name, line, f"ragged columns: it has {filled}, not a source and a target"))
        elif max(len(source), len(target)) > MOST_TOKENS:
            problems.append(too_long(part.name, line))
        else:
            examples.append((source, target))
        check_problem_count(problems)
    return examples, problems


def has_columns(part: Part, task: str) -> bool:
    """As opposed to being plain text. Tags may follow a space, if lines are equally wide and some are blank."""
    head = head_of(part.text)
    if part.split or part.name.lower().endswith((".csv", ".tsv", *CONLL_SUFFIXES)):
        return True
    spaced = task == "tag" and len({len(line.split()) for line in head}) == 1 and "\n\n" in part.text[:20_000].strip()
    return 2 * sum("\t" in line.strip() for line in head) > len(head) or (spaced and len(head[0].split()) > 1)


def holds_sentences(part: Part) -> bool:
    """Whether it is a spreadsheet in which most rows have a cell of several words, as no tagged token has."""
    head = head_of(part.text)
    spaced = [line for line in head if re.search(r"(\w+ +){2}\w", line) and not line.startswith("#")]
    return part.name.lower().endswith((".csv", ".tsv")) and 2 * len(spaced) > len(head)


def split_plainly(text: str, level: str) -> Sequence[str]:
    return " ".join(text.split()) if level == "char" else text.split()


def _cells(line: str, separator: str) -> list[str]:
    """Only a spreadsheet's separators come with quoting: after a tab or a space, a quotation mark is a token."""
    line = line.strip(" \r\n")
    quoted = separator in ",;" and '"' in line
    pieces = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    cells = [cell.strip(" ") for cell in pieces if cell or separator != " "]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _named(cells: Sequence[str], names: tuple[str, str]) -> tuple[int, int] | None:
    """The first column with an input's name, and the last with an answer's."""
    inputs, answers = ([i for i, cell in enumerate(cells) if re.fullmatch(one, cell.strip().lower())] for one in names)
    return (inputs[0], answers[-1]) if inputs and answers else None


def _is_header(cells: Sequence[str], names: tuple[str, str], options: ReadOptions) -> bool:
    given = (options.text_column or "0").lower()
    return bool(_named(cells, names)) or (not given.isdecimal() and given in (cell.strip().lower() for cell in cells))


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


def _chosen(table: Table, options: ReadOptions, usual: tuple[int, int]) -> list[int]:
    given = (options.text_column, options.label_column)
    return [column_given(table, name) if name else place for name, place in zip(given, usual, strict=True)]


def too_long(name: str, line: int, advice: str = "") -> Problem:
    return Problem(name, line, f"longer than the limit of {MOST_TOKENS:,} tokens{advice}")
