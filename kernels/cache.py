"""The folder for compiled kernels, and files in it that carry their own checksum.

Machine code with one wrong byte may crash or compute nonsense, so damage has to be found before the code is loaded.
"""

import hashlib
import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_root() -> Path:
    return Path(os.environ.get("SENTREE_CACHE") or user_cache_path("sentree")) / "kernels"


def read_cached(path: Path) -> bytes | None:
    """What `write_cached` was given, or None if the file is missing, unreadable or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    content, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == checksum else None


def write_cached(path: Path, content: bytes) -> None:
    """A cache that cannot be written costs time, not results, so a failure is not reported."""
    # Another process may be reading or writing the same file, and must never see half of it.
    partial = path.with_name(f"{uuid.uuid4().hex[:16]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content + hashlib.sha256(content).digest())
        partial.replace(path)
    except OSError:
        remove_cached(partial)


def remove_cached(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Changes when one of the files appears, changes or goes."""
    found = []
    for path in sorted(paths):
        with suppress(OSError):
            status = path.stat()
            found.append((str(path), status.st_mtime_ns, status.st_size))
    return found


def key_of(*facts: object) -> str:
    """A file name that changes with any of the facts."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
