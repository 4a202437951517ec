"""Writing where a user says. An output never replaces an input, or a file of another kind."""

import codecs
import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import TextIO

from .errors import InputError
from .storage import PathLike, is_read_only, replacing, write_atomically

_HEAD_BYTES = 1000
_NOT_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


class FileKind(Enum):
    MODEL = "a model"
    CHECKPOINT = "a checkpoint"
    PARSER = "a parser"
    VARIANTS = "variants"
    PNG = "a PNG picture"
    PDF = "a PDF document"
    SVG = "an SVG picture"
    GRAPHML = "GraphML"
    TREES = "trees"
    JSON_LINES = "JSON Lines"
    TABLE = "a table"
    WORKBOOK = "a workbook"
    TEXT = "text"
    OTHER = "something else"


# How each kind begins. A file that is cut short still counts as its kind, and so can be written again.
_BEGINNINGS = {
    FileKind.MODEL: rb'.{8}\{"__metadata__".{0,30}format\\": \\"model',
    FileKind.CHECKPOINT: rb'.{8}\{"__metadata__".{0,30}format\\": \\"checkpoint',
    FileKind.PARSER: rb'.{8}\{"__metadata__".{0,30}format\\": \\"parser',
    FileKind.VARIANTS: rb'\{\s*"format": ?"variants"',
    FileKind.PNG: rb"\x89PNG",
    FileKind.PDF: rb"%PDF",
    FileKind.SVG: rb"(?=<).*<svg",
    FileKind.GRAPHML: rb"(?=<).*<graphml",
    FileKind.TREES: rb"\s*\(-?\d+\*? (\(|[^\s()]+\)\s*(\(|$))",
    FileKind.JSON_LINES: rb'\s*\{\s*"',
    FileKind.OTHER: rb".*\x00",
}


def kind_of(path: Path) -> FileKind:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # A workbook begins as any zip does.
    if head.startswith(b"PK") and path.suffix.lower() == ".xlsx":
        return FileKind.WORKBOOK
    for kind, beginning in _BEGINNINGS.items():
        if re.match(beginning, head.removeprefix(codecs.BOM_UTF8), re.DOTALL):
            return kind
    # Whatever their names, the tables that Sentree writes start with the mark and a header.
    is_table = path.suffix.lower() in (".csv", ".tsv") or re.match(codecs.BOM_UTF8 + rb"[^\n]*,\w", head)
    return FileKind.TABLE if is_table else FileKind.TEXT


def check_not_an_input(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Under any name: through a link, or in another case where the disk ignores case."""
    if Path(path).is_file() and any(Path(one).is_file() and Path(path).samefile(one) for one in inputs):
        raise InputError(f"{path}: this is an input, and would be lost; write to another name")


def check_replaceable(path: PathLike, kind: FileKind) -> None:
    target = Path(path)
    if target.is_file() and target.stat().st_size and (found := kind_of(target)) is not kind:
        raise InputError(
            f"{path}: this holds {found.value}, and is not replaced with {kind.value}; "
            "write to another name, or delete it first"
        )


def check_output(path: PathLike, kind: FileKind, inputs: Iterable[PathLike] = ()) -> None:
    """Lets long work fail before it starts, not when its result is saved."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path}: this is a folder; give a file name")
    check_not_an_input(path, inputs)
    check_replaceable(path, kind)
    if is_read_only(target):
        raise InputError(f"{path}: cannot write here: the file is read-only")
    try:
        if target.is_file() or not target.exists():
            tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot write here: {error.strerror}") from error


def write_output(path: PathLike, kind: FileKind, content: bytes) -> None:
    check_replaceable(path, kind)
    write_atomically(path, content)


@contextmanager
def text_output(path: PathLike, kind: FileKind) -> Iterator[TextIO]:
    """For text of any length, which appears whole or not at all."""
    check_replaceable(path, kind)
    # Without the mark at the start, Excel reads UTF-8 as the system's old code page.
    encoding = "utf-8-sig" if kind is FileKind.TABLE else "utf-8"
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        try:
            yield text
        finally:
            text.detach()


def xml_text(text: str) -> str:
    """XML has no way to hold most control characters, even escaped."""
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
