"""The emulator finds the faults it is there to find. Each case has its own process, since a fault may crash it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.cuda_backend import require

from sentree.kernels.cuda import compiler
from sentree.kernels.devices import open_executor
from sentree.kernels.probe import self_check

BARRIERS = [
    f"{source.name}:{number}"
    for source in sorted(compiler.SOURCES.glob("*.cu*"))
    for number, line in enumerate(source.read_text().splitlines(), 1)
    if "__syncthreads()" in line
]
COMPARE = """
import pathlib, sys, numpy
from sentree.kernels.cuda import compiler, executor
from sentree.kernels.probe import self_check
compiler.SOURCES = pathlib.Path(sys.argv[1])
with executor.CudaExecutor(self_check.PROGRAM) as gpu:
    print("opened", flush=True)
    difference, _ = self_check.worst_difference(self_check.observe(gpu), numpy.load(sys.argv[2]))
print("agrees" if difference < self_check.TOLERANCE else "differs")
"""
RANDOM_CELLS = """
from support.random_cells import check_random_cells
from sentree.kernels.cuda.executor import CudaExecutor
print(check_random_cells(CudaExecutor, 120)[1])
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("cpu") / "expected.npz"
    with open_executor(self_check.PROGRAM, "cpu", threads=1) as executor:
        np.savez(path, **self_check.observe(executor))
    return path


@pytest.fixture
def compare(stand_in, expected):
    def run(sources=compiler.SOURCES, **settings):
        command, environment = [sys.executable, "-c", COMPARE, sources, expected], os.environ | stand_in.environment
        result = subprocess.run(command, env=environment | settings, capture_output=True, text=True, timeout=300)
        assert result.stdout.startswith("opened"), result.stderr
        return result

    return run


@pytest.fixture
def sanitizers(stand_in):
    runtime = subprocess.check_output(["g++", "-print-file-name=libasan.so"], text=True).strip()
    require(Path(runtime).is_absolute(), "g++'s AddressSanitizer")
    # Stack checking cannot follow fibers.
    options = ["-O1", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover", "--param=asan-stack=0"]
    return {"PATH": stand_in.path_with_nvcc(*options), "LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}


@pytest.mark.parametrize("barrier", BARRIERS)
def test_a_missing_barrier_is_caught(compare, barrier):
    assert "agrees" not in compare(SKIP_BARRIER=barrier).stdout


def test_skipping_a_line_with_no_barrier_changes_nothing(compare):
    assert "agrees" in compare(SKIP_BARRIER="module.cu:1").stdout


def test_the_true_kernels_draw_no_report(compare, sanitizers):
    result = compare(**sanitizers)
    assert (result.stdout.split(), result.stderr) == (["opened", "agrees"], "")


def test_random_cells_draw_no_report(stand_in, sanitizers):
    result = subprocess.run(
        [sys.executable, "-c", RANDOM_CELLS],
        cwd=Path(__file__).parents[1],
        env=os.environ | stand_in.environment | sanitizers,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert int(result.stdout) >= 15


@pytest.mark.parametrize(
    ("name", "sound", "faulty", "report"),
    [
        ("walk.cu", "i < quads", "i <= quads", "heap-buffer-overflow"),
        ("product.cuh", "product_buffer[4 * THREADS]", "product_buffer[4 * THREADS - 1]", "product.cuh:"),
    ],
    ids=["device memory", "shared memory"],
)
def test_an_overrun_is_caught(compare, sanitizers, tmp_path, name, sound, faulty, report):
    source = shutil.copytree(compiler.SOURCES, tmp_path / "planted") / name
    source.write_text(source.read_text().replace(sound, faulty))
    result = compare(source.parent, **sanitizers)
    assert result.returncode
    assert report in result.stderr
    assert f"{name}:" in result.stderr
