"""Gives the tests a CUDA backend. A process can have only one, which SENTREE_TEST_CUDA may choose:

gpu       a real GPU; the default where Sentree would use one
emulator  the kernels built by g++, under a stand-in driver and a stand-in PyCUDA; otherwise the default
pycuda    the same, under real PyCUDA

With the variable set, a missing piece is a failure and not a reason to skip.
"""

import atexit
import ctypes
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest

from sentree.kernels import devices
from sentree.kernels.cpu.cache import cache_folder
from sentree.kernels.cuda import compiler, faults
from sentree.kernels.probe.verdicts import Verdict

EMULATOR = Path(__file__).resolve().parents[1] / "cuda" / "emulator"
CHOSEN = os.environ.get("SENTREE_TEST_CUDA", "")


def require(present, what):
    if not present:
        (pytest.fail if CHOSEN else pytest.skip)(f"needs {what}")


class StandIn:
    """The stand-in driver, loaded in this process, and the environment that gives it to another."""

    def __init__(self, real_pycuda):
        self.folder = Path(tempfile.mkdtemp(prefix="sentree-emulator-"))
        atexit.register(shutil.rmtree, self.folder)
        self._library = ctypes.CDLL(self._build_driver(real_pycuda))
        # Emulated modules stay out of the user's cache, but the CPU's kernels are too slow to compile again.
        numba_cache = self.folder / "kernels" / cache_folder().name
        numba_cache.parent.mkdir()
        cache_folder().mkdir(parents=True, exist_ok=True)
        numba_cache.symlink_to(cache_folder())
        imports = [] if real_pycuda else [str(EMULATOR)]
        self.environment = {
            "PATH": self.path_with_nvcc("-O2"),
            "PYTHONPATH": os.pathsep.join(filter(None, [*imports, os.environ.get("PYTHONPATH")])),
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(self.folder), os.environ.get("LD_LIBRARY_PATH")])),
            "SENTREE_CACHE": str(self.folder),
        }
        with (
            mock.patch.dict(os.environ, PATH=self.environment["PATH"]),
            mock.patch.object(sys, "path", [*imports, *sys.path]),
            mock.patch.object(compiler, "cache_root", return_value=numba_cache.parent),
        ):
            from sentree.kernels.cuda.gpu import Gpu

            Gpu().close()
        if not real_pycuda:
            # Or the other tests would find PyCUDA installed.
            del sys.modules["pycuda"], sys.modules["pycuda.driver"]

    def counter(self, name):
        """One of the variables that driver.cpp exports."""
        return ctypes.c_long.in_dll(self._library, name)

    def path_with_nvcc(self, *options):
        """A PATH whose nvcc is g++ with these options."""
        script = Path(tempfile.mkdtemp(dir=self.folder), "nvcc")
        command = shlex.join([sys.executable, str(EMULATOR / "nvcc.py"), str(self.folder), *options])
        script.write_text(f'#!/bin/sh\nexec {command} -- "$@"\n')
        script.chmod(0o755)
        return f"{script.parent}{os.pathsep}{os.environ['PATH']}"

    def _build_driver(self, real_pycuda):
        library, refusals = str(self.folder / "libcuda.so.1"), ""
        if real_pycuda:
            # PyCUDA loads only if every function it links to exists. Those not in driver.cpp say "not supported".
            (extension,) = Path(find_spec("pycuda").origin).parent.glob("_driver*.so")
            names = re.findall(r"U (cu\w+)", subprocess.check_output(["nm", "-D", extension], text=True))
            refusals = "".join(f'extern "C" __attribute__((weak)) int {name}() {{ return 801; }}\n' for name in names)
        command = ["g++", "-std=c++17", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", library]
        subprocess.run(
            [*command, EMULATOR / "driver.cpp", "-x", "c++", "-", "-ldl"], input=refusals.encode(), check=True
        )
        return library


@cache
def _stand_in():
    """None on a real GPU."""
    assert CHOSEN in ("", "gpu", "emulator", "pycuda"), __doc__
    if CHOSEN == "gpu" or (not CHOSEN and devices.choose_device().backend == "cuda"):
        return None
    require(sys.platform == "linux" and shutil.which("g++"), "a GPU, or Linux and g++ to emulate one")
    require(CHOSEN != "pycuda" or find_spec("pycuda"), "PyCUDA")
    return StandIn(real_pycuda=CHOSEN == "pycuda")


@pytest.fixture
def cuda(monkeypatch):
    """Makes the device "cuda" work without a probe. Under emulation, also checks that the test frees all it took."""
    stand_in = _stand_in()
    monkeypatch.setattr(devices, "gpu_verdict", lambda trust_refusal: Verdict(True, "chosen by the tests"))
    # The stand-in driver outlives a fault, so one test's need not fail the rest.
    monkeypatch.setattr(faults, "_first", None)
    held = stand_in and stand_in.counter("held").value
    yield "cuda"
    assert held == (stand_in and stand_in.counter("held").value)


@pytest.fixture
def stand_in():
    if _stand_in() is None:
        pytest.skip("needs the stand-in driver, and this process has the real one")
    return _stand_in()
