"""One of a user's files, unpacked and in memory."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import PurePath

from ..decoding import decode, encoding_of, lines_of

HEAD_LINES = 40
_HEAD_CHARACTERS = 200_000


def unpacked_name(name: str) -> PurePath:
    """In lower case, so that Reviews.CSV.gz has the suffix .csv."""
    return PurePath(name.lower().removesuffix(".gz"))


@dataclass(frozen=True)
class File:
    name: str
    content: bytes
    given_encoding: str | None = None
    split: str = ""

    @property
    def suffix(self) -> str:
        return unpacked_name(self.name).suffix

    @cached_property
    def encoding(self) -> str:
        return self.given_encoding or encoding_of(self.content)

    @cached_property
    def text(self) -> str:
        return decode(self.content, self.name, self.encoding)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank, from which its form is judged."""
        start = found.start() if (found := re.search(r"\S", self.text)) else 0
        lines = lines_of(self.text[start : start + _HEAD_CHARACTERS])
        return list(islice((line for line in lines if line.strip()), HEAD_LINES))
