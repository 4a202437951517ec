"""Compiles the kernels with nvcc, once for each version of the sources, compiler and kind of GPU."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..cpu.cache import cache_folder
from ..devices import DeviceError
from ..executor import ADAM_MEMORY, ADAM_MOMENTUM, Method
from ..layout import LINE
from ..program import Primitive
from .structs import THREADS, TILE_DEPTH, TILE_WIDTH

SOURCES = Path(__file__).resolve().parent

_CONSTANTS = {
    **{member.name: member.value for member in (*Primitive, *Method)},
    **{"THREADS": THREADS, "TILE_DEPTH": TILE_DEPTH, "TILE_WIDTH": TILE_WIDTH, "LINE": LINE},
    **{"ADAM_MEMORY": ADAM_MEMORY, "ADAM_MOMENTUM": ADAM_MOMENTUM},
}


def find_nvcc() -> str:
    toolkits = [Path(os.environ[name], "bin") for name in ("CUDA_PATH", "CUDA_HOME") if os.environ.get(name)]
    for folders in (None, *toolkits):
        if found := shutil.which("nvcc", path=folders):
            return found
    raise DeviceError("CUDA's compiler, nvcc, is not on the PATH")


def nvcc_command(architecture: str) -> list[str]:
    """All but the output file. Denormals are flushed, as on the CPU."""
    defines = [f"-D{name}={value}" for name, value in _CONSTANTS.items()]
    options = ["-cubin", f"-arch={architecture}", "-std=c++17", "-ftz=true", "-lineinfo"]
    return [find_nvcc(), *options, *defines, str(SOURCES / "module.cu")]


def image_path(architecture: str) -> Path:
    command = nvcc_command(architecture)
    digest = hashlib.sha256(repr((command, Path(command[0]).stat().st_mtime_ns)).encode())
    for source in sorted(SOURCES.glob("*.cu*")):
        digest.update(source.read_bytes())
    return cache_folder().with_name(f"{digest.hexdigest()[:16]}.{architecture}.cubin")


def compiled_image(architecture: str) -> bytes:
    path = image_path(architecture)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Another process may be doing the same, and must never read half a file.
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                _compile(architecture, Path(folder, path.name)).replace(path)
        return path.read_bytes()
    except OSError as error:
        raise DeviceError(f"the CUDA kernels could not be compiled: {error}") from error


def _compile(architecture: str, output: Path) -> Path:
    command = [*nvcc_command(architecture), "-o", str(output)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if result.returncode:
        lines = (result.stderr + result.stdout).strip().splitlines() or [f"exit status {result.returncode}"]
        cause = next((line for line in lines if "error" in line or "fatal" in line), lines[0])
        raise DeviceError(f"nvcc could not compile the kernels: {' '.join(cause.split())}")
    return output
