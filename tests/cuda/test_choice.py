"""How a device is chosen. The probe really runs, in its own process, against the stand-in driver."""

import os
import subprocess
import sys

import pytest

from sentree.kernels import devices
from sentree.kernels.cache import read_cached
from sentree.kernels.cuda import faults
from sentree.kernels.devices import DeviceError, choose_device
from sentree.kernels.probe import verdicts


@pytest.fixture
def unprobed(monkeypatch, tmp_path):
    monkeypatch.setattr(verdicts, "_probed", None)
    monkeypatch.setattr(verdicts, "cache_root", lambda: tmp_path / "verdicts")
    monkeypatch.setattr(faults, "_first", None)


@pytest.fixture
def machine(stand_in, unprobed, monkeypatch):
    """PyCUDA, a driver, a device and nvcc, for a test to take one away."""
    for name, value in stand_in.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(verdicts, "find_spec", lambda name: name)
    return monkeypatch


def assert_refused(reason, remembered=False):
    backend, note = choose_device("auto")
    assert any(verdicts.cache_root().glob("*")) == remembered
    assert (backend, reason in note, "\n" in note) == ("cpu", True, False), note
    with pytest.raises(DeviceError) as raised:
        choose_device("cuda")
    assert note in str(raised.value)


def test_importing_loads_no_backend():
    script = "import sys, sentree.kernels.devices; print({'numba', 'pycuda'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_without_pycuda_nothing_is_spawned(unprobed, monkeypatch):
    monkeypatch.setattr(verdicts, "find_spec", lambda name: None)
    monkeypatch.delattr(subprocess, "run")
    assert_refused("PyCUDA is not installed")


def test_asking_for_the_cpu_never_probes(monkeypatch):
    monkeypatch.delattr(devices, "gpu_verdict")
    assert choose_device("cpu") == ("cpu", "")


def test_a_sound_gpu_is_chosen_and_probed_once(machine):
    chosen = choose_device("auto")
    assert chosen.backend == "cuda", chosen.note
    assert "Emulated GPU passed its self-check" in chosen.note
    machine.delattr(subprocess, "run")
    assert choose_device("cuda") == chosen


def test_a_later_process_reads_the_verdict_and_loads_no_backend(machine):
    script = (
        "import sys; from sentree.kernels.devices import choose_device; "
        "print(choose_device().backend, {'numba', 'pycuda'} & set(sys.modules))"
    )
    machine.setenv("CUDA_VISIBLE_DEVICES", "0,1")  # which no other test has left a verdict for
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "cuda set()\n"
    machine.setenv("DRIVER_FAULT", "crash")
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "cuda set()\n"


def test_a_damaged_module_is_compiled_again(stand_in, tmp_path):
    script = "from sentree.kernels.cuda.gpu import Gpu; Gpu().close()"
    environment = (
        os.environ | stand_in.environment | {"SENTREE_CACHE": str(tmp_path), "PATH": stand_in.path_with_nvcc()}
    )
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    (module,) = tmp_path.glob("kernels/*.cubin")
    module.write_bytes(module.read_bytes()[:10])
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert read_cached(module)


def test_a_script_that_trains_on_another_thread_exits_in_silence(machine):
    script = (
        "from sentree.engine import *; trees = read_treebank('sample')[:12]; "
        "run = TrainingRun(make_plan(trees, trees, dim=2, epochs=10**6), device='cuda')\n"
        "while not (run.wait(0.01) or run.latest and run.latest.step): pass\n"
        "print(run.latest.device)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout, result.stderr) == (0, "CUDA, Emulated GPU\n", "")


def test_no_driver(machine, tmp_path):
    (tmp_path / "libcuda.so.1").touch()
    machine.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=os.pathsep)
    assert_refused("no NVIDIA driver", remembered=True)


@pytest.mark.parametrize(("fault", "reason"), [("no device", "no CUDA device"), ("crash", "crashed")])
def test_a_driver_that_cannot_start(machine, fault, reason):
    machine.setenv("DRIVER_FAULT", fault)
    assert_refused(reason)


def test_a_driver_that_hangs(machine):
    machine.setenv("DRIVER_FAULT", "hang")
    machine.setattr(verdicts, "PROBE_SECONDS", 1)
    assert_refused("did not answer")


def test_no_nvcc(machine, tmp_path):
    for name in ("PATH", "CUDA_PATH", "CUDA_HOME"):
        machine.setenv(name, str(tmp_path))
    assert_refused("nvcc, is not on the PATH", remembered=True)


def test_a_compiler_that_fails(machine, stand_in):
    machine.setenv("PATH", stand_in.path_with_nvcc("--no-such-option"))
    assert_refused("nvcc could not compile the kernels: g++: error")


def test_a_gpu_that_computes_wrongly(machine, stand_in):
    machine.setenv("PATH", stand_in.path_with_nvcc("-O1", "-Dtanhf=atanf", "-w"))
    assert_refused("self-check failed", remembered=True)
