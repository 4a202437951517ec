"""Puts tokens back together for people to read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_JOINS_THE_LAST = re.compile(r"n't|'(s|d|m|re|ve|ll|')?|[,.;:!?%)\]]+", re.IGNORECASE)
_JOINS_THE_NEXT = ("(", "[", "$", "``", "`")
_QUOTES = {"``": "“", "''": "”", "`": "‘"}


class Stretch(NamedTuple):
    """Of a text's characters, half-open."""

    start: int
    end: int


def as_prose(tokens: Sequence[str]) -> tuple[str, list[Stretch]]:
    """Joins tokens as people write them, "doesn't" for "does n't", and says where each is."""
    parts = []
    stretches = []
    length = 0
    for place, token in enumerate(tokens):
        if place and tokens[place - 1] not in _JOINS_THE_NEXT and not _JOINS_THE_LAST.fullmatch(token):
            parts.append(" ")
            length += 1
        parts.append(_QUOTES.get(token, token))
        stretches.append(Stretch(length, length + len(parts[-1])))
        length += len(parts[-1])
    return "".join(parts), stretches


def prose(tokens: Sequence[str]) -> str:
    return as_prose(tokens)[0]
