"""Finds the texts in a file, a folder, a zip, a named treebank or standard input."""

import re
import sys
import zipfile
import zlib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path, PurePath

from ..data.bracketed import Part
from ..data.download import treebank_path
from ..data.splits import SPLITS
from ..decoding import Decoder, check_size, read_text
from ..errors import InputError
from ..storage import PathLike
from .exercises import EXERCISES

NAMED_TREEBANKS = ("sample", "sst")
STANDARD_INPUT = "-"
ORIGINAL_FILES = ("sostr.txt", "stree.txt", "dictionary.txt", "sentiment_labels.txt", "datasetsplit.txt")
SPLIT_WORDS = {name: name for name in SPLITS} | {"training": "train", "testing": "test"}
SPLIT_WORDS |= dict.fromkeys(("val", "valid", "validation", "development", "testa"), "dev") | {"testb": "test"}

# Where a folder has a split in several kinds of file, the first kind is read.
_SUFFIXES = (
    ("", ".txt", ".trees", ".tree", ".ptb", ".mrg"),
    (".csv", ".tsv", ".jsonl", ".ndjson", ".conll", ".conllu", ".out"),
)
_ADVICE = dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet"), "save it as CSV")
_ADVICE |= dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pdf"), "save it as plain text")
_ADVICE |= dict.fromkeys((".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".tar"), "unpack it, or make a zip of it")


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


def check_kind(data: PathLike) -> None:
    if advice := _ADVICE.get(Path(data).suffix.lower()):
        raise InputError(f"{data}: {Path(data).suffix} files are not read; {advice}")


def read_parts(data: PathLike, encoding: str) -> list[Part]:
    """The one text of a file; or a text for each split; or the files of the treebank's original layout, in order."""
    if data == STANDARD_INPUT:
        return [Part(source_name(data), Decoder(sys.stdin.buffer, source_name(data), encoding).rest())]
    path = locate(data)
    try:
        if path.is_dir():
            return _read_folder(path, encoding)
        if is_collection(path):
            return _read_zip(path, encoding)
    except OSError as error:
        raise InputError(f"{error.filename or data}: {error.strerror}") from error
    check_kind(data)
    return [Part(str(data), read_text(data, encoding))]


def _choose(names: Iterable[str], source: str, lone_file: bool) -> dict[str, str]:
    """The files to read, each with its split."""
    paths = {name: PurePath(name.lower()) for name in sorted(names)}
    paths = {name: path for name, path in paths.items() if not re.search(r"(^|/)(\.|__macosx)", path.as_posix())}
    for suffixes in _SUFFIXES:
        if splits := _choose_splits({name: path for name, path in paths.items() if path.suffix in suffixes}, source):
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


def _choose_splits(paths: dict[str, PurePath], source: str) -> dict[str, str]:
    """The file for each split: one called train.txt, or failing that one like sst_train.txt."""
    found: dict[tuple[str, bool], list[str]] = {}
    for name, path in paths.items():
        for split in {SPLIT_WORDS[word] for word in re.findall("[a-z]+", path.stem) if word in SPLIT_WORDS}:
            found.setdefault((split, path.stem in SPLIT_WORDS), []).append(name)
    chosen = {split: found.get((split, True)) or found.get((split, False), []) for split in SPLITS}
    for split, candidates in chosen.items():
        if len(candidates) > 1:
            raise InputError(f"{source}: several files could be the {split} split: {', '.join(candidates)}")
    splits = {candidates[0]: split for split, candidates in chosen.items() if candidates}
    if len(splits) < sum(map(bool, chosen.values())):
        raise InputError(f"{source}: one file is named for two splits; call them train.txt, dev.txt and test.txt")
    return splits


def files_of(data: PathLike) -> list[Path]:
    """The files that reading `data` would open, if it can be read."""
    try:
        path = locate(data)
        return [path / name for name in _choose_in_folder(path)] if path.is_dir() else [path]
    except (InputError, OSError):
        return []


def _choose_in_folder(folder: Path) -> dict[str, str]:
    # Unzipping either of the Stanford treebank's zips puts its files one folder down.
    found = (*folder.glob("*"), *folder.glob("trees/*"), *folder.glob("stanfordSentimentTreebank/*"))
    return _choose([str(path.relative_to(folder)) for path in found if path.is_file()], str(folder), lone_file=False)


def _read_folder(folder: Path, encoding: str) -> list[Part]:
    chosen = _choose_in_folder(folder)
    return [Part(str(folder / name), read_text(folder / name, encoding), split) for name, split in chosen.items()]


def _read_zip(path: Path, encoding: str) -> list[Part]:
    parts = []
    try:
        with zipfile.ZipFile(path) as archive:
            chosen = _choose([one.filename for one in archive.infolist() if not one.is_dir()], str(path), True)
            # A member cannot outgrow the size that it declares: zipfile stops there.
            check_size(sum(archive.getinfo(name).file_size for name in chosen), f"{path}, unzipped")
            for name, split in chosen.items():
                with archive.open(name) as file:
                    parts.append(Part(f"{path}/{name}", Decoder(file, f"{path}/{name}", encoding).rest(), split))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be read as a zip: {error}") from error
    return parts
