"""Chooses a backend. Importing this loads none of them, so a window can appear before they are ready."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

from .executor import Bank, Executor
from .graph import Floats
from .program import Program

DEVICES = ("auto", "cpu", "cuda")
MAX_THREADS = 256
# A batch of a few dozen trees has too little work in it for more.
_USEFUL_THREADS = 8
# The first probe compiles both backends.
PROBE_SECONDS = 180
_probe_lock = threading.Lock()


class DeviceError(RuntimeError):
    """The device that was asked for cannot do the work."""


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _USEFUL_THREADS)


class Device(NamedTuple):
    backend: str  # "cpu" or "cuda"
    note: str  # why `auto` chose the CPU, or which GPU it is


def choose_device(device: str = "auto") -> Device:
    """Where PyCUDA is installed, the first call that may want the GPU takes a few seconds to check it."""
    if device not in DEVICES:
        raise DeviceError(f"there is no device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cpu":
        return Device("cpu", "")
    with _probe_lock:
        chosen = probe()
    if device == "cuda" and chosen.backend != "cuda":
        raise DeviceError(f"cannot use CUDA: {chosen.note}")
    return chosen


@cache
def probe() -> Device:
    if find_spec("pycuda") is None:
        return Device("cpu", "PyCUDA is not installed")
    # -P keeps the working folder, and whatever Python files it holds, off the import path.
    command = [sys.executable, "-P", "-m", f"{__package__}.cuda.probe"]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=PROBE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Device("cpu", f"the GPU did not answer within {PROBE_SECONDS} seconds")
    except OSError as error:
        return Device("cpu", f"the GPU could not be checked ({error})")
    with suppress(IndexError, TypeError, ValueError):
        if result.returncode == 0:
            return Device(*json.loads(result.stdout.splitlines()[-1]))
    last_words = result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}"
    return Device("cpu", f"checking the GPU crashed ({last_words})")


def open_executor(program: Program, device: str = "auto", threads: int | None = None) -> Executor:
    if choose_device(device).backend == "cuda":
        from .cuda.executor import CudaExecutor

        return CudaExecutor(program)
    from .cpu.executor import CpuExecutor

    return CpuExecutor(program, threads or default_threads())


def open_loaded(
    program: Program, weights: Mapping[str, Floats], device: str = "auto", threads: int | None = None
) -> Executor:
    executor = open_executor(program, device, threads)
    try:
        executor.write(Bank.WEIGHTS, weights)
    except BaseException:
        executor.close()
        raise
    return executor
