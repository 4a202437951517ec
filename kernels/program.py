"""A model as a short list of stages, each a recorded list of primitive operations."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from .ops import Kind, Ops, Parameter, Primitive, ProgramError, Value

MOST_DENSE_WEIGHTS = 400_000_000

type State = Value | tuple[Value, ...]
type Cell = Callable[[Ops], State]


class Definition(NamedTuple):
    """A stage, before it is recorded. A bare cell will do for one that reads no other row."""

    cell: Cell
    links: Sequence[Sequence[str]] = ()  # for each link, the stages that it may point to: earlier ones, or this one
    suffix: str = ""  # ends the names of its parameters


type Definitions = Mapping[str, Cell | Definition]


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    values: tuple[Value, ...]
    state: tuple[Value, ...]  # the parts that other rows may gather, all of one width

    @property
    def widths(self) -> tuple[int, ...]:
        return tuple(part.width for part in self.state)


@dataclass(frozen=True, eq=False)
class Program:
    stages: tuple[Stage, ...]
    parameters: tuple[Parameter, ...]

    @classmethod
    def record(cls, definitions: Definitions) -> "Program":
        """Makes a stage of each cell, in order. The last stage's state is the model's output."""
        stages: dict[str, Stage] = {}
        parameters: dict[str, Parameter] = {}
        for name, given in definitions.items():
            definition = given if isinstance(given, Definition) else Definition(given)
            stages[name] = _record_stage(name, definition, stages, parameters)
            if not _gathers_own_state_rightly(stages[name], definition):
                # Only now is its state known. Recording it again raises at the very operation that is wrong.
                _record_stage(name, definition, stages, parameters)
                raise ProgramError(f"“{name}” gathers a state that it does not have")
        dense = sum(math.prod(one.shape) for one in parameters.values() if one.kind is not Kind.TABLE)
        if dense > MOST_DENSE_WEIGHTS:
            raise ProgramError(f"it has {dense:,} weights, and the limit is {MOST_DENSE_WEIGHTS:,}")
        return cls(tuple(stages.values()), tuple(parameters.values()))

    @property
    def stage_names(self) -> list[str]:
        return [stage.name for stage in self.stages]

    def stage(self, name: str) -> Stage:
        return self.stages[self.stage_names.index(name)]

    @property
    def output(self) -> Value:
        return self.stages[-1].state[0]

    def yielding(self, value: Value) -> "Program":
        """The same network with another of the last stage's values as its output."""
        return replace(self, stages=(*self.stages[:-1], replace(self.stages[-1], state=(value,))))

    @property
    def output_width(self) -> int:
        return self.output.width


def _record_stage(
    name: str, definition: Definition, stages: Mapping[str, Stage], parameters: dict[str, Parameter]
) -> Stage:
    sources = []
    for link in definition.links:
        for source in link:
            _check_source(name, source, stages)
        sources.append({source: stages[source].widths for source in link if source in stages})
    values: list[Value] = []
    state = definition.cell(Ops(values, parameters, sources, definition.suffix))
    parts = tuple(state) if isinstance(state, tuple | list) else (state,)
    _check_state(name, parts, values)
    return Stage(name, tuple(values), parts)


def _check_source(name: str, source: str, stages: Mapping[str, Stage]) -> None:
    if source not in (*stages, name):
        raise ProgramError(f"“{name}” links to “{source}”, which is not an earlier stage")
    if source in stages and any(part.primitive is Primitive.SOFTMAX_LOSS for part in stages[source].state):
        raise ProgramError(f"“{name}” cannot read the probabilities of softmax_loss in “{source}”")


def _check_state(name: str, parts: tuple[Value, ...], values: list[Value]) -> None:
    if not parts or not all(isinstance(part, Value) and part in values for part in parts):
        raise ProgramError(f"the cell for “{name}” must return one of its own values, or a tuple of them")
    widths = [part.width for part in parts]
    if len(set(widths)) > 1:
        raise ProgramError(f"the parts of the state of “{name}” must have one width, not {', '.join(map(str, widths))}")
    if len(set(parts)) < len(parts):
        raise ProgramError(f"the cell for “{name}” returns one value twice")


def _gathers_own_state_rightly(stage: Stage, definition: Definition) -> bool:
    return all(
        stage.widths[value.part : value.part + 1] == (value.width,)
        for value in stage.values
        if value.primitive is Primitive.GATHER and stage.name in definition.links[value.link]
    )
