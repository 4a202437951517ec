"""How many threads are worth starting. Importing this does not import Numba."""

import ctypes
import os
import platform
import sys

# A batch of a few dozen trees has too little work in it for more.
_USEFUL_THREADS = 8


def default_threads() -> int:
    return min(_performance_cores() or _usable_cores(), _USEFUL_THREADS)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _performance_cores() -> int | None:
    """On Apple silicon. Each step waits for its slowest thread, so one on an efficiency core holds all the rest up."""
    if sys.platform == "darwin" and platform.machine() == "arm64":
        cores = ctypes.c_int()
        size = ctypes.c_size_t(ctypes.sizeof(cores))
        failed = ctypes.CDLL(None).sysctlbyname(
            b"hw.perflevel0.physicalcpu", ctypes.pointer(cores), ctypes.pointer(size), None, ctypes.c_size_t(0)
        )
        if not failed:
            return cores.value
    return None
