"""The cell language: primitive operations on one row, checked as they are recorded.

The kernels trust every width and every link, so whatever would make them read or write astray is refused here.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from numbers import Integral, Real

MOST_UNITS = 65_536  # in one value
MOST_OPERATIONS = 1000  # in one stage


class ProgramError(ValueError):
    """A cell that cannot be run. The message names the operation and its widths."""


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
class Weights:
    """Stands in place of a parameter's name, to say how it starts and learns.

    It starts as gain × (mean + spread × Gaussian noise + identity × the identity matrix).
    """

    name: str
    mean: float = 0.0
    spread: float | None = None  # by default it suits the number of inputs, and a bias has none
    identity: float = 0.0
    gain: float = 1.0
    rate: float = 1.0  # times the learning rate
    decays: bool = True  # whether L2 applies to a matrix or tensor


@dataclass(frozen=True, kw_only=True)
class Parameter(Weights):
    kind: Kind
    shape: tuple[int, ...]
    saved: bool = True  # false for a table of slots, which holds passing states and is no part of the model

    @property
    def family(self) -> str:
        """What a plot calls it: W for W_i, W_f and the like."""
        return self.name.partition("_")[0]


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
        self.name = str(name)
        return self


# For each link, the stages that it may point to, each with the widths of its state's parts.
type LinkSources = Sequence[dict[str, tuple[int, ...]]]


class CellOps:
    """Records what a cell does to one row. Parameters are declared where they are used, and shared by name."""

    def __init__(
        self, values: list[Value], parameters: dict[str, Parameter], sources: LinkSources = (), suffix: str = ""
    ) -> None:
        """It adds to `values` and `parameters`. `suffix` ends its parameters' names, so each layer has its own."""
        self._values = values
        self._parameters = parameters
        self._sources = sources
        self._suffix = suffix

    def gather(self, link: int, width: int, part: int = 0) -> Value:
        """One part of the state of the row that this row's `link` points to; zeros where it points nowhere."""
        width = _whole("gather", "width", width, 1, MOST_UNITS)
        link = _whole("gather", "link", link, 0, len(self._sources) - 1)
        part = _whole("gather", "part", part, 0, MOST_OPERATIONS)
        for stage, widths in self._sources[link].items():
            if widths[part : part + 1] != (width,):
                raise ProgramError(
                    f"gather asks for part {part} with width {width}, but the state of “{stage}” has {_told(widths)}"
                )
        return self._record(Value(Primitive.GATHER, width, link=link, part=part))

    def concat(self, first: Value, second: Value) -> Value:
        self._check_inputs("concat", first, second)
        width = _whole("concat", "width", first.width + second.width, 1, MOST_UNITS)
        return self._record(Value(Primitive.CONCAT, width, (first, second)))

    def affine(self, x: Value, width: int, matrix: str | Weights, bias: str | Weights) -> Value:
        self._check_inputs("affine", x)
        width = _whole("affine", "width", width, 1, MOST_UNITS)
        parameters = (
            self._declare("affine", matrix, Kind.MATRIX, (width, x.width)),
            self._declare("affine", bias, Kind.BIAS, (width,)),
        )
        return self._record(Value(Primitive.AFFINE, width, (x,), parameters))

    def bilinear(self, x: Value, width: int, tensor: str | Weights) -> Value:
        """x'V[k]x for each slice k."""
        self._check_inputs("bilinear", x)
        width = _whole("bilinear", "width", width, 1, MOST_UNITS)
        parameter = self._declare("bilinear", tensor, Kind.TENSOR, (width, x.width, x.width))
        return self._record(Value(Primitive.BILINEAR, width, (x,), (parameter,)))

    def add(self, first: Value, second: Value, factor: float = 1.0) -> Value:
        """first + factor × second."""
        return self._unit_by_unit(Primitive.ADD, first, second, amount=_finite("add", "factor", factor))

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
        self._check_inputs("dropout", x)
        if not 0 <= _finite("dropout", "rate", rate) <= 0.99:
            raise ProgramError(f"dropout needs a rate from 0 to 0.99, not {rate}")
        return self._unit_by_unit(Primitive.DROPOUT, x, amount=float(rate)) if rate else x

    def _unit_by_unit(self, primitive: Primitive, *inputs: Value, amount: float = 0.0) -> Value:
        operation = primitive.name.lower()
        self._check_inputs(operation, *inputs)
        if inputs[0].width != inputs[-1].width:
            raise ProgramError(f"{operation} needs inputs of one width, not {inputs[0].width} and {inputs[-1].width}")
        return self._record(Value(primitive, inputs[0].width, inputs, amount=amount))

    def _check_inputs(self, operation: str, *inputs: object) -> None:
        for value in inputs:
            if not isinstance(value, Value):
                raise ProgramError(f"{operation} takes what other operations return, not {value!r:.40}")
            if value not in self._values:
                raise ProgramError(f"{operation} is given a value of width {value.width} from another cell")
            if value.primitive is Primitive.SOFTMAX_LOSS:
                raise ProgramError(f"{operation} cannot read the {value.width} probabilities of softmax_loss")

    def _declare(
        self, operation: str, given: str | Weights, kind: Kind, shape: tuple[int, ...], saved: bool = True
    ) -> Parameter:
        weights = given if isinstance(given, Weights) else Weights(given)
        _check_weights(operation, weights)
        name = weights.name + self._suffix
        parameter = Parameter(**{**vars(weights), "name": name}, kind=kind, shape=shape, saved=saved)
        earlier = self._parameters.setdefault(name, parameter)
        if (earlier.kind, earlier.shape) != (kind, shape):
            raise ProgramError(
                f"{operation} needs {name} to be a {kind.value} of shape {shape}, "
                f"but it is already a {earlier.kind.value} of shape {earlier.shape}"
            )
        if earlier != parameter:
            raise ProgramError(f"{operation} declares {name} again, to start or learn in another way")
        return parameter

    def _record(self, value: Value) -> Value:
        if len(self._values) >= MOST_OPERATIONS:
            raise ProgramError(f"a cell may have up to {MOST_OPERATIONS:,} operations")
        self._values.append(value)
        return value


class Ops(CellOps):
    """With the primitives that use a row's symbol, whose meaning only the code that builds the graph knows."""

    def for_cell(self) -> CellOps:
        """Records into the same stage."""
        return CellOps(self._values, self._parameters, self._sources, self._suffix)

    def lookup(self, table: str | Weights, symbols: int, width: int) -> Value:
        """The table's entry for this row's symbol."""
        parameter = self._table("lookup", table, symbols, width, saved=True)
        return self._record(Value(Primitive.LOOKUP, parameter.shape[1], (), (parameter,)))

    def recall(self, table: str, slots: int, width: int) -> Value:
        """As `lookup`, of what `keep` left in an earlier pass. No gradient goes back through it."""
        parameter = self._table("recall", table, slots, width, saved=False)
        return self._record(Value(Primitive.RECALL, parameter.shape[1], (), (parameter,)))

    def keep(self, x: Value, table: str, slots: int) -> Value:
        """Writes `x` to the table's entry for this row's symbol, which no other example of the pass may use."""
        self._check_inputs("keep", x)
        parameter = self._table("keep", table, slots, x.width, saved=False)
        return self._record(Value(Primitive.KEEP, x.width, (x,), (parameter,)))

    def softmax_loss(self, logits: Value) -> Value:
        """Class probabilities, adding the row's weighted cross-entropy to the loss. Nothing may read them."""
        return self._unit_by_unit(Primitive.SOFTMAX_LOSS, logits)

    def squared_loss(self, error: Value) -> Value:
        """Passes `error` on, adding half its weighted squared length to the loss."""
        return self._unit_by_unit(Primitive.SQUARED_LOSS, error)

    def _table(self, operation: str, table: str | Weights, entries: int, width: int, saved: bool) -> Parameter:
        shape = (_whole(operation, "size", entries, 1, 2**31 - 1), _whole(operation, "width", width, 1, MOST_UNITS))
        return self._declare(operation, table, Kind.TABLE, shape, saved)


def _told(widths: tuple[int, ...]) -> str:
    if len(widths) == 1:
        return f"one part, of width {widths[0]}"
    return f"{len(widths)} parts, of widths {', '.join(map(str, widths))}"


def _whole(operation: str, what: str, number: object, low: int, high: int) -> int:
    if high < low:
        raise ProgramError(f"{operation} has nothing to read here, since this cell has no {what}s")
    if not isinstance(number, Integral) or not low <= int(number) <= high:
        raise ProgramError(f"{operation} needs a {what} from {low} to {high:,}, not {number!r:.40}")
    return int(number)


def _finite(operation: str, what: str, number: object) -> float:
    if not isinstance(number, Real) or not math.isfinite(number) or abs(float(number)) > 1e30:
        raise ProgramError(f"{operation} needs a number for its {what}, not {number!r:.40}")
    return float(number)


def _check_weights(operation: str, weights: Weights) -> None:
    # In a file, a slash parts a group from a name, and a leading underscore is safetensors' own.
    if not (isinstance(weights.name, str) and weights.name[:1].isalpha() and "/" not in weights.name):
        raise ProgramError(f"{operation} needs a name that starts with a letter and has no /, not {weights.name!r:.40}")
    for what in ("mean", "identity", "gain"):
        _finite(operation, what, getattr(weights, what))
    if min(_finite(operation, "spread", weights.spread or 0), _finite(operation, "rate", weights.rate)) < 0:
        raise ProgramError(f"{operation} needs a spread and a rate of 0 or more for {weights.name}")
