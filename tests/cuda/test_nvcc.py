"""The real compiler accepts the kernels, and they fit the oldest and the newest GPU that they are meant for."""

import re
import shutil
import subprocess

import pytest
from support.cuda_backend import require

from sentree.kernels.cuda import compiler
from sentree.kernels.cuda.structs import THREADS

# For one block, on every GPU from sm_75 on.
MOST_THREADS, MOST_REGISTERS, MOST_STATIC_SHARED_BYTES = 1024, 65536, 48 * 1024


@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_no_warnings_no_spills_and_within_limits(architecture, tmp_path):
    require(shutil.which("nvcc"), "nvcc")
    options = ["--resource-usage", "-Werror", "all-warnings", "-o", tmp_path / "module.cubin"]
    result = subprocess.run([*compiler.nvcc_command(architecture), *options], capture_output=True, text=True)
    report = result.stdout + result.stderr
    assert (result.returncode, "warning" in report) == (0, False), report
    kernels = report.split("Compiling entry function")[1:]
    assert len(kernels) == sum(source.read_text().count("\nKERNEL ") for source in compiler.SOURCES.glob("*.cu")) > 0
    assert THREADS <= MOST_THREADS
    for kernel in kernels:
        assert " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads" in kernel
        assert int(re.search(r"Used (\d+) registers", kernel)[1]) * THREADS <= MOST_REGISTERS, kernel
        assert sum(map(int, re.findall(r"(\d+) bytes smem", kernel))) <= MOST_STATIC_SHARED_BYTES, kernel
