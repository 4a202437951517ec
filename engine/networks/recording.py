"""A cell as plain data: the operations that it recorded, which can be played again without its Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from ...kernels.ops import CellOps, Parameter, ProgramError, Value, Weights
from ...kernels.program import Stage, State

type Operation = dict[str, Any]


@dataclass(frozen=True)
class Recording:
    """Values are numbered from 0: first any that the cell is given, and then one for each operation."""

    operations: Sequence[Operation]
    state: Sequence[int]

    @classmethod
    def of(cls, stage: Stage, given: int = 0, suffix: str = "") -> "Recording":
        """The stage's first `given` values are not the cell's own, which sees only the last of them."""
        seen = stage.values[max(given - 1, 0) :]
        numbers = {value: number for number, value in enumerate(seen)}
        operations = [_operation(value, numbers, suffix) for value in stage.values[given:]]
        return cls(operations, [numbers[part] for part in stage.state])

    def play(self, ops: CellOps, *given: Value) -> State:
        """Every operation passes the checks that the cell's own did, so a recording from a file is no less safe."""
        values = dict(enumerate(given))
        for operation in self.operations:
            value = _played(ops, operation, [values[number] for number in operation["inputs"]])
            values[len(values)] = value.named(operation["name"]) if operation["name"] else value
        return tuple(values[number] for number in self.state)


def _operation(value: Value, numbers: Mapping[Value, int], suffix: str) -> Operation:
    return {
        "primitive": value.primitive.name.lower(),
        "inputs": [numbers[source] for source in value.inputs],
        "width": value.width,
        "weights": [_weights(parameter, suffix) for parameter in value.parameters],
        "link": value.link,
        "part": value.part,
        "amount": value.amount,
        "name": value.name,
    }


def _weights(parameter: Parameter, suffix: str) -> dict[str, Any]:
    facts = {one.name: getattr(parameter, one.name) for one in fields(Weights)}
    return facts | {"name": parameter.name.removesuffix(suffix)}


def _played(ops: CellOps, operation: Operation, inputs: Sequence[Value]) -> Value:
    weights = [Weights(**one) for one in operation["weights"]]
    match operation["primitive"], inputs, weights:
        case "gather", [], []:
            return ops.gather(operation["link"], operation["width"], operation["part"])
        case "concat", [first, second], []:
            return ops.concat(first, second)
        case "affine", [x], [matrix, bias]:
            return ops.affine(x, operation["width"], matrix, bias)
        case "bilinear", [x], [tensor]:
            return ops.bilinear(x, operation["width"], tensor)
        case "add", [first, second], []:
            return ops.add(first, second, operation["amount"])
        case "multiply", [first, second], []:
            return ops.multiply(first, second)
        case "tanh", [x], []:
            return ops.tanh(x)
        case "sigmoid", [x], []:
            return ops.sigmoid(x)
        case "relu", [x], []:
            return ops.relu(x)
        case "dropout", [x], []:
            return ops.dropout(x, operation["amount"])
    raise ProgramError(f"a cell has no operation {operation['primitive']!r:.40} with {len(inputs)} inputs")
