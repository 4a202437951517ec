"""Chooses a backend. Importing this loads none of them, so a window can appear before they are ready."""

import os

from .executor import Executor
from .program import Program

DEVICES = ("auto", "cpu", "cuda")
MAX_THREADS = 256
# A batch of a few dozen trees has too little work in it for more.
_USEFUL_THREADS = 8


class DeviceError(RuntimeError):
    """The device that was asked for cannot do the work."""


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _USEFUL_THREADS)


def open_executor(program: Program, device: str = "auto", threads: int | None = None) -> Executor:
    if device not in DEVICES:
        raise DeviceError(f"there is no device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cuda":
        raise DeviceError("this version of Sentree has no CUDA backend")
    from .cpu.executor import CpuExecutor

    return CpuExecutor(program, threads or default_threads())
