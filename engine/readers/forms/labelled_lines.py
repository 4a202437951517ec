"""A label, a space and a sentence on each line, as in "3 a warm film ."."""

import re

from ...decoding import lines_of
from ...errors import Message, Option
from ..files import File
from ..labels import could_be_label
from ..options import ReadOptions
from ..tables import Grid, Row, check_shape
from .form import Form

# "5 stars, and well earned" is a review.
_LABELLED = re.compile(r"(-1|[0-5])[ \xa0]++(?!stars?\b|out of\b)[^\t]*[^\W\d][^\t]*", re.IGNORECASE)
_NO_LABEL = Message("it does not start with a label; if no line does, give ", Option("form", "text"))


def _recognises(file: File, options: ReadOptions) -> bool:
    if options.old_guesses:
        return False
    firsts = [line.split()[0] for line in file.head]
    if options.labels:
        given = {label.strip().casefold() for label in options.labels.split(",")}
        return 2 * sum(first.casefold() in given for first in firsts) > len(firsts)
    is_numbered_list = firsts == [str(number) for number in range(1, len(firsts) + 1)]
    labelled = sum(1 for line in file.head if _LABELLED.fullmatch(line.strip()[:200]))
    return len(firsts) > 1 and labelled > 0.8 * len(firsts) and not is_numbered_list


def _read(file: File, options: ReadOptions) -> Grid:
    check_shape(file.name, file.text.count("\n"))
    any_word_is_a_label = bool(options.form or options.labels)
    rows = []
    for number, line in enumerate(lines_of(file.text), 1):
        if line.isspace():
            continue
        label, *rest = line.split(maxsplit=1)
        if any_word_is_a_label or could_be_label(label):
            rows.append(Row(number, [label, "".join(rest).removeprefix("||| ").strip()]))
        else:
            rows.append(Row(number, ["", line.strip()], _NO_LABEL))
    return Grid(rows, ["label", "text"])


FORM = Form("labelled", "lines that start with a label", _read, recognises=_recognises)
