"""What each parameter is for, in words. It is read from the recorded operations, so a user's cell is told too."""

from collections.abc import Iterator
from typing import NamedTuple

from ...kernels.ops import Kind, Parameter, Primitive, Value
from ...kernels.program import Program, Stage
from ..data.chains import Lane
from ..errors import InputError
from .architecture import CLASSIFIER_STAGE, WORD_STAGE, WORD_TABLE
from .lanes import INPUT, inputs_stage

_NONLINEAR = (Primitive.TANH, Primitive.SIGMOID, Primitive.RELU)


class ParameterUse(NamedTuple):
    """The first operation that uses a parameter."""

    parameter: Parameter
    stage: Stage
    value: Value
    lane: Lane | None  # in a recurrent network, the layer and direction that the stage belongs to

    @property
    def reads_lane_input(self) -> bool:
        """Whether it is part of W·x + b, and not of U·h + c."""
        return self.lane is not None and self.stage.name == inputs_stage(self.lane)


def describe_parameter(program: Program, name: str) -> str:
    """Such as "word vectors", "composition matrix", "tensor" or "left forget gate's matrix"."""
    use = parameter_use(program, name)
    if use.parameter.kind is Kind.TABLE:
        return _describe_table(use.parameter)
    noun: str = use.parameter.kind.value
    if use.stage.name == CLASSIFIER_STAGE:
        return f"classifier {noun}"
    if use.lane:
        noun = f"input {noun}" if use.reads_lane_input else f"recurrent {noun}"
    if gate := gate_fed_by(program, use):
        noun = f"{gate}'s {noun}"
    elif not use.lane and use.stage.name != WORD_STAGE and use.parameter.kind is not Kind.TENSOR:
        noun = f"composition {noun}"
    if use.stage.name == WORD_STAGE:
        return f"{noun} for words"
    if use.lane and len(_lanes_of(program)) > 1:
        return f"{noun}, {use.lane.title}"
    return noun


def parameter_groups(program: Program) -> dict[str, list[str]]:
    """The learned parameters' names, under a few headings. A gated cell has too many to tell apart in a plot."""
    groups: dict[str, list[str]] = {}
    for parameter in program.parameters:
        if parameter.saved:
            groups.setdefault(_group_of(parameter_use(program, parameter.name)), []).append(parameter.name)
    return {
        describe_parameter(program, names[0]) if len(names) == 1 and heading != "biases" else heading: names
        for heading, names in groups.items()
    }


def parameter_use(program: Program, name: str) -> ParameterUse:
    for stage in program.stages:
        for value in stage.values:
            for parameter in value.parameters:
                if parameter.name == name:
                    return ParameterUse(parameter, stage, value, _lane_of(program, stage))
    raise InputError(f"this network has no parameter {name}")


def gate_fed_by(program: Program, use: ParameterUse) -> str:
    """The name of the first nonlinearity that the operation reaches, unless that is the cell's state itself."""
    stage = use.stage
    reached = {use.value}
    if use.lane and use.reads_lane_input:
        stage = program.stage(use.lane.title)
        reached = set(_gathers_of(stage, part=use.stage.state.index(use.value)))
    for value in stage.values:
        if reached.isdisjoint(value.inputs):
            continue
        if value.primitive in _NONLINEAR:
            return "" if value in stage.state else value.name
        reached.add(value)
    return ""


def _group_of(use: ParameterUse) -> str:
    if use.stage.name == CLASSIFIER_STAGE:
        return "classifier"
    match use.parameter.kind:
        case Kind.TABLE:
            return _describe_table(use.parameter)
        case Kind.TENSOR:
            return "tensors"
        case Kind.BIAS:
            return "biases"
    if use.lane:
        return "input matrices" if use.reads_lane_input else "recurrent matrices"
    return "word matrices" if use.stage.name == WORD_STAGE else "composition matrices"


def _describe_table(table: Parameter) -> str:
    if not table.saved:
        return "carried states"
    return "word vectors" if table.name == WORD_TABLE else "decoder's word vectors"


def _gathers_of(stage: Stage, part: int) -> Iterator[Value]:
    for value in stage.values:
        if value.primitive is Primitive.GATHER and value.link == INPUT and value.part == part:
            yield value


def _lanes_of(program: Program) -> list[Lane]:
    names = program.stage_names
    possible = [
        Lane(layer, backward, in_decoder)
        for layer in range(len(names))
        for backward in (False, True)
        for in_decoder in (False, True)
    ]
    return [lane for lane in possible if lane.title in names]


def _lane_of(program: Program, stage: Stage) -> Lane | None:
    for lane in _lanes_of(program):
        if stage.name in (lane.title, inputs_stage(lane)):
            return lane
    return None
