"""Where compiled kernels are kept, and compiling them ahead of use. Importing this does not import Numba."""

import platform
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..cache import cache_root, key_of, stamps


@cache
def cache_folder() -> Path:
    """Numba notices edits to a cached function's own file only, so the folder's name covers all the sources."""
    here = Path(__file__).resolve().parent
    sources = [*here.glob("*.py"), *(here.parent / f"{name}.py" for name in ("executor", "layout", "ops"))]
    return cache_root() / key_of(stamps(sources), version("numba"), sys.version, platform.machine())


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
