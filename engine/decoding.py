"""Reads users' text within a size limit, and names the line where it is not text."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .errors import InputError, Problem
from .storage import PathLike

MAX_BYTES = 200_000_000  # of one file, or of all that is read from a zip
_CHARACTERS_AT_ONCE = 2**20
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_BYTES // 10**6} MB")


class Decoder:
    """Every line end becomes a plain newline."""

    def __init__(self, file: IO[bytes], source: str, encoding: str) -> None:
        self._source = source
        self._encoding = encoding
        self._lines = 0
        try:
            # Bytes that do not decode become lone surrogates, which tells on which line they are.
            self._text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
        except LookupError as error:
            raise InputError(f"{source}: there is no encoding called {encoding!r}") from error

    def lines(self) -> Iterator[str]:
        """As many as there are, so long as no single one is past the limit."""
        while line := self._take(whole_line=True):
            check_size(len(line), self._source)
            yield line.replace("\ufeff", "")

    def rest(self) -> str:
        pieces = []
        size = 0
        while piece := self._take(whole_line=False):
            check_size(size := size + len(piece), self._source)
            pieces.append(piece.replace("\ufeff", ""))
        return "".join(pieces)

    def _take(self, whole_line: bool) -> str:
        try:
            text = self._text.readline(MAX_BYTES + 1) if whole_line else self._text.read(_CHARACTERS_AT_ONCE)
        except UnicodeError as error:
            raise self._not_text(0) from error
        if found := _NOT_TEXT.search(text):
            raise self._not_text(text.count("\n", 0, found.start()))
        self._lines += text.count("\n")
        return text

    def _not_text(self, lines_on: int) -> InputError:
        cause = f"not {self._encoding} text; save it as UTF-8, or name its encoding, as in --encoding cp1252"
        return InputError(problems=[Problem(self._source, self._lines + lines_on + 1, cause)])


def read_text(path: PathLike, encoding: str = "utf-8") -> str:
    try:
        check_size(Path(path).stat().st_size, str(path))
        with Path(path).open("rb") as file:
            return Decoder(file, str(path), encoding).rest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def lines_of(text: str) -> Iterator[str]:
    """One at a time and with their ends, since a list of very many short lines is far larger than their text."""
    return (found.group() for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
