"""Finds out whether the GPU can be used. It runs as a process of its own, since a broken driver can crash or hang."""

import json

from ..errors import DeviceError, UnfitDeviceError
from .self_check import PROGRAM, TOLERANCE, observe, worst_difference
from .verdicts import Verdict


def check_gpu() -> str:
    """Says which GPU passed the self-check, or raises DeviceError."""
    try:
        from ..cuda.executor import CudaExecutor
    except ImportError as error:
        if any(name in str(error) for name in ("libcuda.", "DLL load failed")):
            raise UnfitDeviceError(f"no NVIDIA driver was found ({error})") from error
        raise DeviceError(f"PyCUDA could not be loaded ({error})") from error
    with CudaExecutor(PROGRAM) as on_gpu:
        try:
            found, description = observe(on_gpu), on_gpu.description
        except DeviceError as error:
            raise DeviceError(f"the GPU's self-check failed: {error}") from error
    # Numba is slow to import, and not needed to tell that there is no GPU.
    from ..cpu.executor import CpuExecutor

    with CpuExecutor(PROGRAM, threads=1) as on_cpu:
        difference, result = worst_difference(found, observe(on_cpu))
    if difference > TOLERANCE:
        raise UnfitDeviceError(f"the GPU's self-check failed: its {result} differ from the CPU's by {difference:.1e}")
    return f"{description} passed its self-check, within {difference:.1e} of the CPU"


if __name__ == "__main__":
    try:
        verdict = Verdict(True, check_gpu(), lasting=True)
    except DeviceError as reason:
        verdict = Verdict(False, str(reason), lasting=isinstance(reason, UnfitDeviceError))
    print(json.dumps(verdict))
