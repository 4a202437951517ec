"""Sentree's own folder, and writing files so that a crash never leaves half of one."""

import os
import secrets
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from .errors import InputError

PathLike = str | os.PathLike[str]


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


def write_atomically(path: PathLike, content: bytes) -> None:
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        target.write_bytes(content)  # a pipe or device must be written to, not replaced
        return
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
        if partial.exists():
            partial.unlink()
