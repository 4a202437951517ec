"""What a user may say about a file, where Sentree cannot tell or has misjudged."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..data.scales import check_classes
from ..errors import InputError, Problem

FORMS = {
    "trees": "bracketed trees",
    "corenlp": "CoreNLP's output",
    "table": "a table",
    "jsonl": "JSON Lines",
    "text": "plain text",
}
NO_COLUMN = "none"


@dataclass(frozen=True)
class ReadOptions:
    """None means that it is judged from the file."""

    form: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    text_column: str | None = None  # a name, or a number from 1
    label_column: str | None = None  # likewise, or NO_COLUMN
    labels: str | None = None  # the column's values from the most negative to the most positive, with commas between
    classes: int | None = None
    skip_bad: bool = False  # whether to go on with the good lines
    my_labels: bool = False  # whether to lay the labels made in the window over it

    def refuse_unless_skipping(self, problems: Sequence[Problem], good: int | None = None) -> None:
        if problems and not (self.skip_bad and good != 0):
            advice = f"To go on with the {'' if good is None else f'{good:,} '}good ones, give --skip-bad."
            raise InputError(problems=sorted(problems), advice=advice * (good != 0))

    def __post_init__(self) -> None:
        check_classes(self.classes)
        if self.form not in (None, *FORMS):
            raise InputError(f"form must be one of {', '.join(FORMS)}, not {self.form!r}")
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"a separator is one character, or the word tab, not {self.separator!r}")
