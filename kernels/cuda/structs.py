"""The kernels' arguments, field for field as the CUDA sources declare and explain them."""

from ctypes import Structure, c_float, c_int32, c_uint32, c_uint64
from enum import IntEnum
from typing import Any

import numpy as np

from .. import layout

THREADS = 512  # in every block
TILE_DEPTH, TILE_WIDTH = 256, 32  # features and columns of a weight gradient that one block sums

INSTRUCTION = np.dtype([(name, "f4" if name == "amount" else "i4") for name in layout.INSTRUCTION.names or ()])
LEVEL_INTS = 4
STRIP_INTS = 6


class Direction(IntEnum):
    """Of one launch of `walk`."""

    UP_AND_DOWN = 0
    UP = 1
    DOWN = 2


def tally_type(parameters: int) -> np.dtype[np.void]:
    return np.dtype([("loss", "f4"), ("weight", "f4"), ("entries", "i4"), ("squared_norms", "f4", (parameters,))])


def _fields(pointers: str, ints: str = "", unsigned: str = "", floats: str = "") -> list[tuple[str, Any]]:
    groups = {c_uint64: pointers, c_int32: ints, c_uint32: unsigned, c_float: floats}
    return [(name, kind) for kind, names in groups.items() for name in names.split()]


class Network(Structure):
    _fields_ = _fields("instructions stage_starts", ints="stages instruction_count stride output_width")


class Examples(Structure):
    _fields_ = _fields(
        "starts stage level links symbol weight unknown_rate "
        "offsets slots rows sources levels level_counts stage_slots",
        ints="blocks count row_count link_count",
    )


class Sorting(Structure):
    _fields_ = _fields("counters", ints="levels first end")


class Parameters(Structure):
    _fields_ = _fields(
        "weights average momentum squares transposed gradients marks strips", ints="fixed_strips count size"
    )


class Pass(Structure):
    _fields_ = _fields(
        "order edges values gradients outputs output_gradients tally",
        ints="first count first_slot end_slot direction noisy",
        unsigned="seed step",
    )


class Tiling(Structure):
    _fields_ = _fields("tiles")


class Step(Structure):
    _fields_ = _fields("tally rates decay", ints="method batch", floats="epsilon clip boost average_rate")
