"""What the rows and the columns of a parameter stand for, read from the recorded operations."""

from collections.abc import Sequence
from typing import NamedTuple

from ...kernels.ops import Primitive, Value
from ...kernels.program import Program
from ..networks.architecture import CLASSIFIER_STAGE
from ..networks.parameter_names import ParameterUse, gate_fed_by


class AxisPart(NamedTuple):
    name: str
    size: int


class WeightAxis(NamedTuple):
    """Vectors laid end to end, such as the left child and the right; or entries with `labels`, such as classes."""

    parts: tuple[AxisPart, ...]
    labels: Sequence[str] = ()

    @classmethod
    def of_units(cls, name: str, size: int) -> "WeightAxis":
        return cls((AxisPart(name, size),))

    @classmethod
    def labelled(cls, name: str, labels: Sequence[str]) -> "WeightAxis":
        return cls((AxisPart(name, len(labels)),), labels)

    def tell(self, index: int) -> str:
        """Such as "right child, unit 3"."""
        if self.labels:
            return f"“{self.labels[index]}”"
        for part in self.parts:
            if index < part.size:
                return f"{part.name}, unit {index}"
            index -= part.size
        raise IndexError(index)


def input_axis(use: ParameterUse) -> WeightAxis:
    return WeightAxis(tuple(_parts_of(use.value.inputs[0], _unnamed_input(use))))


def output_axis(program: Program, use: ParameterUse) -> WeightAxis:
    state = "new state" if use.lane else "node's vector"
    return WeightAxis.of_units(gate_fed_by(program, use) or state, use.value.width)


def _parts_of(value: Value, unnamed: str) -> list[AxisPart]:
    if value.name:
        return [AxisPart(value.name, value.width)]
    if value.primitive is Primitive.DROPOUT:
        return _parts_of(value.inputs[0], unnamed)
    if value.primitive is Primitive.CONCAT:
        parts = [part for source in value.inputs for part in _parts_of(source, unnamed)]
        if any(part.name != unnamed for part in parts):
            return parts
    return [AxisPart(unnamed, value.width)]


def _unnamed_input(use: ParameterUse) -> str:
    if use.stage.name == CLASSIFIER_STAGE:
        return "vector to classify"
    if use.lane and use.reads_lane_input:
        return "layer below" if use.lane.layer else "word vector"
    return "input"
