"""The arrays that compiled code works on, and the pointers into them that it hands around."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from .. import layout
from ..graph import Floats, Graph, Ints
from ..layout import LINE, Layout
from ..ops import Primitive
from .jit import Pointer

CHUNK = 32  # the most rows that an operation is given at once

padded = register_jitable(layout.padded)
shifts = register_jitable(layout.shifts)
copies = register_jitable(layout.copies)


def aligned_zeros(*shape: int) -> Floats:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = int(np.prod(shape))
    spare = np.zeros(size + LINE, np.float32)
    skip = -spare.ctypes.data // spare.itemsize % LINE
    return spare[skip : skip + size].reshape(shape)


class Network(NamedTuple):
    instructions: NDArray[Any]
    stages: NDArray[Any]
    bands: NDArray[Any]
    banks: Floats  # (banks, layout.size)
    transposed: Floats  # the dense weights, each matrix turned over for the backward pass


class Examples(NamedTuple):
    """A graph's arrays, in the order of its fields, and where the latest pass put each row's record."""

    starts: Ints
    stage: Ints
    level: Ints
    links: Ints
    symbol: Ints
    weight: Floats
    unknown_rate: Floats
    sizes: Ints
    addresses: Ints

    @classmethod
    def of(cls, graph: Graph) -> "Examples":
        return cls(*[getattr(graph, name) for name in cls._fields[:-1]], np.empty(graph.rows, np.int32))  # type: ignore[call-arg]


class Workspace(NamedTuple):
    """What each shard needs for one group of examples. Every array has a row for each shard."""

    values: Floats
    gradients: Floats
    dealt: Ints  # how many of the batch's rows each shard has taken
    members: Ints  # the group's examples
    rows: Ints  # the group's rows, sorted by stage and level
    ends: Ints  # where each (stage, level) ends among them
    latest: Ints  # a hash table of the last row seen with each symbol
    scratch: Floats
    zeros: Floats

    @classmethod
    def allocate(cls, layout: Layout, shards: int, rows: int, levels: int) -> "Workspace":
        floats = (rows + CHUNK) * int(layout.stages["stride"].max()) + LINE
        if floats >= 2**31:
            raise MemoryError(f"{rows:,} rows of this model do not fit in one pass")
        bilinear = layout.instructions[layout.instructions["primitive"] == Primitive.BILINEAR]
        widest = padded(int(bilinear["first_width"].max(initial=0)))
        return cls(
            values=aligned_zeros(shards, floats),
            gradients=aligned_zeros(shards, floats),
            dealt=np.zeros((shards, padded(shards) + LINE), np.int32),
            members=np.zeros((shards, padded(rows)), np.int32),
            rows=np.zeros((shards, padded(rows)), np.int32),
            ends=np.zeros((shards, padded(levels * len(layout.stages) + 1)), np.int32),
            latest=np.zeros((shards, 2**14), np.int32),
            scratch=aligned_zeros(shards, 3 * CHUNK * (2 * widest + LINE)),
            zeros=aligned_zeros(shards, padded(int(layout.instructions["width"].max())) + widest),
        )


class Totals(NamedTuple):
    """Parameter gradients. Every array has a row for each shard; the first three have further rows for the sum.

    A table's entry counts only if `stamps` holds the present tick for its first line, so tables are never cleared.
    """

    gradients: Floats
    stamps: Ints
    touched: Ints  # a count, then the (offset, padded width, parameter) of each entry stamped
    loss: Floats  # weighted cross-entropy, and the sum of the weights
    squares: Floats  # for each parameter

    @classmethod
    def allocate(cls, layout: Layout, shards: int) -> "Totals":
        lines = layout.size // LINE
        return cls(
            gradients=aligned_zeros(shards + 1, layout.size),
            stamps=np.zeros((2 * shards, padded(lines)), np.int32),
            touched=np.zeros((2 * shards, padded(3 * lines + 1)), np.int32),
            loss=aligned_zeros(shards, 2 * LINE),
            squares=aligned_zeros(shards, padded(len(layout.places)) + LINE),
        )


class Pass(NamedTuple):
    """One shard's view of one group: what every primitive may read and write."""

    values: Pointer
    gradients: Pointer
    scratch: Pointer
    zeros: Pointer
    weights: Pointer
    transposed: Pointer
    addresses: Pointer
    links: Pointer
    graph_rows: int
    symbol: Pointer
    weight: Pointer
    unknown_rate: Pointer
    loss: Pointer
    noisy: bool
    key: int


class Rows(NamedTuple):
    """Consecutive records of one stage."""

    values: Pointer
    gradients: Pointer
    stride: int
    size: int
    numbers: Pointer  # each one's row of the graph


class Sums(NamedTuple):
    """One shard's part of `Totals`."""

    gradients: Pointer
    stamps: Pointer
    touched: Pointer
    tick: int
