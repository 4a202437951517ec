"""Finds the files in a path, a folder, a zip, a named treebank or standard input, and unpacks them."""

import gzip
import logging
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path, PurePath
from typing import IO, cast

from ..data.download import treebank_path
from ..data.splits import SPLITS
from ..decoding import check_size, read_bytes
from ..errors import InputError
from ..storage import PathLike
from .exercises import EXERCISES
from .files import File, unpacked_name
from .forms import FORMS

NAMED_TREEBANKS = ("sample", "sst")
STANDARD_INPUT = "-"
ORIGINAL_FILES = ("sostr.txt", "stree.txt", "dictionary.txt", "sentiment_labels.txt", "datasetsplit.txt")
SPLIT_WORDS = {name: name for name in SPLITS} | {"training": "train", "testing": "test"}
SPLIT_WORDS |= dict.fromkeys(("val", "valid", "validation", "development", "testa"), "dev") | {"testb": "test"}

_PLAIN_SUFFIXES = ("", ".txt", ".trees", ".tree", ".ptb", ".mrg")
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".out")
_ADVICE = dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save it as xlsx or CSV")
_ADVICE |= dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pdf"), "save it as plain text")
_ADVICE |= dict.fromkeys((".tgz", ".bz2", ".xz", ".7z", ".rar", ".tar"), "unpack it, or make a zip of it")


def locate(data: PathLike) -> Path:
    """The names always mean the same thing; a folder that shares one is reached as ./sst."""
    if data == "sample":
        return Path(str(files("sentree.data") / "sample"))
    if data == "sst":
        if not treebank_path().exists():
            raise InputError("sst: the treebank is not here yet; run `sentree download`, or give a path such as ./sst")
        return treebank_path()
    if data in EXERCISES:
        raise InputError(f"{data} is an exercise for the encoder-decoder; for a file of that name, give ./{data}")
    return Path(data)


def source_name(data: PathLike) -> str:
    return "standard input" if data == STANDARD_INPUT else str(data)


def lasting_name(source: str) -> str:
    """Names the same data from any working folder."""
    return source if source in (*NAMED_TREEBANKS, *EXERCISES) else str(Path(source).absolute())


def is_collection(data: PathLike) -> bool:
    return locate(data).is_dir() or locate(data).suffix.lower() == ".zip"


def data_suffixes() -> list[str]:
    """Of the files that are read, as for a file dialog."""
    own = [suffix for form in FORMS.values() for suffix in form.suffixes]
    return [*filter(None, _PLAIN_SUFFIXES), *own, ".out", ".gz", ".zip"]


def check_kind(data: PathLike) -> None:
    name = unpacked_name(str(data))
    if advice := _ADVICE.get(name.suffix):
        raise InputError(f"{data}: {name.suffix} files are not read; {advice}")
    if name.name in ORIGINAL_FILES[:2]:
        raise InputError(f"{data}: this is one piece of the treebank's original layout; open the folder that holds it")


@contextmanager
def opened(data: PathLike) -> Iterator[IO[bytes]]:
    """One file, or standard input, unpacked as it is read."""
    if data == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    check_kind(data)
    with _opened(locate(data), str(data)) as stream:
        yield stream


def read_files(data: PathLike, encoding: str | None) -> list[File]:
    """The one file; or a file for each split; or the files of the treebank's original layout, in order."""
    if data == STANDARD_INPUT or not is_collection(data):
        with opened(data) as stream:
            return [File(source_name(data), read_rest(stream, data), encoding)]
    path = locate(data)
    if not path.is_dir():
        return _read_zip(path, encoding)
    found = []
    for name, split in _choose_in_folder(path).items():
        with _opened(path / name, str(path / name)) as stream:
            found.append(File(str(path / name), read_rest(stream, path / name), encoding, split))
    return found


def read_rest(stream: IO[bytes], data: PathLike, start: bytes = b"") -> bytes:
    """A file that is plainly too large is refused unread."""
    if data != STANDARD_INPUT:
        check_size(Path(data).stat().st_size, str(data))
    return read_bytes(stream, source_name(data), start)


def files_of(data: PathLike) -> list[Path]:
    """The files that reading `data` would open, if it can be read."""
    try:
        path = locate(data)
        return [path / name for name in _choose_in_folder(path, tell=False)] if path.is_dir() else [path]
    except (InputError, OSError):
        return []


@contextmanager
def _opened(path: Path, name: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from error
        yield stack.enter_context(_unpacked(stream, name))


@contextmanager
def _unpacked(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    if not name.lower().endswith(".gz"):
        yield stream
        return
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as unpacking:
            yield cast(IO[bytes], unpacking)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name}: cannot be read as gzip: {error}") from error


def _read_zip(path: Path, encoding: str | None) -> list[File]:
    found: list[File] = []
    unzipped = f"{path}, unzipped"
    try:
        with zipfile.ZipFile(path) as archive:
            names = [member.filename for member in archive.infolist() if not member.is_dir()]
            chosen = _choose(names, str(path), lone_file=True)
            # A member cannot outgrow the size that it declares: zipfile stops there.
            check_size(sum(archive.getinfo(name).file_size for name in chosen), unzipped)
            for name, split in chosen.items():
                with archive.open(name) as member, _unpacked(member, f"{path}/{name}") as stream:
                    found.append(File(f"{path}/{name}", read_bytes(stream, unzipped), encoding, split))
                check_size(sum(len(file.content) for file in found), unzipped)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as a zip: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    return found


def _choose_in_folder(folder: Path, tell: bool = True) -> dict[str, str]:
    # Unzipping either of the Stanford treebank's zips puts its files one folder down.
    found = (*folder.glob("*"), *folder.glob("trees/*"), *folder.glob("stanfordSentimentTreebank/*"))
    names = [str(path.relative_to(folder)) for path in found if path.is_file()]
    return _choose(names, str(folder), lone_file=False, tell=tell)


def _choose(names: Iterable[str], source: str, lone_file: bool, tell: bool = True) -> dict[str, str]:
    """The files to read, each with its split."""
    paths = {name: unpacked_name(name) for name in sorted(names)}
    paths = {name: path for name, path in paths.items() if not re.search(r"(^|/)(\.|~\$|__macosx)", path.as_posix())}
    for suffixes in _kinds_of_file():
        of_kind = {name: path for name, path in paths.items() if path.suffix in suffixes}
        if splits := _choose_splits(of_kind, source):
            rivals = [name for name, path in of_kind.items() if name not in splits and _splits_named(path)]
            if rivals and tell:
                logging.getLogger("sentree").warning(
                    "%s: read %s, and not %s.", source, ", ".join(splits), ", ".join(rivals)
                )
            return splits
    by_name = {path.name: name for name, path in paths.items()}
    if ORIGINAL_FILES[0] in by_name:
        if missing := [name for name in ORIGINAL_FILES[:-1] if name not in by_name]:
            raise InputError(f"{source}: this is the treebank's original layout, but it lacks {', '.join(missing)}")
        return {by_name[name]: "" for name in ORIGINAL_FILES if name in by_name}
    if lone_file and len(paths) == 1:
        check_kind(next(iter(paths)))
        return dict.fromkeys(paths, "")
    raise InputError(f"{source}: found no train.txt, dev.txt or test.txt in it, nor tables with those names")


def _kinds_of_file() -> list[tuple[str, ...]]:
    """Where a folder has its splits in several kinds of file, the first kind is read."""
    # Universal Dependencies puts the bare text beside each annotated file, and CoNLL-2003 has eng.train.
    annotated = FORMS["conll"].suffixes
    named_for_splits = tuple(f".{word}" for word in SPLIT_WORDS)
    return [annotated, _PLAIN_SUFFIXES, _TABLE_SUFFIXES, named_for_splits, tuple(data_suffixes())]


def _splits_named(path: PurePath) -> set[str]:
    return {SPLIT_WORDS[word] for word in re.findall("[a-z]+", path.name) if word in SPLIT_WORDS}


def _pattern(path: PurePath) -> str:
    """The same for train-binary.txt and dev-binary.txt."""
    return re.sub("[a-z]+", lambda word: "*" if word[0] in SPLIT_WORDS else word[0], path.as_posix())


def _choose_splits(paths: Mapping[str, PurePath], source: str) -> dict[str, str]:
    """For each split: the file called train.txt; else the one named like the other splits; else the only one."""
    candidates = {split: [name for name, path in paths.items() if split in _splits_named(path)] for split in SPLITS}
    chosen: dict[str, str] = {}
    for split, names in candidates.items():
        others = {_pattern(paths[name]) for other in SPLITS if other != split for name in candidates[other]}
        plain = [name for name in names if paths[name].stem in SPLIT_WORDS]
        alike = [name for name in names if _pattern(paths[name]) in others]
        best = plain or alike or names
        if len(best) > 1:
            advice = "open one of them, or move the others out"
            raise InputError(f"{source}: several files could be the {split} split: {', '.join(best)}; {advice}")
        if best and best[0] in chosen:
            raise InputError(f"{source}: one file is named for two splits; call them train.txt, dev.txt and test.txt")
        chosen |= dict.fromkeys(best, split)
    return chosen
