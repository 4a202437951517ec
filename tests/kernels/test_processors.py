"""What differs on ARM and on Apple silicon, as far as another processor can check it."""

import ctypes
import os
from types import SimpleNamespace

import pytest
from llvmlite import binding, ir

from sentree.kernels.cpu import cores, threads


@pytest.mark.parametrize(
    ("system", "machine", "performance_cores", "expected"),
    [
        ("darwin", "arm64", 4, 4),
        ("darwin", "arm64", 16, 8),
        ("darwin", "arm64", None, 7),
        ("darwin", "x86_64", 4, 7),
        ("linux", "aarch64", 4, 7),
    ],
)
def test_only_performance_cores_count_on_apple_silicon(monkeypatch, system, machine, performance_cores, expected):
    def sysctlbyname(name, value, *_):
        if name != b"hw.perflevel0.physicalcpu" or performance_cores is None:
            return -1
        value.contents.value = performance_cores
        return 0

    monkeypatch.setattr(cores, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(cores, "platform", SimpleNamespace(machine=lambda: machine))
    monkeypatch.setattr(ctypes, "CDLL", lambda _: SimpleNamespace(sysctlbyname=sysctlbyname))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(7), raising=False)
    assert cores.default_threads() == expected


@pytest.mark.parametrize(
    ("triple", "hint"),
    [("arm64-apple-darwin", "yield"), ("aarch64-unknown-linux-gnu", "yield"), ("x86_64-unknown-linux-gnu", "pause")],
)
def test_the_spin_loop_compiles_to_the_processors_hint(monkeypatch, triple, hint):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        target = binding.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip(f"this llvmlite cannot compile for {triple}")
    monkeypatch.setattr(threads, "_X86", triple.startswith("x86"))
    monkeypatch.setattr(threads, "_ARM", not triple.startswith("x86"))
    module = ir.Module()
    module.triple = triple
    builder = ir.IRBuilder(ir.Function(module, ir.FunctionType(ir.VoidType(), []), "spin").append_basic_block())
    threads._pause(builder)
    builder.ret_void()
    parsed = binding.parse_assembly(str(module))
    parsed.verify()
    assert hint in target.create_target_machine().emit_assembly(parsed).split()
