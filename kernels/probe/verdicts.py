"""Runs the probe, and keeps its verdict for the process and on disk. Importing this loads no backend."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..cache import cache_root, key_of, read_cached, remove_cached, stamps, write_cached
from ..cuda.machine import describe_machine

# The first probe compiles both backends.
PROBE_SECONDS = 180
_KERNELS = Path(__file__).resolve().parents[1]


class Verdict(NamedTuple):
    usable: bool
    note: str  # which GPU it is, or why it cannot be used
    lasting: bool = False  # whether the same machine would get the same verdict another time


_lock = threading.Lock()
_probed: Verdict | None = None  # by this process


def gpu_verdict(trust_refusal: bool) -> Verdict:
    """Probes unless the answer is known. Without `trust_refusal`, only a pass counts as known."""
    with _lock:
        if find_spec("pycuda") is None:
            return Verdict(False, "PyCUDA is not installed")
        path = _verdict_path()
        known = _probed or _stored(path)
        if known and (known.usable or trust_refusal):
            return known
        return _probe_and_keep(path)


def forget_verdict() -> None:
    global _probed
    with _lock:
        _probed = None
        remove_cached(_verdict_path())


def _verdict_path() -> Path:
    sources = [path for path in _KERNELS.rglob("*") if path.suffix in (".py", ".cu", ".cuh")]
    return cache_root() / f"{key_of(describe_machine(), stamps(sources), sys.version)}.verdict"


def _stored(path: Path) -> Verdict | None:
    content = read_cached(path)
    return Verdict(*json.loads(content)) if content else None


def _probe_and_keep(path: Path) -> Verdict:
    global _probed
    _probed = _probe()
    if _probed.lasting:
        write_cached(path, json.dumps(_probed).encode())
    return _probed


def _probe() -> Verdict:
    # -P keeps the working folder, and whatever Python files it holds, off the import path.
    command = [sys.executable, "-P", "-m", str(__package__)]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=PROBE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Verdict(False, f"the GPU did not answer within {PROBE_SECONDS} seconds")
    except OSError as error:
        return Verdict(False, f"the GPU could not be checked ({error})")
    with suppress(IndexError, TypeError, ValueError):
        if result.returncode == 0:
            return Verdict(*json.loads(result.stdout.splitlines()[-1]))
    last_words = result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}"
    return Verdict(False, f"checking the GPU crashed ({last_words})")
