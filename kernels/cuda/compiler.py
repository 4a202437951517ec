"""Compiles the kernels with nvcc, once for each version of the sources, compiler and kind of GPU."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..cache import cache_root, key_of, read_cached, stamps, write_cached
from ..errors import DeviceError, UnfitDeviceError
from ..executor import ADAM_MEMORY, ADAM_MOMENTUM, Method
from ..layout import LINE
from ..ops import Primitive
from .structs import THREADS, TILE_DEPTH, TILE_WIDTH, Direction

SOURCES = Path(__file__).resolve().parent

_CONSTANTS = {
    **{member.name: member.value for member in (*Primitive, *Method, *Direction)},
    **{"THREADS": THREADS, "TILE_DEPTH": TILE_DEPTH, "TILE_WIDTH": TILE_WIDTH, "LINE": LINE},
    **{"ADAM_MEMORY": ADAM_MEMORY, "ADAM_MOMENTUM": ADAM_MOMENTUM},
}


def find_nvcc() -> str | None:
    toolkits = [Path(os.environ[name], "bin") for name in ("CUDA_PATH", "CUDA_HOME") if os.environ.get(name)]
    for folders in (None, *toolkits):
        if found := shutil.which("nvcc", path=folders):
            return found
    return None


def nvcc_command(architecture: str) -> list[str]:
    """All but the output file. Denormals are flushed, as on the CPU."""
    nvcc = find_nvcc()
    if nvcc is None:
        raise UnfitDeviceError("CUDA's compiler, nvcc, is not on the PATH")
    defines = [f"-D{name}={value}" for name, value in _CONSTANTS.items()]
    options = ["-cubin", f"-arch={architecture}", "-std=c++17", "-ftz=true", "-lineinfo"]
    return [nvcc, *options, *defines, str(SOURCES / "module.cu")]


def image_path(architecture: str) -> Path:
    command = nvcc_command(architecture)
    sources = [source.read_bytes() for source in sorted(SOURCES.glob("*.cu*"))]
    return cache_root() / f"{key_of(command, stamps([Path(command[0])]), sources)}.{architecture}.cubin"


def compiled_image(architecture: str) -> bytes:
    try:
        path = image_path(architecture)
        image = read_cached(path)
        if image is None:
            with tempfile.TemporaryDirectory() as folder:
                image = _compile(architecture, Path(folder, path.name)).read_bytes()
            write_cached(path, image)
    except OSError as error:
        raise DeviceError(f"the CUDA kernels could not be compiled: {error}") from error
    return image


def _compile(architecture: str, output: Path) -> Path:
    command = [*nvcc_command(architecture), "-o", str(output)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if result.returncode:
        lines = (result.stderr + result.stdout).strip().splitlines() or [f"exit status {result.returncode}"]
        cause = next((line for line in lines if "error" in line or "fatal" in line), lines[0])
        raise DeviceError(f"nvcc could not compile the kernels: {' '.join(cause.split())}")
    return output
