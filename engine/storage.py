"""Sentree's own folder, and writing files so that a crash never leaves half of one."""

import glob
import os
import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from .errors import InputError

PathLike = str | os.PathLike[str]
_LONGEST_WRITE_SECONDS = 60


def home_folder() -> Path:
    """Holds the downloaded treebank, the window's settings and its interrupted runs."""
    return Path(os.environ.get("SENTREE_HOME") or user_data_path("sentree"))


def check_writable(path: PathLike) -> None:
    """Lets long work fail before it starts, not when its result is saved."""
    if Path(path).is_dir():
        raise InputError(f"{path}: this is a folder; give a file name")
    try:
        tempfile.TemporaryFile(dir=Path(path).resolve().parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot write here: {error.strerror}") from error


def sweep_partials(folder: Path, name: str | None = None) -> None:
    """Deletes what writes that were killed left behind, of one file or of any. A recent one may still be going on."""
    with suppress(OSError):
        for partial in folder.glob(f".{glob.escape(name) if name else '*'}.????????.partial"):
            if partial.stat().st_mtime < time.time() - _LONGEST_WRITE_SECONDS:
                partial.unlink()


def write_atomically(path: PathLike, content: bytes) -> None:
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        target.write_bytes(content)  # a pipe or device must be written to, not replaced
        return
    sweep_partials(target.parent, target.name)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()
