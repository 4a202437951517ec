"""Chooses a backend. Importing this loads none of them, so a window can appear before they are ready."""

__lazy_modules__ = ["sentree.kernels.probe.verdicts"]

import logging
import math
from collections.abc import Mapping
from typing import NamedTuple

from .cpu.cores import default_threads
from .cuda.faults import first_fault
from .errors import DeviceError
from .executor import Bank, Executor
from .graph import Floats
from .probe.verdicts import forget_verdict, gpu_verdict
from .program import Program
from .work import LITTLE_WORK, Work

__all__ = [
    "DEVICES",
    "MAX_THREADS",
    "Device",
    "DeviceError",
    "choose_device",
    "default_threads",
    "forget_verdict",
    "open_executor",
    "open_loaded",
]

DEVICES = ("auto", "cpu", "cuda")
MAX_THREADS = 256
# One or two seconds of the CPU's time, against about one to start CUDA. It is an estimate: no GPU has been timed.
GPU_MULTIPLY_ADDS = 4e11


class Device(NamedTuple):
    backend: str  # "cpu" or "cuda"
    note: str  # why `auto` chose the CPU, or which GPU it is


def choose_device(device: str = "auto", multiply_adds: float = math.inf) -> Device:
    """The device for a job of that size. The first time that a machine's GPU is wanted, checking it takes seconds."""
    if device not in DEVICES:
        raise DeviceError(f"there is no device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cpu":
        return Device("cpu", "")
    if device == "auto" and multiply_adds < GPU_MULTIPLY_ADDS:
        return Device("cpu", "the work is too small to gain from a GPU")
    if fault := first_fault():
        reason = f"the GPU failed earlier, and cannot be used until Sentree is started again ({fault})"
    else:
        # Whoever asks for the GPU by name may just have mended it.
        verdict = gpu_verdict(trust_refusal=device == "auto")
        if verdict.usable:
            return Device("cuda", verdict.note)
        reason = verdict.note
    if device == "cuda":
        raise DeviceError(f"cannot use CUDA: {reason}")
    return Device("cpu", reason)


def open_executor(
    program: Program, device: str = "auto", threads: int | None = None, *, work: Work = LITTLE_WORK
) -> Executor:
    if choose_device(device, work.multiply_adds(program)).backend == "cuda":
        try:
            return _open_gpu(program)
        except DeviceError as error:
            # The GPU may have passed its check days ago, and be full or gone by now.
            forget_verdict()
            if device == "cuda":
                raise
            logging.getLogger("sentree").warning("Using the CPU, since %s.", error)
    from .cpu.executor import CpuExecutor

    return CpuExecutor(program, threads or default_threads())


def _open_gpu(program: Program) -> Executor:
    try:
        from .cuda.executor import CudaExecutor
    except ImportError as error:
        raise DeviceError(f"PyCUDA could not be loaded ({error})") from error
    return CudaExecutor(program)


def open_loaded(
    program: Program,
    weights: Mapping[str, Floats],
    device: str = "auto",
    threads: int | None = None,
    *,
    work: Work = LITTLE_WORK,
) -> Executor:
    executor = open_executor(program, device, threads, work=work)
    try:
        executor.write(Bank.WEIGHTS, weights)
    except BaseException:
        executor.close()
        raise
    return executor
