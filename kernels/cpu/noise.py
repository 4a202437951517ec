"""Random numbers as a hash of (seed, step, row, salt, unit), so that they do not depend on who computes what."""

from llvmlite import ir
from numba.core import types

from .jit import Builder, Emitted, instruction
from .vectors import FLOATS, VECTOR, constant, emit_repeat, lane_numbers


def _emit_mix(builder: Builder, key: Emitted, number: Emitted) -> Emitted:
    """MurmurHash3's 32-bit finaliser of key + number × 2³²/φ, for scalars and vectors alike."""

    def literal(value: int) -> Emitted:
        return constant(key.type, value) if isinstance(key.type, ir.VectorType) else key.type(value)

    bits = builder.add(key, builder.mul(number, literal(0x9E3779B9)))
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = builder.mul(builder.xor(bits, builder.lshr(bits, literal(shift))), literal(factor))
    return bits


@instruction(types.uint32, types.uint32, types.uint32)
def mix(builder: Builder, key: Emitted, number: Emitted) -> Emitted:
    return _emit_mix(builder, key, number)


@instruction(VECTOR, types.uint32, types.uint32)
def uniform(builder: Builder, key: Emitted, first_unit: Emitted) -> Emitted:
    """The top 24 bits of mix(key, unit) as a fraction of 1, for one vector of units."""
    units = builder.add(emit_repeat(builder, first_unit), lane_numbers())
    bits = _emit_mix(builder, emit_repeat(builder, key), units)
    return builder.fmul(builder.sitofp(builder.lshr(bits, constant(bits.type, 8)), FLOATS), constant(FLOATS, 2.0**-24))
