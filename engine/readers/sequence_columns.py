"""What files of tags and files of pairs share."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import Problem
from .files import File
from .forms import FORMS, form_by_suffix, form_of
from .options import ReadOptions

MOST_TOKENS = 2000  # in one example to tag, or in a source or a target
CONLL_SUFFIXES = FORMS["conll"].suffixes

Example = tuple[Sequence[str], Sequence[str]]


class FileExamples(NamedTuple):
    examples: list[Example]
    problems: list[Problem]
    facts: list[str]  # what was understood


def form_is_certain(file: File, options: ReadOptions) -> bool:
    """The other forms are told apart by their labels, which tags and pairs do not have."""
    if options.form or form_by_suffix(file.suffix):
        return True
    return form_of(file, options).name in ("jsonl", "conll")


def has_columns(file: File, options: ReadOptions, spaces_separate: bool) -> bool:
    """As opposed to being plain text. Tags may follow a space, if lines are equally wide and some are blank."""
    if options.form == "text":
        return False
    if file.split or options.separator or options.given_columns or form_is_certain(file, options):
        return True
    widths = {len(line.split()) for line in file.head}
    spaced = len(widths) == 1 and widths != {1} and "\n\n" in file.text[:20_000].strip()
    return is_tabbed(file) or (spaces_separate and spaced)


def is_tabbed(file: File) -> bool:
    return 2 * sum("\t" in line.strip() for line in file.head) > len(file.head)


def split_plainly(text: str, level: str) -> Sequence[str]:
    return " ".join(text.split()) if level == "char" else text.split()


def too_long(name: str, line: int, advice: str = "") -> Problem:
    return Problem(name, line, f"longer than the limit of {MOST_TOKENS:,} tokens{advice}")
