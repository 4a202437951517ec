"""Reads users' text within a size limit, and names the line where it is not text."""

__lazy_modules__ = ["charset_normalizer"]

import io
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import charset_normalizer

from .errors import InputError, Message, Option, Problem
from .storage import PathLike

MAX_BYTES = 200_000_000  # of one file once it is unpacked, or of all that is read from a zip
UTF_8 = "utf-8"
CP1252 = "cp1252"
_ENCODINGS = {"utf_8": UTF_8, "utf_16": "utf-16", CP1252: CP1252}  # by the library's names, the likeliest first
_MOST_CHAOS = 0.5  # the library's measure of gibberish, such as Russian or Greek read as cp1252
_BYTES_AT_ONCE = 2**20
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_HAS_NUL = Message(
    "not text, for it has a NUL byte; remove that, or if this is UTF-16 with no mark at its start, give ",
    Option("encoding", "utf-16-le"),
)


def check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_BYTES // 10**6} MB")


def read_bytes(file: IO[bytes], source: str, start: bytes = b"") -> bytes:
    """All that is left of a stream, after the `start` that was already taken from it."""
    content = io.BytesIO()
    content.write(start)
    while piece := file.read(_BYTES_AT_ONCE):
        check_size(content.tell() + len(piece), source)
        content.write(piece)
    return content.getvalue()


def encoding_of(content: bytes) -> str:
    """UTF-8 if none fits, since reading it as that names the line at fault."""
    # Left to rank them, the library calls valid UTF-8 such as "€3,50" cp1252. With no threshold it lists all that fit.
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=list(_ENCODINGS), threshold=math.inf, preemptive_behaviour=False
    )
    chaos = {name: match.chaos for match in matches for name in match.could_be_from_charset}
    fitting = (name for name in _ENCODINGS if name in chaos and (name != CP1252 or chaos[name] < _MOST_CHAOS))
    return _ENCODINGS[next(fitting, "utf_8")]


def decode(content: bytes, source: str, encoding: str) -> str:
    """Every line end becomes a plain newline."""
    return _take(_as_text(io.BytesIO(content), source, encoding), source, whole=True)


def decode_lines(file: IO[bytes], source: str, encoding: str) -> Iterator[str]:
    """As many as there are, so long as no single one is past the limit."""
    text = _as_text(file, source, encoding)
    number = 1
    while line := _take(text, source, whole=False, first_line=number):
        check_size(len(line), source)
        yield line
        number += 1


def read_text(path: PathLike) -> str:
    """For Sentree's own files, which are UTF-8."""
    try:
        check_size(Path(path).stat().st_size, str(path))
        with Path(path).open("rb") as file:
            return decode(read_bytes(file, str(path)), str(path), UTF_8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def lines_of(text: str) -> Iterator[str]:
    """One at a time and with their ends, since a list of very many short lines is far larger than their text."""
    return (found.group() for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))


def _as_text(file: IO[bytes], source: str, encoding: str) -> io.TextIOWrapper:
    try:
        # Bytes that do not decode become lone surrogates, which tells on which line they are.
        return io.TextIOWrapper(file, encoding, errors="surrogateescape")
    except LookupError as error:
        raise InputError(f"{source}: there is no encoding called {encoding!r}") from error


def _take(file: io.TextIOWrapper, source: str, whole: bool, first_line: int = 1) -> str:
    def not_text(line: int) -> InputError:
        cause = Message(f"not {file.encoding} text; save it as UTF-8, or name its encoding with ", Option("encoding"))
        return InputError(problems=[Problem(source, line, cause)])

    try:
        text = file.read() if whole else file.readline(MAX_BYTES + 1)
    except UnicodeError as error:
        raise not_text(first_line) from error
    if found := _NOT_TEXT.search(text):
        line = first_line + text.count("\n", 0, found.start())
        raise InputError(problems=[Problem(source, line, _HAS_NUL)]) if found[0] == "\0" else not_text(line)
    return text.replace("\ufeff", "")
