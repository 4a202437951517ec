"""Keeps a long-running process from growing."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3


def return_large_arrays() -> None:
    """Left to adapt, glibc keeps freed arrays in each thread's heap and never gives them back to the system."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)
