"""Sentree's own folder, and writing files so that a crash never leaves half of one."""

import errno
import glob
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_path

PathLike = str | os.PathLike[str]
_LONGEST_WRITE_SECONDS = 60
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def home_folder() -> Path:
    """Holds the downloaded treebank, the window's settings and its interrupted runs."""
    return Path(os.environ.get("SENTREE_HOME") or user_data_path("sentree"))


def sweep_partials(folder: Path, name: str | None = None) -> None:
    """Deletes what writes that were killed left behind, of one file or of any. A recent one may still be going on."""
    with suppress(OSError):
        for partial in folder.glob(f".{glob.escape(name) if name else '*'}.????????.partial"):
            if partial.stat().st_mtime < time.time() - _LONGEST_WRITE_SECONDS:
                partial.unlink()


def is_read_only(path: Path) -> bool:
    """By its own bits too, which the superuser's access would pass over."""
    return path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & _WRITE_BITS)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `path` only once all of it is written."""
    if Path(path).exists() and not Path(path).is_file():
        with Path(path).open("wb") as file:  # a pipe or device must be written to, not replaced
            yield file
        return
    target = Path(path).resolve()
    if is_read_only(target):
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))
    sweep_partials(target.parent, target.name)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                # Windows could not delete a read-only one after a failure.
                partial.chmod(target.stat().st_mode | stat.S_IWUSR)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_atomically(path: PathLike, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
