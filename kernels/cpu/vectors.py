"""A SIMD vector type for Numba, as wide as this processor's registers. Numbers convert to it by repetition."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import codegen, config, types
from numba.extending import lower_builtin, lower_cast, models, register_model

from .jit import INDEX, POINTER, Builder, Emitted, Pointer, call_external, declare, inlined, instruction

type Vector = Any

_FEATURES = (codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
REGISTERS = 16 if "+sse2" in _FEATURES and "+avx512f" not in _FEATURES else 32

FLOATS = ir.VectorType(ir.FloatType(), LANES)
INTS = ir.VectorType(ir.IntType(32), LANES)


class VectorType(types.Type):  # type: ignore[misc]
    pass


VECTOR = VectorType("vector")
register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def constant(kind: Any, value: float) -> Emitted:
    return ir.Constant(kind, [value] * LANES)


def lane_numbers() -> Emitted:
    return ir.Constant(INTS, list(range(LANES)))


def emit_repeat(builder: Builder, scalar: Emitted) -> Emitted:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(empty, scalar, ir.IntType(32)(0)), empty, constant(INTS, 0))


def emit_shuffle(builder: Builder, first: Emitted, second: Emitted, lanes: list[int]) -> Emitted:
    return builder.shuffle_vector(first, second, ir.Constant(INTS, lanes))


def _convert(context: Any, builder: Builder, source: Any, _target: object, value: Emitted) -> Emitted:
    return emit_repeat(builder, context.cast(builder, value, source, types.float32))


def _define_operator(symbols: tuple[Any, ...], name: str) -> None:
    def lower(_context: object, builder: Builder, _signature: object, arguments: list[Emitted]) -> Emitted:
        # Products may fuse with sums, but nothing is reordered and NaN stays NaN, so that divergence shows.
        return getattr(builder, name)(*arguments, flags=["contract"])

    for symbol in symbols:
        declare(symbol, lambda *kinds: (VECTOR, VECTOR, VECTOR) if VECTOR in kinds else None)
        lower_builtin(symbol, VectorType, VectorType)(lower)


lower_cast(types.Number, VectorType)(_convert)
_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv,), "fdiv")


@instruction(VECTOR, VECTOR)
def repeat(_builder: Builder, value: Emitted) -> Emitted:
    return value


@instruction(VECTOR, POINTER, INDEX)
def load(builder: Builder, pointer: Emitted, offset: Emitted) -> Emitted:
    return builder.load(builder.bitcast(builder.gep(pointer, [offset]), FLOATS.as_pointer()), align=4)


@instruction(types.void, POINTER, INDEX, VECTOR)
def store(builder: Builder, pointer: Emitted, offset: Emitted, value: Emitted) -> None:
    builder.store(value, builder.bitcast(builder.gep(pointer, [offset]), FLOATS.as_pointer()), align=4)


@instruction(VECTOR, types.int32, VECTOR, VECTOR)
def first_lanes(builder: Builder, count: Emitted, inside: Emitted, outside: Emitted) -> Emitted:
    return builder.select(builder.icmp_signed("<", lane_numbers(), emit_repeat(builder, count)), inside, outside)


@instruction(VECTOR, VECTOR, VECTOR, VECTOR, VECTOR)
def if_less(builder: Builder, left: Emitted, right: Emitted, then: Emitted, otherwise: Emitted) -> Emitted:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@instruction(VECTOR, VECTOR, VECTOR)
def at_least(builder: Builder, value: Emitted, floor: Emitted) -> Emitted:
    return if_less(builder, value, floor, floor, value)


@instruction(VECTOR, VECTOR)
def sqrt(builder: Builder, value: Emitted) -> Emitted:
    return call_external(builder, f"llvm.sqrt.v{LANES}f32", FLOATS, value)


def _emit_fold(builder: Builder, value: Emitted, combine: Callable[[Emitted, Emitted], Emitted]) -> Emitted:
    for bit in range(LANES.bit_length() - 1):
        value = combine(value, emit_shuffle(builder, value, value, [lane ^ (1 << bit) for lane in range(LANES)]))
    return builder.extract_element(value, ir.IntType(32)(0))


@instruction(types.float32, VECTOR)
def total(builder: Builder, value: Emitted) -> Emitted:
    return _emit_fold(builder, value, builder.fadd)


@instruction(types.float32, VECTOR)
def largest(builder: Builder, value: Emitted) -> Emitted:
    return _emit_fold(builder, value, lambda left, right: at_least(builder, left, right))


@instruction(VECTOR, VECTOR)
def _power_of_two(builder: Builder, biased_exponent: Emitted) -> Emitted:
    """Moves the low bits of the mantissa into the exponent."""
    return builder.bitcast(builder.shl(builder.bitcast(biased_exponent, INTS), constant(INTS, 23)), FLOATS)


_ROUNDER = 1.5 * 2**23 + 127  # adding this rounds to a whole number, and leaves it plus 127 in the low bits
_LN2_HEAD = 355 / 512  # short enough that its product with any exponent is exact
_LN2_TAIL = math.log(2) - _LN2_HEAD


@inlined
def _split_exp(x: Vector) -> tuple[Vector, Vector]:
    """(2ⁿ, eʳ − 1) for x = n·ln 2 + r. Leaving the 1 out keeps tanh accurate near zero."""
    x = at_least(if_less(80.0, x, 80.0, x), -80.0)
    biased = x * (1 / math.log(2)) + _ROUNDER
    n = biased - _ROUNDER
    r = x - n * _LN2_HEAD - n * _LN2_TAIL
    series = 1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040)))))
    return _power_of_two(biased), r + r * r * series


@inlined
def exp(x: Vector) -> Vector:
    power, rest = _split_exp(x)
    return power * rest + power


@inlined
def tanh(x: Vector) -> Vector:
    power, rest = _split_exp(x + x)
    growth = power * rest + (power - 1.0)
    return growth / (growth + 2.0)


@inlined
def add_to(pointer: Pointer, offset: int, value: Vector) -> None:
    store(pointer, offset, load(pointer, offset) + value)


@inlined
def copy(target: Pointer, source: Pointer, count: int) -> None:
    for i in range(0, count, LANES):
        store(target, i, load(source, i))


@inlined
def accumulate(target: Pointer, source: Pointer, count: int) -> None:
    for i in range(0, count, LANES):
        add_to(target, i, load(source, i))


@inlined
def clear(target: Pointer, count: int) -> None:
    for i in range(0, count, LANES):
        store(target, i, 0.0)
