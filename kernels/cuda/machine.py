"""What decides whether this machine's GPU works, found without loading the driver, which may crash or hang."""

import os
import socket
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..cache import stamps
from .compiler import find_nvcc

_ROOT = Path("/")
_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_PATH", "NVIDIA_VISIBLE_DEVICES", "LD_LIBRARY_PATH")


def describe_machine() -> list[object]:
    """Facts to compare with earlier ones. They mean nothing else."""
    nvcc, pycuda = find_nvcc(), find_spec("pycuda")
    tools = [Path(tool) for tool in (nvcc, pycuda and pycuda.origin) if tool]
    return [
        socket.gethostname(),  # the machines of a lab or a cluster share one home folder
        [os.environ.get(name) for name in _VARIABLES],
        stamps(tools),
        _driver_and_cards(),
    ]


if sys.platform == "win32":
    import winreg

    def _driver_and_cards() -> list[object]:
        library = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "nvcuda.dll")
        cards = []
        # Windows lists here the devices that NVIDIA's driver is running now.
        running = r"SYSTEM\CurrentControlSet\Services\nvlddmkm\Enum"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, running) as key:
            _, count, _ = winreg.QueryInfoKey(key)
            cards = [winreg.EnumValue(key, index) for index in range(count)]
        return [stamps([library]), cards]

else:

    def _driver_and_cards() -> list[object]:
        folders = [str(_ROOT / "usr/lib/wsl/lib"), *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)]
        libraries = [Path(folder, "libcuda.so.1") for folder in folders if folder]
        # Installing a driver's library in any of the usual folders rewrites the loader's list.
        libraries.append(_ROOT / "etc/ld.so.cache")
        # The kernel answers these from memory, without waking a card that is asleep.
        version = _ROOT / "sys/module/nvidia/version"
        models = sorted(_ROOT.glob("sys/bus/pci/drivers/nvidia/*:*/device"))
        texts = []
        for path in (version, *models):
            with suppress(OSError):
                texts.append((str(path), path.read_bytes()))
        # A container is given only some of the machine's cards.
        given = sorted(path.name for path in _ROOT.glob("dev/nvidia[0-9]*"))
        return [stamps(libraries), texts, given]
