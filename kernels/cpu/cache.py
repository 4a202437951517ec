"""Where compiled kernels are kept, and compiling them ahead of use. Importing this does not import Numba."""

import hashlib
import os
import platform
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_folder() -> Path:
    """Numba notices edits to a cached function's own file only, so the folder's name covers all the sources."""
    here = Path(__file__).resolve().parent
    sources = sorted([*here.glob("*.py"), *(here.parent / f"{name}.py" for name in ("executor", "layout", "program"))])
    stamps = [(str(path), path.stat().st_mtime_ns, path.stat().st_size) for path in sources]
    key = hashlib.sha256(repr((stamps, version("numba"), sys.version, platform.machine())).encode()).hexdigest()
    return Path(os.environ.get("SENTREE_CACHE") or user_cache_path("sentree")) / "kernels" / key[:16]


def compiled_marker() -> Path:
    return cache_folder() / "compiled"


def start_compiler() -> "subprocess.Popen[bytes]":
    """Fills the cache from another process, since compiling holds the GIL for seconds."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.warm_up"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
