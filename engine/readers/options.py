"""What a user may say about a file, where Sentree cannot tell or has misjudged."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..data.scales import check_classes
from ..errors import InputError, Message, Option, Problem

NO_COLUMN = "none"
NO_HEADER = "none"


@dataclass(frozen=True)
class ReadOptions:
    """None means that it is judged from the file."""

    form: str | None = None
    encoding: str | None = None
    separator: str | None = None
    text_column: str | None = None  # a name, or a number from 1
    label_column: str | None = None  # likewise, or NO_COLUMN
    labels: str | None = None  # the column's values from the most negative to the most positive, with commas between
    classes: int | None = None
    skip_bad: bool = False  # whether to go on with the good lines
    my_labels: bool = False  # whether to lay the labels made in the window over it
    header: str | None = None  # the number of its line, or NO_HEADER
    sheet: str | None = None  # a workbook's, by name
    # Set in import settings of version 1, which guessed more. The user accepted those guesses, and labelled by them.
    old_guesses: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        check_classes(self.classes)
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"a separator is one character, or the word tab, not {self.separator!r}")
        for name in ("text_column", "label_column", "header"):
            if isinstance(getattr(self, name), int):  # as it is natural to write in Python
                object.__setattr__(self, name, str(getattr(self, name)))
        if self.header not in (None, NO_HEADER) and not (self.header.isdecimal() and len(self.header) < 10):
            raise InputError(f"a header is the number of its line, or the word {NO_HEADER}, not {self.header!r}")

    @property
    def given_columns(self) -> list[str]:
        return [name for name in (self.text_column, self.label_column) if name and name != NO_COLUMN]

    def refuse_unless_skipping(self, problems: Sequence[Problem], good: int | None = None) -> None:
        """`good` counts the other lines, if that is known."""
        if not problems:
            return
        if good == 0:
            raise InputError(problems=sorted(problems))
        if not self.skip_bad:
            count = "" if good is None else f"{good:,} "
            advice = Message(f"To go on with the {count}good ones, give ", Option("skip_bad"), ".")
            raise InputError(problems=sorted(problems), advice=advice)
