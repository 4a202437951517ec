"""Lets threads share work inside compiled code, where they need neither the GIL nor the operating system."""

import platform
import sys

from llvmlite import ir
from numba.core import cgutils, types

from .jit import INDEX, Builder, Emitted, Pointer, call_external, instruction, kernel

COUNTER_SPACING = 16  # counters lie two cache lines apart, since processors fetch lines in pairs
_COUNTERS = types.CPointer(INDEX)
_X86 = platform.machine().lower() in ("x86_64", "amd64")
_ARM = platform.machine().lower() in ("aarch64", "arm64")
_ARM_YIELD = 1  # its number among the hint instructions
_SPINS_BEFORE_YIELDING = 200
_word = ir.IntType(32)


def _counter(builder: Builder, counters: Emitted, which: Emitted) -> Emitted:
    return builder.gep(counters, [builder.mul(which, which.type(COUNTER_SPACING))])


@instruction(INDEX, _COUNTERS, INDEX)
def count(builder: Builder, counters: Emitted, which: Emitted) -> Emitted:
    """Adds one to a counter and returns what it held."""
    return builder.atomic_rmw("add", _counter(builder, counters, which), which.type(1), "acq_rel")


@instruction(INDEX, _COUNTERS, INDEX)
def _peek(builder: Builder, counters: Emitted, which: Emitted) -> Emitted:
    return builder.load_atomic(_counter(builder, counters, which), "acquire", 8)


@instruction(types.boolean, _COUNTERS, INDEX, INDEX)
def claim(builder: Builder, counters: Emitted, which: Emitted, turn: Emitted) -> Emitted:
    """Moves a counter from `turn` to the next, unless another thread already has."""
    outcome = builder.cmpxchg(_counter(builder, counters, which), turn, builder.add(turn, turn.type(1)), "acquire")
    return builder.extract_value(outcome, 1)


@instruction(types.void)
def _pause(builder: Builder) -> None:
    if _X86:
        call_external(builder, "llvm.x86.sse2.pause", ir.VoidType())
    elif _ARM:
        call_external(builder, "llvm.aarch64.hint", ir.VoidType(), _word(_ARM_YIELD))


@instruction(types.void)
def _yield_processor(builder: Builder) -> None:
    call_external(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", _word)


@kernel
def wait_for(counters: Pointer, which: int, target: int) -> None:
    spins = 0
    while _peek(counters, which) < target:
        spins += 1
        if spins < _SPINS_BEFORE_YIELDING:
            _pause()
        else:
            _yield_processor()


@instruction(types.void, types.uint32)
def restore_denormals(builder: Builder, mode: Emitted) -> None:
    if _X86:
        call_external(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), cgutils.alloca_once_value(builder, mode))


@instruction(types.uint32)
def flush_denormals(builder: Builder) -> Emitted:
    """Treats denormal numbers as zero on this thread: vanishing gradients make them, and x86 is slow at them."""
    slot = cgutils.alloca_once_value(builder, _word(0))
    if _X86:
        call_external(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), slot)
    mode = builder.load(slot)
    restore_denormals(builder, builder.or_(mode, _word(0x8040)))
    return mode
