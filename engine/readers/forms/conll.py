"""CoNLL's columns: a token on each line, and a blank line between sentences. A quotation mark is a token here."""

import re
from collections.abc import Sequence

from ...decoding import lines_of
from ..files import File
from ..options import ReadOptions
from ..tables import Grid, Row, check_shape, usual_width
from .form import Form

SUFFIXES = (".conll", ".conllu", ".iob", ".bio")
_CONLL_U = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_NEW_DOCUMENT = "-DOCSTART-"


def _recognises(file: File, _options: ReadOptions) -> bool:
    lines = [line for line in file.head if not line.startswith("#")]
    if lines and lines[0].startswith(_NEW_DOCUMENT):
        return True
    rows = [line.split("\t") for line in lines]
    is_conll_u = all(len(cells) == len(_CONLL_U) and re.fullmatch(r"[\d.-]+", cells[0]) for cells in rows)
    return is_conll_u and any("_" in cells for cells in rows)


def separator_of(file: File) -> str:
    """The first that most lines have."""
    lines = [line.strip() for line in file.head if not line.startswith("#")]
    return next((one for one in "\t,; " if 2 * sum(one in line for line in lines) > len(lines)), "\t")


def _read(file: File, options: ReadOptions) -> Grid:
    check_shape(file.name, file.text.count("\n"))
    separator = options.separator or separator_of(file)
    rows = [Row(number, _cells(line, separator)) for number, line in enumerate(lines_of(file.text), 1)]
    width = usual_width([row for row in rows if row.cells and not row.cells[0].startswith("#")])
    rows = [row for row in rows if not _is_remark(row.cells, width)]
    first = next((row.cells[0] for row in rows if row.cells), "")
    if width == len(_CONLL_U) and first == "1":
        return Grid(rows, _CONLL_U, "as CoNLL-U has them", separator, token_per_row=True)
    return Grid(rows, separator=separator, token_per_row=True)


def _cells(line: str, separator: str) -> list[str]:
    cells = [cell.strip(" ") for cell in line.strip(" \n").split(separator) if cell or separator != " "]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_remark(cells: Sequence[str], width: int) -> bool:
    """A comment, the start of a document, or one of CoNLL-U's lines for a contraction. A # may also be a token."""
    if not cells:
        return False
    comment = cells[0].startswith("#") and (len(cells) != width or "=" in "".join(cells))
    contraction = len(cells) == len(_CONLL_U) and re.fullmatch(r"\d+[-.]\d+", cells[0]) is not None
    return comment or contraction or cells[0] == _NEW_DOCUMENT


FORM = Form(
    "conll", "CoNLL's columns", _read, SUFFIXES, _recognises, ("text_column", "label_column", "separator", "header")
)
