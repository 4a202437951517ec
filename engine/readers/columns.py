"""The one chooser of columns: the one that the user gave, else the one so named, else the only one that could be."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..errors import InputError, Message, Option, joined
from .options import NO_COLUMN, ReadOptions
from .tables import Table

_ROWS_TO_JUDGE_BY = 200
_MOST_LISTED = 30
_LONGEST_NAME = 30


class Role(NamedTuple):
    """What a task wants of a column."""

    noun: str
    option: str  # the field of `ReadOptions` that gives it
    names: Sequence[str]  # patterns; a name that fits an earlier one wins over a name that fits a later one
    optional: bool = False

    def is_name(self, cell: str) -> bool:
        return has_name(cell, "|".join(self.names))


TEXT = Role(
    "text",
    "text_column",
    (
        "tree|trees|ptbtree|parse",
        "text|texts",
        "(sentence|review|comment|phrase|message|tweet|utterance)(s|text|body)?|content|body|feedback|tokens",
    ),
)
LABELS = Role(
    "labels",
    "label_column",
    (
        "label|labels|gold|goldlabel",
        "sentiment|class|polarity|target|rating|stars|score",
        "label(text|name)|(?!pred).*(label|sentiment|rating|stars)|sentiment(score|values?|class)",
    ),
    optional=True,
)
TOKENS = Role("tokens", "text_column", ("(word|token|form)s?",))
TAGS = Role("tags", "label_column", ("(tag|label)s?", "ner((tag|label)s?)?", "u?pos((tag|label)s?)?"))
SOURCES = Role("sources", "text_column", ("source|src", "input|question|from"))
TARGETS = Role("targets", "label_column", ("target|tgt|trg", "output|answer|to"))
ROLES = (TEXT, LABELS, TOKENS, TAGS, SOURCES, TARGETS)


def has_name(cell: str, pattern: str) -> bool:
    """Case, spaces and underscores do not count. "Comments." is a review, and no name."""
    if len(cell) >= _LONGEST_NAME or cell.rstrip().endswith((".", "!", "?")):
        return False
    return re.fullmatch(pattern, re.sub(r"[\W_]", "", cell.casefold())) is not None


def named(table: Table, patterns: Sequence[str], taken: int | None = None) -> list[int]:
    for pattern in patterns:
        places = [place for place, name in enumerate(table.header or ()) if place != taken and has_name(name, pattern)]
        if places:
            return places
    return []


def samples_of(table: Table) -> list[list[str]]:
    """Each column's first cells that are not empty."""
    rows = [row for row in table.sound_rows if row.filled][:_ROWS_TO_JUDGE_BY]
    return [[cell for row in rows if (cell := row.cells[place].strip())] for place in range(len(table.columns))]


def choose_columns(
    table: Table, roles: tuple[Role, Role], options: ReadOptions, could_be: Callable[[Role, int | None], Sequence[int]]
) -> tuple[int, int | None]:
    """`could_be` lists the columns whose contents suit a role, leaving out the one that the other role has taken."""
    first, second = roles
    second_place = given_column(table, second, options)
    first_place = given_column(table, first, options)
    if first_place is None:
        first_place = _only(table, first, named(table, first.names, second_place) or could_be(first, second_place))
    if first_place == second_place:
        raise InputError(f"the {first.noun} and the {second.noun} cannot be one column")
    if second_place is None and not (second.optional and getattr(options, second.option) == NO_COLUMN):
        candidates = named(table, second.names, first_place) or could_be(second, first_place)
        if candidates or not second.optional:
            second_place = _only(table, second, candidates)
    return first_place, second_place


def given_column(table: Table, role: Role, options: ReadOptions) -> int | None:
    wanted: str | None = getattr(options, role.option)
    if not wanted or (role.optional and wanted == NO_COLUMN):
        return None
    names = [name.casefold() for name in table.columns]
    if names.count(wanted.strip().casefold()) == 1:
        return names.index(wanted.strip().casefold())
    if wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names):
        return int(wanted) - 1
    choices = _listed(table, range(len(names)))
    raise InputError(
        Message(f"there is no one column {wanted!r}; give ", Option(role.option), f" a number, or one of {choices}")
    )


def describe_column(table: Table, place: int) -> str:
    return f"column {place + 1} ({table.columns[place]})" if table.header else f"column {place + 1}"


def _only(table: Table, role: Role, candidates: Sequence[int]) -> int:
    if not candidates:
        raise InputError(Message(f"no column holds {role.noun}; choose one with ", Option(role.option)))
    if len(candidates) > 1:
        choices = joined(" or ", [Option(role.option, _shortest_name(table, place)) for place in candidates[:3]])
        raise InputError(Message(f"the {role.noun} could be in any of {_listed(table, candidates)}; give ", choices))
    return candidates[0]


def _shortest_name(table: Table, place: int) -> str:
    """Its number, if its name is shared or awkward to type."""
    name = table.columns[place]
    shared = [other.casefold() for other in table.columns].count(name.casefold()) > 1
    return name if re.fullmatch(r"\w{1,30}", name) and not shared else str(place + 1)


def _listed(table: Table, places: Sequence[int]) -> str:
    return ", ".join(repr(table.columns[place][:40]) for place in places[:_MOST_LISTED])
