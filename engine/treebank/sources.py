"""Finds the trees in a file, a folder, a zip or a named treebank."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path, PurePath
from typing import IO

import numpy as np

from ..errors import InputError, Problem
from ..storage import PathLike, write_atomically
from .brackets import MAX_CLASSES, BracketReader, format_tree, unescape
from .download import treebank_path
from .scales import infer_classes
from .trees import SPLITS, Tree, Treebank

MAX_BYTES = 200_000_000  # of one text, after unzipping
NAMED_TREEBANKS = ("sample", "sst")

_SPLIT_WORDS = {name: name for name in SPLITS} | {
    "training": "train",
    "val": "dev",
    "valid": "dev",
    "validation": "dev",
}
_TEXT_SUFFIXES = ("", ".txt", ".trees", ".tree", ".ptb", ".mrg")

_NOT_TEXT = re.compile("[\0\udc80-\udcff]")

_Part = tuple[str, str, str]  # split, source, text


def read_treebank(
    data: PathLike, split: str | None = None, *, classes: int | None = None, encoding: str = "utf-8"
) -> Treebank:
    """Reads a file of bracketed trees, a folder or zip of train, dev and test files, `sample` or `sst`.

    With `split`, returns only that part. Raises `InputError`, listing every bad line.
    """
    path = locate(data)
    try:
        if path.is_dir():
            parts = _read_folder(path, encoding)
        elif is_collection(path):
            parts = _read_zip(path, encoding)
        else:
            with path.open("rb") as file:
                parts = [("", str(data), read_text(file, str(data), encoding))]
    except OSError as error:
        raise InputError(f"{error.filename or data}: {error.strerror}") from error
    treebank = _parse(parts, str(data), classes)
    return treebank.split(split) if split else treebank


def parse_trees(text: str, *, classes: int | None = None, source: str = "the text") -> Treebank:
    return _parse([("", source, text)], source, classes)


def write_treebank(trees: Iterable[Tree], path: PathLike) -> None:
    write_atomically(path, "".join(f"{format_tree(tree)}\n" for tree in trees).encode())


def locate(data: PathLike) -> Path:
    """The names always mean the same thing; a folder that shares one is reached as ./sst."""
    if data == "sample":
        return Path(str(files("sentree.data") / "sample"))
    if data == "sst":
        if not treebank_path().exists():
            raise InputError("sst: the treebank is not here yet; run `sentree download`, or give a path such as ./sst")
        return treebank_path()
    return Path(data)


def is_collection(data: PathLike) -> bool:
    return locate(data).is_dir() or locate(data).suffix.lower() == ".zip"


def read_text(file: IO[bytes], source: str, encoding: str) -> str:
    return join_lines(read_lines(file, source, encoding), source)


def join_lines(lines: Iterable[str], source: str) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        if text.tell() > MAX_BYTES:
            raise _too_large(source)
    return text.getvalue()


def read_lines(file: IO[bytes], source: str, encoding: str) -> Iterator[str]:
    try:
        # Bytes that do not decode become lone surrogates, which tells on which line they are.
        decoded = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    except LookupError as error:
        raise InputError(f"{source}: there is no encoding called {encoding!r}") from error
    cause = f"not {encoding} text; save it as UTF-8, or name its encoding, as in --encoding cp1252"
    number = 0
    try:
        for number, line in enumerate(iter(lambda: decoded.readline(MAX_BYTES + 1), ""), 1):
            if len(line) > MAX_BYTES:
                raise _too_large(source)
            if _NOT_TEXT.search(line):
                raise InputError(problems=[Problem(source, number, cause)])
            yield line.replace("\ufeff", "")
    except UnicodeError as error:
        raise InputError(problems=[Problem(source, number + 1, cause)]) from error


def _too_large(source: str) -> InputError:
    return InputError(f"{source}: larger than the limit of {MAX_BYTES // 10**6} MB")


def _choose_splits(names: Iterable[str], source: str) -> dict[str, str]:
    """The file for each split: one called train.txt, or failing that one like sst_train.txt."""
    found: dict[tuple[str, bool], list[str]] = {}
    for name in sorted(names):
        path = PurePath(name.lower())
        if path.suffix in _TEXT_SUFFIXES and not any(part.startswith((".", "__macosx")) for part in path.parts):
            for split in {_SPLIT_WORDS[word] for word in re.findall("[a-z]+", path.stem) if word in _SPLIT_WORDS}:
                found.setdefault((split, path.stem in _SPLIT_WORDS), []).append(name)
    chosen = {split: found.get((split, True)) or found.get((split, False), []) for split in SPLITS}
    for split, candidates in chosen.items():
        if len(candidates) > 1:
            raise InputError(f"{source}: several files could be the {split} split: {', '.join(candidates)}")
    splits = {split: candidates[0] for split, candidates in chosen.items() if candidates}
    if len(set(splits.values())) < len(splits):
        raise InputError(f"{source}: one file is named for two splits; call them train.txt, dev.txt and test.txt")
    if not splits:
        raise InputError(f"{source}: found no train.txt, dev.txt or test.txt in it")
    return splits


def _read_folder(folder: Path, encoding: str) -> list[_Part]:
    # Unzipping the Stanford treebank puts its files one folder down, in trees/.
    names = [str(path.relative_to(folder)) for path in (*folder.glob("*"), *folder.glob("trees/*")) if path.is_file()]
    parts = []
    for split, name in _choose_splits(names, str(folder)).items():
        with (folder / name).open("rb") as file:
            parts.append((split, str(folder / name), read_text(file, str(folder / name), encoding)))
    return parts


def _read_zip(path: Path, encoding: str) -> list[_Part]:
    parts = []
    try:
        with zipfile.ZipFile(path) as archive:
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
            for split, name in _choose_splits(names, str(path)).items():
                with archive.open(name) as file:
                    parts.append((split, f"{path}/{name}", read_text(file, f"{path}/{name}", encoding)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as a zip: {error}") from error
    return parts


def _parse(parts: list[_Part], source: str, classes: int | None) -> Treebank:
    if classes is not None and not 2 <= classes <= MAX_CLASSES:
        raise InputError(f"classes must be from 2 to {MAX_CLASSES}, not {classes}")
    reader, ranges = BracketReader(), []
    for _, name, text in parts:
        first, problems = len(reader), len(reader.problems)
        reader.read(text, name)
        if (len(reader), len(reader.problems)) == (first, problems):
            reader.problems.append(Problem(name, 1, "empty: there are no trees in it"))
        ranges.append(range(first, len(reader)))
    (starts, lines), (left, heights, labels, words) = reader.tree_columns(), reader.node_columns()
    classes = classes or infer_classes(labels)
    faulty = np.flatnonzero(labels >= classes)
    for tree, node in dict(zip(np.searchsorted(starts, faulty, "right") - 1, faulty, strict=True)).items():
        name = next(part[1] for part, trees in zip(parts, ranges, strict=True) if int(tree) in trees)
        cause = f"the label {labels[node]} is out of range 0 to {classes - 1}; for another scale, give --classes"
        reader.problems.append(Problem(name, int(lines[tree]), cause))
    if reader.problems:
        raise InputError(problems=sorted(reader.problems))
    splits = {part[0]: trees for part, trees in zip(parts, ranges, strict=True) if part[0]}
    return Treebank(starts, left, heights, labels, words, tuple(map(unescape, reader.lexicon)), classes, source, splits)
