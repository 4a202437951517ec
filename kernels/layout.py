"""Where everything lies in memory, the same for every backend.

Parameters share one flat vector, the dense ones first and then the tables. Each row of a graph has a record that
holds every value of its stage, state first. Every vector is padded to whole cache lines, and the padding of
weights and of gradients is always zero.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .graph import Floats
from .ops import Kind, Parameter, Primitive, Value
from .program import Program, Stage

LINE = 16  # floats in a cache line
BAND_ROWS = 64

# `out`, `first` and `second` are columns of the record; `weights` and `bias` are places in the flat vector.
# A gather keeps its link in `second`, and the column it reads from the linked record in `first`.
INSTRUCTION = np.dtype(
    [(name, np.int64) for name in ("primitive", "out", "width", "first", "first_width", "second")]
    + [(name, np.int64) for name in ("parameter", "weights", "bias", "salt")]
    + [("amount", np.float32)],
    align=True,
)
STAGE = np.dtype([(name, np.int64) for name in ("begin", "end", "stride", "state", "shareable")], align=True)
# Rows first:first + rows of one stored (height, width) matrix: the unit in which dense parameters are updated.
# `copies` is how many entries of the full parameter each stored number stands for.
BAND = np.dtype(
    [(name, np.int64) for name in ("parameter", "matrix", "height", "width", "first", "rows", "copies")], align=True
)


def padded(width: int) -> int:
    return (width + LINE - 1) // LINE * LINE


def shifts(inputs: int) -> int:
    """How many wrapped diagonals V[i, (i + shift) % inputs] it takes to hold a symmetric slice."""
    return inputs // 2 + 1


def copies(shift: int, inputs: int) -> int:
    """The main diagonal is its own mirror image, and so is the one half-way round; the others stand for two."""
    return 1 if shift == 0 or 2 * shift == inputs else 2


@cache
def _diagonals(inputs: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    rows = np.arange(inputs)[None, :]
    return rows, (rows + np.arange(shifts(inputs))[:, None]) % inputs


@dataclass(frozen=True)
class Place:
    """A parameter, stored as `count` matrices that each map `inputs` rows to `outputs` columns."""

    parameter: Parameter
    offset: int
    count: int
    inputs: int
    outputs: int

    @classmethod
    def at(cls, offset: int, parameter: Parameter) -> "Place":
        match parameter.kind, parameter.shape:
            case Kind.TABLE, (symbols, width):
                return cls(parameter, offset, 1, symbols, width)
            case Kind.MATRIX, (outputs, inputs):
                return cls(parameter, offset, 1, inputs, outputs)
            case Kind.TENSOR, (outputs, inputs, _):
                return cls(parameter, offset, shifts(inputs), inputs, outputs)
        return cls(parameter, offset, 1, 1, parameter.shape[0])

    @property
    def height(self) -> int:
        return padded(self.inputs)

    @property
    def width(self) -> int:
        return padded(self.outputs)

    @property
    def end(self) -> int:
        return self.offset + self.count * self.height * self.width

    def bands(self, index: int) -> Iterator[tuple[int, ...]]:
        for matrix in range(0 if self.parameter.kind is Kind.TABLE else self.count):
            offset = self.offset + matrix * self.height * self.width
            for first in range(0, self.inputs, BAND_ROWS):
                rows = min(BAND_ROWS, self.inputs - first)
                yield index, offset, self.height, self.width, first, rows, copies(matrix, self.inputs)

    def pack(self, tensor: Floats, flat: Floats) -> None:
        stored = self._stored(flat)
        if self.parameter.kind is Kind.TENSOR:
            rows, columns = _diagonals(self.inputs)
            slices_last = tensor.transpose(1, 2, 0)
            stored[:] = (slices_last[rows, columns] + slices_last[columns, rows]) / 2
        else:
            stored[0] = tensor.T if self.parameter.kind is Kind.MATRIX else tensor

    def unpack(self, flat: Floats) -> Floats:
        stored = self._stored(flat)
        if self.parameter.kind is Kind.TENSOR:
            rows, columns = _diagonals(self.inputs)
            slices_last = np.empty((self.inputs, self.inputs, self.outputs), np.float32)
            slices_last[rows, columns] = slices_last[columns, rows] = stored
            return slices_last.transpose(2, 0, 1).copy()
        return (stored[0].T if self.parameter.kind is Kind.MATRIX else stored).reshape(self.parameter.shape).copy()

    def norm(self, flat: Floats) -> float:
        matrices = flat[self.offset : self.end].reshape(self.count, -1)
        squares = np.einsum("ij,ij->i", matrices, matrices)
        return float(
            np.sqrt(sum(copies(matrix, self.inputs) * square for matrix, square in enumerate(squares.tolist())))
        )

    def _stored(self, flat: Floats) -> Floats:
        matrices = flat[self.offset : self.end].reshape(self.count, self.height, self.width)
        return matrices[:, : self.inputs, : self.outputs]


class Layout:
    """A program as integer tables, so that an executor compiles once, whatever the model."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.size = self.dense_size = 0
        placed = {}
        for parameter in sorted(program.parameters, key=lambda parameter: parameter.kind is Kind.TABLE):
            placed[parameter] = Place.at(self.size, parameter)
            self.size = placed[parameter].end
            if parameter.kind is not Kind.TABLE:
                self.dense_size = self.size
        self.places = tuple(placed[parameter] for parameter in program.parameters)
        self.bands = np.array([band for index, place in enumerate(self.places) for band in place.bands(index)], BAND)
        self.columns: dict[Value, int] = {}
        strides = [self._place_values(stage) for stage in program.stages]
        ends = np.cumsum([len(stage.values) for stage in program.stages]).tolist()
        states = [sum(padded(part.width) for part in stage.state) for stage in program.stages]
        # Without noise, rows of such a stage that have one symbol have one state, which is worth computing only once.
        primitives = [{value.primitive for value in stage.values} for stage in program.stages]
        shareable = [Primitive.GATHER not in used and Primitive.AFFINE in used for used in primitives]
        self.stages = np.array(list(zip([0, *ends], ends, strides, states, shareable, strict=False)), STAGE)
        values = [value for stage in program.stages for value in stage.values]
        self.instructions = np.array([self._encode(value, salt) for salt, value in enumerate(values)], INSTRUCTION)

    def pack(self, tensors: Mapping[str, Floats], flat: Floats) -> None:
        for place in self.places:
            place.pack(tensors[place.parameter.name], flat)

    def unpack(self, flat: Floats) -> dict[str, Floats]:
        return {place.parameter.name: place.unpack(flat) for place in self.places}

    def _place_values(self, stage: Stage) -> int:
        column = 0
        for value in dict.fromkeys(stage.state + stage.values):
            self.columns[value] = column
            column += padded(value.width)
        # With an odd number of lines to a record, one column of many records spreads over all the cache's sets.
        return column | LINE

    def _encode(self, value: Value, salt: int) -> tuple[float, ...]:
        columns = [self.columns[source] for source in value.inputs] or [value.part * padded(value.width), value.link]
        indices = [self.program.parameters.index(parameter) for parameter in value.parameters]
        offsets = [self.places[index].offset for index in indices] or [0]
        return (
            *(value.primitive, self.columns[value], value.width),
            *(columns[0], value.inputs[0].width if value.inputs else 0, columns[-1]),
            *(indices[0] if indices else 0, offsets[0], offsets[-1], salt, value.amount),
        )
