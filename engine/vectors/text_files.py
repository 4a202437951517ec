"""GloVe and word2vec text files, streamed: only the vectors that are wanted are parsed and kept."""

import codecs
import gzip
import logging
import zlib
from collections.abc import Iterator, Set
from pathlib import Path

import numpy as np

from ...kernels.graph import Floats
from ..errors import InputError, Problem
from ..progress import Progress

_LONGEST_LINE = 1_000_000
_LINES_PER_REPORT = 20_000
_NOT_VECTORS = "not a word followed by numbers in UTF-8; binary files and zips are not read"


def read_vector_file(path: Path, wanted: Set[str], common: int, progress: Progress) -> dict[str, Floats]:
    """Vectors for the lower-case words `wanted`, and for any others among the first `common` lines.

    A word's first lower-case line wins; failing that, its first line in any case.
    """
    found: dict[str, Floats] = {}
    exact: set[str] = set()
    broken: list[int] = []
    width = 0
    for number, line in _lines(path, progress):
        try:
            if not width:
                width, is_header = _width(line)
                if is_header:
                    continue
            key = _key(line, width)
            if key is None:
                broken.append(number)
                continue
            word = key.lower()
            if word in exact or (word in found and key != word) or not (word in wanted or number <= common):
                continue
            fields = line.split()
            if len(fields) > width + 1 and not _is_number(fields[-width - 1]):
                continue  # a key with spaces in it, which no token can match
            found[word] = _vector(fields[1:], width)
        except InputError as error:
            raise InputError(problems=[Problem(str(path), number, str(error))]) from None
        if key == word:
            exact.add(word)
    if broken:
        told = "%s: passed over %d of its lines, from line %d, whose words are blank or not UTF-8."
        logging.getLogger("sentree").warning(told, path, len(broken), broken[0])
    return found


def _lines(path: Path, progress: Progress) -> Iterator[tuple[int, bytes]]:
    """Those that are not blank. Bytes split at ASCII spaces only, and some of GloVe's words hold a no-break space."""
    size = path.stat().st_size
    with path.open("rb") as stored:
        file = gzip.GzipFile(fileobj=stored) if path.suffix.lower() == ".gz" else stored
        try:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
                if number % _LINES_PER_REPORT == 0:
                    progress(stored.tell() / size if size else 0)
                if number == 1:
                    line = line.removeprefix(codecs.BOM_UTF8)
                if line and not line.isspace():
                    yield number, line
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"{path}: cannot be read as gzip: {error}") from error


def _width(first_line: bytes) -> tuple[int, bool]:
    """How many numbers a word has, and whether this line is word2vec's header, which counts words and numbers."""
    fields = first_line.split()
    if b"\0" in first_line:
        raise InputError(_NOT_VECTORS)
    if b"\r" in first_line.rstrip():
        raise InputError("its lines end in CR alone, as on old Macs; save it with LF or CRLF")
    if len(fields) == 1:
        raise InputError("expected a word and its numbers, separated by spaces")
    if len(fields) == 2 and all(field.isdigit() for field in fields):
        return int(fields[1][:9]), True
    return len(fields) - 1, False


def _key(line: bytes, width: int) -> str | None:
    """None if only the word is broken: word2vec cuts a long one in the middle of a letter, and keeps blank ones."""
    if line[:1].isspace() and len(line.split()) == width:
        return None
    try:
        return line.split(None, 1)[0].decode()
    except UnicodeError:
        _vector(line.split()[-width:], width)  # in a binary file the numbers are broken too
        return None


def _vector(fields: list[bytes], width: int) -> Floats:
    try:
        vector = np.array(fields, np.float32)
    except ValueError:
        raise InputError(_NOT_VECTORS) from None
    if len(vector) != width or not np.isfinite(vector).all():
        raise InputError(f"expected {width} finite numbers after the word, as on the first line")
    return vector


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
