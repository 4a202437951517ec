"""A model as a short list of stages, each a recorded list of primitive operations."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, IntEnum


class Primitive(IntEnum):
    LOOKUP = 0
    GATHER = 1
    CONCAT = 2
    AFFINE = 3
    BILINEAR = 4
    ADD = 5
    MULTIPLY = 6
    TANH = 7
    SIGMOID = 8
    RELU = 9
    DROPOUT = 10
    SOFTMAX_LOSS = 11
    SQUARED_LOSS = 12
    RECALL = 13
    KEEP = 14


class Kind(Enum):
    TABLE = "table"  # (symbols, width); only the rows a batch touched are updated
    MATRIX = "matrix"  # (outputs, inputs)
    BIAS = "bias"  # (outputs,)
    TENSOR = "tensor"  # (outputs, inputs, inputs); only each slice's symmetric part has any effect


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    shape: tuple[int, ...]


@dataclass(eq=False)
class Value:
    """One operation and the vector it yields for each row of its stage."""

    primitive: Primitive
    width: int
    inputs: tuple["Value", ...] = ()
    parameters: tuple[Parameter, ...] = ()
    link: int = 0
    part: int = 0
    amount: float = 0.0  # a dropout rate, or the factor on an addition's second term
    name: str = ""

    def named(self, name: str) -> "Value":
        """Names the value, which is what makes it appear in the inspector."""
        self.name = name
        return self


class Ops:
    """Records what a cell does to one row. Parameters are declared where they are used, and shared by name."""

    def __init__(self) -> None:
        self.values: list[Value] = []

    def lookup(self, table: str, symbols: int, width: int) -> Value:
        """The table's entry for this row's symbol."""
        return self._record(Value(Primitive.LOOKUP, width, (), (Parameter(table, Kind.TABLE, (symbols, width)),)))

    def recall(self, table: str, slots: int, width: int) -> Value:
        """As `lookup`, of what `keep` left in an earlier pass. No gradient goes back through it."""
        return self._record(Value(Primitive.RECALL, width, (), (Parameter(table, Kind.TABLE, (slots, width)),)))

    def keep(self, x: Value, table: str, slots: int) -> Value:
        """Writes `x` to the table's entry for this row's symbol, which no other example of the pass may use."""
        return self._record(Value(Primitive.KEEP, x.width, (x,), (Parameter(table, Kind.TABLE, (slots, x.width)),)))

    def gather(self, link: int, width: int, part: int = 0) -> Value:
        """One part of the state of the row that this row's `link` points to; zeros where it points nowhere."""
        return self._record(Value(Primitive.GATHER, width, link=link, part=part))

    def concat(self, first: Value, second: Value) -> Value:
        return self._record(Value(Primitive.CONCAT, first.width + second.width, (first, second)))

    def affine(self, x: Value, width: int, matrix: str, bias: str) -> Value:
        parameters = (Parameter(matrix, Kind.MATRIX, (width, x.width)), Parameter(bias, Kind.BIAS, (width,)))
        return self._record(Value(Primitive.AFFINE, width, (x,), parameters))

    def bilinear(self, x: Value, width: int, tensor: str) -> Value:
        """x'V[k]x for each slice k."""
        parameter = Parameter(tensor, Kind.TENSOR, (width, x.width, x.width))
        return self._record(Value(Primitive.BILINEAR, width, (x,), (parameter,)))

    def add(self, first: Value, second: Value, factor: float = 1.0) -> Value:
        """first + factor × second."""
        return self._unit_by_unit(Primitive.ADD, first, second, amount=factor)

    def multiply(self, first: Value, second: Value) -> Value:
        return self._unit_by_unit(Primitive.MULTIPLY, first, second)

    def tanh(self, x: Value) -> Value:
        return self._unit_by_unit(Primitive.TANH, x)

    def sigmoid(self, x: Value) -> Value:
        return self._unit_by_unit(Primitive.SIGMOID, x)

    def relu(self, x: Value) -> Value:
        return self._unit_by_unit(Primitive.RELU, x)

    def dropout(self, x: Value, rate: float) -> Value:
        """Zeroes units while training and scales up the rest; otherwise passes `x` on."""
        return self._unit_by_unit(Primitive.DROPOUT, x, amount=rate) if rate else x

    def softmax_loss(self, logits: Value) -> Value:
        """Class probabilities, adding the row's weighted cross-entropy to the loss. Nothing may read them."""
        return self._unit_by_unit(Primitive.SOFTMAX_LOSS, logits)

    def squared_loss(self, error: Value) -> Value:
        """Passes `error` on, adding half its weighted squared length to the loss."""
        return self._unit_by_unit(Primitive.SQUARED_LOSS, error)

    def _unit_by_unit(self, primitive: Primitive, *inputs: Value, amount: float = 0.0) -> Value:
        if len({value.width for value in inputs}) != 1:
            raise ValueError(f"{primitive.name} needs inputs of one width")
        return self._record(Value(primitive, inputs[0].width, inputs, amount=amount))

    def _record(self, value: Value) -> Value:
        self.values.append(value)
        return value


Cell = Callable[[Ops], Value | tuple[Value, ...]]


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    values: tuple[Value, ...]
    state: tuple[Value, ...]  # the parts that other rows may gather, all of one width


@dataclass(frozen=True, eq=False)
class Program:
    stages: tuple[Stage, ...]
    parameters: tuple[Parameter, ...]

    @classmethod
    def record(cls, cells: Mapping[str, Cell]) -> "Program":
        """Makes a stage of each cell, in order. The last stage's state is the model's output."""
        stages = []
        for name, cell in cells.items():
            ops = Ops()
            state = cell(ops)
            stages.append(Stage(name, tuple(ops.values), state if isinstance(state, tuple) else (state,)))
        parameters = tuple(dict.fromkeys(p for stage in stages for value in stage.values for p in value.parameters))
        if len({parameter.name for parameter in parameters}) != len(parameters):
            raise ValueError("a parameter is used with two different shapes")
        return cls(tuple(stages), parameters)

    def yielding(self, value: Value) -> "Program":
        """The same network with another of the last stage's values as its output."""
        return replace(self, stages=(*self.stages[:-1], replace(self.stages[-1], state=(value,))))

    @property
    def output_width(self) -> int:
        return self.stages[-1].state[0].width
