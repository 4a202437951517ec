"""How a task wants its outputs told, so that whatever draws them need not know the task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple


class Style(Enum):
    SENTIMENT = auto()  # classes from negative to positive
    TAG = auto()  # classes in no order
    SURPRISAL = auto()  # how unexpected the right answer was


class Caption(NamedTuple):
    text: str
    remark: str = ""


@dataclass(frozen=True)
class Wording:
    style: Style
    name_of: Callable[[int], str]  # a class
    heading: str  # above an output's probabilities
    summary: str = ""  # of the whole text
    captions: Sequence[Caption] = ()  # above each output
    notes: Sequence[str] = ()  # for the legend
    sentiments: Sequence[int] = ()  # for tags that are the five sentiment classes: each output's
    most_bits: int = 16  # the surprisal that gets the full colour
