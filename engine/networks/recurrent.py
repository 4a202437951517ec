"""Recurrent networks: each phrase is read word by word, and its last state is classified.

A lane has two stages: one that multiplies its inputs by W, all at once and in the first layer only once for each
word, and one that takes the steps.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ...kernels.graph import Graph, Ints
from ...kernels.ops import CellOps, Ops, ProgramError, Value, Weights
from ...kernels.program import Definition, Program, Stage, State
from ..data.chains import Lane
from ..data.trees import Treebank
from .architecture import CLASSIFIER_STAGE, PHRASE_STAGE, WORD_STAGE, Architecture, Targets
from .lanes import (
    INPUT,
    PREVIOUS,
    Spans,
    both_ways,
    directions,
    inputs_stage,
    lanes,
    side_by_side,
    span_graph,
    suffix_of,
    top_layer_links,
)
from .recording import Recording
from .settings import Settings

_GATED_DEFAULTS = {"dropout": 0.4, "cell_dropout": 0.12, "gain": 0.3, "root_weight": 3.0}
_IDENTITY_INPUT_GAIN = 0.1  # a state that begins as a running sum of its inputs needs them small


class Step:
    """What a recurrent cell has to work with. Gate g has the parameters W_g and b_g, and U_g and c_g."""

    def __init__(self, ops: CellOps, settings: Settings, network: "RecurrentNetwork") -> None:
        self.settings = settings
        self._ops = ops
        self._network = network
        self.state = self.previous(0).named("previous state")

    def previous(self, part: int) -> Value:
        """One part of what the step before returned."""
        return self._ops.gather(PREVIOUS, self.settings.dim, part)

    def from_input(self, gate: str) -> Value:
        """W·x + b."""
        gates = list(self._network.gates)
        if gate not in gates:
            raise ProgramError(f"there is no gate {gate!r}; the cell's gates are {', '.join(gates)}")
        return self._ops.gather(INPUT, self.settings.dim, gates.index(gate))

    def from_state(self, gate: str) -> Value:
        """U·h + c."""
        matrix = Weights(f"U_{gate}", gain=self.settings.gain, rate=self._network.state_rate)
        if self.settings.init == "identity":
            matrix = replace(matrix, spread=0.0, identity=1.0)
        return self._ops.affine(self.state, self.settings.dim, matrix, f"c_{gate}")

    def both(self, gate: str) -> Value:
        return self._ops.add(self.from_input(gate), self.from_state(gate))


@dataclass(frozen=True, kw_only=True, eq=False)
class RecurrentNetwork(Architecture):
    gates: str  # a letter for each
    step: Callable[[CellOps, Step], State]
    biases: Mapping[str, float] = field(default_factory=dict)  # where a gate's bias starts, if not at 0
    keeping: Mapping[str, int] = field(default_factory=dict)  # gates that keep memory when open (1) or shut (−1)
    input_rate: float = 1.0  # times the learning rate, for each W
    state_rate: float = 1.0  # and each U
    options: Sequence[str] = ("layers", "bidirectional", "gain")
    defaults: Mapping[str, Any] = field(default_factory=lambda: _GATED_DEFAULTS)
    pretrained_defaults: Mapping[str, Any] = field(default_factory=lambda: {"word_rate": 0.3})

    def lane_stages(
        self,
        settings: Settings,
        reading: str = WORD_STAGE,
        in_decoder: bool = False,
        first_states: Callable[[Lane], Sequence[str]] = lambda _: (),
    ) -> dict[str, Definition]:
        """They read vectors of the size `settings.embed` from the stage `reading`.

        `first_states` names the stages that a lane may take its first state from.
        """
        own = lanes(settings, in_decoder)
        stages = {}
        for lane in own:
            below = [[other.title] for other in own if other.layer == lane.layer - 1]
            inputs = partial(self._inputs, settings, len(below))
            stages[inputs_stage(lane)] = Definition(inputs, below or [[reading]], suffix_of(lane))
            links = [[lane.title, *first_states(lane)], [inputs_stage(lane)]]
            stages[lane.title] = Definition(partial(self._step, settings), links, suffix_of(lane))
        return stages

    def state_parts(self, settings: Settings) -> int:
        return len(self._first_lane(settings).state)

    def program(self, settings: Settings, words: int, classes: int) -> Program:
        width = settings.dim * directions(settings)
        return Program.record(
            {
                WORD_STAGE: lambda ops: self.word_vector(ops, settings, words),
                **self.lane_stages(settings),
                PHRASE_STAGE: Definition(lambda ops: both_ways(ops, settings), top_layer_links(settings)),
                CLASSIFIER_STAGE: self.classifier_stage([PHRASE_STAGE], width, classes, settings.cell_dropout),
            }
        )

    def graph(self, program: Program, settings: Settings, trees: Treebank, symbols: Ints, targets: Targets) -> Graph:
        first, end = trees.spans()
        spans = Spans(trees.word_starts(), trees.starts, first, end - first)
        is_word = trees.words >= 0
        unknown_rate = np.broadcast_to(targets.unknown_rate, is_word.shape)[is_word]
        return span_graph(program, settings, spans, symbols[is_word], targets._replace(unknown_rate=unknown_rate))

    def root_graph(self, program: Program, settings: Settings, trees: Treebank, symbols: Ints) -> tuple[Graph, Ints]:
        graph = span_graph(program, settings, Spans.whole(trees.word_starts()), symbols[trees.words >= 0], Targets())
        return graph, np.arange(len(trees), dtype=np.int32)

    def recordings(self, settings: Settings) -> dict[str, Recording]:
        return {"step": Recording.of(self._first_lane(settings), given=1, suffix=suffix_of(lanes(settings)[0]))}

    def _first_lane(self, settings: Settings) -> Stage:
        return self.program(settings, words=1, classes=2).stage(lanes(settings)[0].title)

    def _inputs(self, settings: Settings, lanes_below: int, ops: Ops) -> State:
        if lanes_below:
            x = ops.dropout(side_by_side(ops, settings.dim, lanes_below), settings.cell_dropout)
        else:
            x = ops.gather(0, settings.embed)
        gain = _IDENTITY_INPUT_GAIN if settings.init == "identity" else 1.0
        products = []
        for gate in self.gates:
            matrix = Weights(f"W_{gate}", gain=gain, rate=self.input_rate)
            bias = Weights(f"b_{gate}", mean=self.biases.get(gate, 0.0))
            products.append(ops.affine(x, settings.dim, matrix, bias))
        return tuple(products)

    def _step(self, settings: Settings, ops: Ops) -> State:
        return self.step(ops.for_cell(), Step(ops.for_cell(), settings, self))
