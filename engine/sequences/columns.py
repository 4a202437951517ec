"""The two kinds of column file: a token and its tag on each line, and a source and its target on each line."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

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
_PAIR_NAMES = re.compile("(source|src|input|question|from),(target|tgt|trg|output|answer|to)")
_TAG_NAMES = re.compile("(word|token|form)s?,(tag|label|pos|ner)s?")

Example = tuple[Sequence[str], Sequence[str]]


def read_tagged(part: Part, options: ReadOptions) -> tuple[list[Example], list[Problem]]:
    """The token is the first column and the tag the last, except in CoNLL-U. A blank line ends a sentence."""
    head = [line for line in head_of(part.text) if not line.startswith("#")]
    usual = (one for one in "\t ;," if 2 * sum(one in line.strip() for line in head) > len(head))
    separator = options.separator or next(usual, "\t")
    rows = [Row(number, _cells(line, separator)) for number, line in enumerate(lines_of(part.text), 1)]
    widths = Counter(len(row.cells) for row in rows if row.cells and not row.cells[0].startswith("#"))
    width = max(widths, key=widths.__getitem__, default=0)
    if width < 2:
        raise InputError(f"{part.name}: tagging needs a token and its tag on each line, or a treebank")
    rows = [row for row in rows if not _is_remark(row.cells, width)]
    first = next((row for row in rows if row.cells), Row(0, [""]))
    header = first.cells if _TAG_NAMES.fullmatch(f"{first.cells[0]},{first.cells[-1]}".lower()) else None
    places = _CONLL_U_COLUMNS if width == _CONLL_U_WIDTH and first.cells[0] == "1" else (0, width - 1)
    token, tag = _chosen(Table(part.name, header or [""] * width, [], []), options, places)
    examples: list[Example] = []
    problems: list[Problem] = []
    for filled, group in groupby((row for row in rows if row.cells is not header), lambda row: bool(row.cells)):
        sentence = list(group) if filled else []
        faults = [
            Problem(part.name, line, f"ragged columns: it has {len(cells)} where the others have {width}")
            for line, cells in sentence
            if len(cells) != width or not (cells[token] and cells[tag])
        ]
        if len(sentence) > MOST_TOKENS:
            faults.append(too_long(part.name, sentence[0].line, "; put a blank line between sentences"))
        if sentence and not faults:
            examples.append(([row.cells[token] for row in sentence], [row.cells[tag] for row in sentence]))
        problems += faults
        check_problem_count(problems)
    return examples, problems


def read_pairs(part: Part, options: ReadOptions, level: str) -> tuple[list[Example], list[Problem]]:
    def is_header(cells: Sequence[str]) -> bool:
        names = [cell.strip().lower() for cell in cells]
        named = options.text_column and not options.text_column.isdecimal() and options.text_column.lower() in names
        return bool(named or _PAIR_NAMES.fullmatch(",".join(filter(None, names))))

    tabbed = 2 * sum("\t" in line for line in head_of(part.text)) >= len(head_of(part.text))
    table = read_delimited(part, options.separator or ("\t" if tabbed else None), is_header, lambda _: False)
    if len(table.columns) < 2:
        raise InputError(
            f"{part.name}: the encoder-decoder needs two columns, a source and its target, with a tab between"
        )
    places, examples, problems = _chosen(table, options, (0, 1)), [], list(table.problems)
    for line, cells in table.rows:
        source, target = (split_plainly(cells[place], level) for place in places)
        filled = sum(bool(cell.strip()) for cell in cells)
        if not (source and target) or (filled != 2 and not (options.text_column or options.label_column)):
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
    cells = [cell.strip(" \r\n") for cell in line.strip(" \r\n").rstrip(separator).split(separator)]
    return [cell for cell in cells if cell or separator != " "] if any(cells) else []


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
