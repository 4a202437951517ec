"""GloVe and word2vec text files, streamed: only the vectors that are wanted are parsed and kept."""

import codecs
from collections.abc import Set
from pathlib import Path

import numpy as np

from ...kernels.graph import Floats
from ..errors import InputError, Problem
from ..progress import Progress

_LONGEST_LINE = 1_000_000
_LINES_PER_REPORT = 20_000


def read_vector_file(path: Path, wanted: Set[str], common: int, progress: Progress) -> dict[str, Floats]:
    """Vectors for the lower-case words `wanted`, and for any others among the first `common` lines.

    A word's first lower-case line wins; failing that, its first line in any case.
    """
    found: dict[str, Floats] = {}
    exact: set[str] = set()
    width = number = 0

    def refuse(cause: str) -> InputError:
        return InputError(problems=[Problem(str(path), number, cause)])

    with path.open("rb") as file:
        size = path.stat().st_size
        # Bytes split at ASCII spaces only, and some of GloVe's words hold a no-break space.
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            if not width:
                line = line.removeprefix(codecs.BOM_UTF8)
                fields = line.split()
                if b"\r" in line.rstrip():
                    raise refuse("its lines end in CR alone, as on old Macs; save it with LF or CRLF")
                if len(fields) == 2 and all(field.isdigit() for field in fields):
                    width = int(fields[1])  # word2vec's header: how many words, and how wide
                    continue
                width = max(len(fields) - 1, 0)
                if len(fields) == 1:
                    raise refuse("expected a word and its numbers, separated by spaces")
            if number % _LINES_PER_REPORT == 0:
                progress(file.tell() / size if size else 0)
            if line.isspace():
                continue
            try:
                key = line.split(None, 1)[0].decode()
                word = key.lower()
                if word in exact or (word in found and key != word) or not (word in wanted or number <= common):
                    continue
                fields = line.split()
                if len(fields) > width + 1 and not _is_number(fields[-width - 1]):
                    continue  # a key with spaces in it, which no token can match
                vector = np.array(fields[1:], np.float32)
            except ValueError:
                raise refuse("not a word followed by numbers in UTF-8; binary and zipped files are not read") from None
            if len(vector) != width or not np.isfinite(vector).all():
                raise refuse(f"expected {width} finite numbers after the word, as on the first line")
            found[word] = vector
            if key == word:
                exact.add(word)
    return found


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
