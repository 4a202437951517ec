"""Chooses a backend. Importing this loads none of them, so a window can appear before they are ready."""

import os
from typing import NamedTuple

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


class Device(NamedTuple):
    backend: str  # "cpu" or "cuda"
    note: str  # why `auto` chose the CPU, or which GPU it is


def choose_device(device: str = "auto") -> Device:
    if device not in DEVICES:
        raise DeviceError(f"there is no device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cuda":
        raise DeviceError("this version of Sentree has no CUDA backend")
    return Device("cpu", "")


def open_executor(program: Program, device: str = "auto", threads: int | None = None) -> Executor:
    choose_device(device)
    from .cpu.executor import CpuExecutor

    return CpuExecutor(program, threads or default_threads())
