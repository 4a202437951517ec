"""fastText's lines, as in "__label__4 A warm film ."."""

import re

from ...decoding import lines_of
from ..files import File
from ..labels import FASTTEXT_COLUMN, STARS
from ..options import ReadOptions
from ..tables import Grid, Row, check_shape
from .form import Form

# One of fastText's own scripts writes a comma after the label.
_LABEL = re.compile(r"(?<!\S)__label__([^\s,]+)(?: ?,(?=\s))?")


def _recognises(file: File, options: ReadOptions) -> bool:
    return not options.old_guesses and 2 * sum(1 for line in file.head if _LABEL.search(line)) > len(file.head)


def _read(file: File, _options: ReadOptions) -> Grid:
    check_shape(file.name, file.text.count("\n"))
    rows = [
        Row(number, [" ".join(_LABEL.findall(line)), _LABEL.sub("", line).strip()])
        for number, line in enumerate(lines_of(file.text), 1)
        if line.strip()
    ]
    labels = {row.cells[0] for row in rows}
    counts_from_one = "5" in labels and "0" not in labels and "6" not in labels
    return Grid(rows, [FASTTEXT_COLUMN, "text"], implied={"labels": STARS} if counts_from_one else {})


FORM = Form("fasttext", "lines with fastText's labels", _read, recognises=_recognises)
