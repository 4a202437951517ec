"""Getting the compiled kernels ready, and what the app may know of devices."""

__lazy_modules__ = ["sentree.kernels.probe.verdicts"]

import logging
import subprocess
import threading

from ..kernels.cpu.cache import cache_folder, compiled_marker, start_compiler
from ..kernels.devices import DEVICES, Device, choose_device, default_threads
from ..kernels.probe.verdicts import forget_verdict

__all__ = [
    "DEVICES",
    "Device",
    "cache_folder",
    "choose_device",
    "compile_aside",
    "default_threads",
    "forget_verdict",
    "kernels_compiled",
    "load_kernels",
    "prepare",
]


def kernels_compiled() -> bool:
    return compiled_marker().exists()


def load_kernels() -> None:
    """Compiles them first if need be, which takes seconds and slows every other thread."""
    from ..kernels.cpu.warm_up import warm_up

    warm_up()


def prepare(device: str) -> None:
    """Explains the one long wait there is."""
    # The size of the work is not known yet, and `auto` needs the CPU's kernels in any case, to check a GPU against.
    if choose_device(device, multiply_adds=0).backend == "cpu" and not kernels_compiled():
        logging.getLogger("sentree").warning(
            "Compiling for this processor. This happens once and takes about half a minute."
        )
        load_kernels()


def compile_aside(cancelled: threading.Event) -> None:
    """Waits while another process compiles. If it fails, `load_kernels` will meet the same fault and report it."""
    with start_compiler() as compiler:
        while compiler.returncode is None:
            try:
                compiler.wait(0.05)
            except subprocess.TimeoutExpired:
                if cancelled.is_set():
                    compiler.kill()
