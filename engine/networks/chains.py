"""Recurrent networks: each phrase is read word by word, and its last state is classified.

A lane is one layer in one direction. It has two stages: one that multiplies its inputs by W, all at once and in the
first layer only once for each word, and one that takes the steps.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import NOWHERE, Graph, GraphBuilder, Ints, starts_of
from ...kernels.program import Cell, Ops, Parameter, Program, Value
from ..data.trees import Treebank
from ..errors import InputError
from .architecture import Architecture, Initialiser, Targets, classify, usual_weights, word_vector
from .settings import Settings

MOST_STEPS = 50_000  # words in all the phrases of one tree; no tree of 300 words has more
_PREVIOUS = 0
_INPUT = 1
_GATED_DEFAULTS = {"dropout": 0.4, "cell_dropout": 0.12, "gain": 0.3, "root_weight": 3.0}


class Lane(NamedTuple):
    layer: int
    backward: bool
    after_encoder: bool = False

    @property
    def title(self) -> str:
        return f"{'decoder' if self.after_encoder else 'layer'} {self.layer + 1} {'←' if self.backward else '→'}"

    @property
    def suffix(self) -> str:
        """Ends the names of its parameters."""
        return f".{self.layer + 1}{'r' * self.backward}{'d' * self.after_encoder}"


def lanes(settings: Settings, after_encoder: bool = False) -> list[Lane]:
    ways = (False, True) if settings.bidirectional and not after_encoder else (False,)
    return [Lane(layer, way, after_encoder) for layer in range(settings.layers) for way in ways]


class Step:
    """What a recurrent cell has to work with. Gate g has the parameters W_g and b_g, and U_g and c_g."""

    def __init__(self, ops: Ops, settings: Settings, lane: Lane, gates: str) -> None:
        self.settings = settings
        self._ops = ops
        self._lane = lane
        self._gates = gates
        self.state = self.previous(0).named("previous state")

    def previous(self, part: int) -> Value:
        return self._ops.gather(_PREVIOUS, self.settings.dim, part)

    def from_input(self, gate: str) -> Value:
        """W·x + b."""
        return self._ops.gather(_INPUT, self.settings.dim, self._gates.index(gate))

    def from_state(self, gate: str) -> Value:
        """U·h + c."""
        name = f"{gate}{self._lane.suffix}"
        return self._ops.affine(self.state, self.settings.dim, f"U_{name}", f"c_{name}")

    def both(self, gate: str) -> Value:
        return self._ops.add(self.from_input(gate), self.from_state(gate))


def recurrent_weights(parameter: Parameter, rng: np.random.Generator, settings: Settings) -> NDArray[Any]:
    weights = usual_weights(parameter, rng, settings)
    if parameter.name.startswith("U_"):
        weights = np.eye(settings.dim) if settings.init == "identity" else weights
        weights *= settings.gain
    elif parameter.name.startswith("W_") and settings.init == "identity":
        weights /= 10  # a state then begins as a running sum of its inputs, so they must be small
    return weights


class Spans(NamedTuple):
    """Stretches of words to read, numbered through all the examples."""

    word_starts: Ints  # example i has the words word_starts[i]:word_starts[i + 1]
    starts: Ints  # and likewise the spans
    first: Ints
    length: Ints

    @classmethod
    def whole(cls, word_starts: Ints) -> "Spans":
        """One span for each example, over all of it."""
        return cls(word_starts, np.arange(len(word_starts), dtype=np.int32), word_starts[:-1], np.diff(word_starts))


class LaneRows(NamedTuple):
    """One lane's rows."""

    rows: Ints
    words: Ints  # the word that each row reads
    last: Ints  # for each span, the row that finishes it

    @property
    def by_word(self) -> Ints:
        """The rows in the order of the words, where each is read once."""
        return self.rows[np.argsort(self.words, kind="stable")]


class _Steps:
    """The rows that read the spans in one direction."""

    def __init__(self, spans: Spans, backward: bool, shared: bool) -> None:
        origins: Ints = spans.first + spans.length - 1 if backward else spans.first
        chain_of_span: Ints = np.arange(len(origins), dtype=np.int32)
        lengths = spans.length
        chain_starts = spans.starts
        if shared:
            # Spans that begin at one word are the first steps of the longest of them.
            chain_of_span = origins
            chain_starts = spans.word_starts
            origins = np.arange(spans.word_starts[-1], dtype=np.int32)
            lengths = np.zeros(len(origins), np.int32)
            np.maximum.at(lengths, chain_of_span, spans.length)
        offsets = starts_of(lengths)
        self.starts = offsets[chain_starts]
        self.rows = np.arange(offsets[-1], dtype=np.int32)
        self.level = self.rows - np.repeat(offsets[:-1], lengths)
        self.word = np.repeat(origins, lengths) + (-self.level if backward else self.level)
        self.mirrored = np.repeat(offsets[1:] - 1, lengths) - self.level  # the other direction's row, if not shared
        self.last = offsets[chain_of_span] + spans.length - 1


@dataclass(frozen=True, kw_only=True)
class RecurrentNetwork(Architecture):
    gates: str  # a letter for each
    step: Callable[[Ops, Step], Value | tuple[Value, ...]]
    options: tuple[str, ...] = ("layers", "bidirectional", "gain")
    initial: Initialiser = recurrent_weights
    defaults: Mapping[str, Any] = field(default_factory=lambda: _GATED_DEFAULTS)
    pretrained_defaults: Mapping[str, Any] = field(default_factory=lambda: {"word_rate": 0.3})

    def state_parts(self, settings: Settings) -> int:
        return len(Program.record(self.lane_cells(settings)).stages[1].state)

    def lane_cells(self, settings: Settings, after_encoder: bool = False) -> dict[str, Cell]:
        """The stages that read a sequence of vectors of the size `settings.embed`."""
        settings = replace(settings, bidirectional=False) if after_encoder else settings

        def inputs(lane: Lane, ops: Ops) -> tuple[Value, ...]:
            x = (
                ops.dropout(both_ways(ops, settings), settings.cell_dropout)
                if lane.layer
                else ops.gather(0, settings.embed)
            )
            names = [f"{gate}{lane.suffix}" for gate in self.gates]
            return tuple(ops.affine(x, settings.dim, f"W_{name}", f"b_{name}") for name in names)

        def steps(lane: Lane, ops: Ops) -> Value | tuple[Value, ...]:
            return self.step(ops, Step(ops, settings, lane, self.gates))

        cells: dict[str, Cell] = {}
        for lane in lanes(settings, after_encoder):
            cells |= {f"inputs of {lane.title}": partial(inputs, lane), lane.title: partial(steps, lane)}
        return cells

    def program(self, settings: Settings, words: int, classes: int) -> Program:
        return Program.record(
            {
                "word": lambda ops: word_vector(ops, settings, words),
                **self.lane_cells(settings),
                "phrase": lambda ops: both_ways(ops, settings),
                "classifier": lambda ops: classify(ops, settings, (1 + settings.bidirectional) * settings.dim, classes),
            }
        )

    def graph(self, settings: Settings, trees: Treebank, symbols: Ints, lesson: Targets) -> Graph:
        first, end = trees.spans()
        spans = Spans(trees.word_starts(), trees.starts, first, end - first)
        is_word = trees.words >= 0
        forget = np.broadcast_to(lesson.forget, is_word.shape)[is_word]
        return span_graph(settings, spans, symbols[is_word], lesson._replace(forget=forget))

    def root_graph(self, settings: Settings, trees: Treebank, symbols: Ints) -> tuple[Graph, Ints]:
        graph = span_graph(settings, Spans.whole(trees.word_starts()), symbols[trees.words >= 0], Targets())
        return graph, np.arange(len(trees), dtype=np.int32)


def both_ways(ops: Ops, settings: Settings) -> Value:
    """The states of a forward row and, if there is one, a backward row."""
    forward = ops.gather(0, settings.dim)
    return ops.concat(forward, ops.gather(1, settings.dim)) if settings.bidirectional else forward


def add_lanes(
    builder: GraphBuilder,
    settings: Settings,
    spans: Spans,
    words: Ints,
    apart: bool,
    initial: Sequence[Ints] | None = None,
    after_encoder: bool = False,
) -> dict[Lane, LaneRows]:
    """Adds the rows for `lane_cells`, which read the rows `words`.

    `initial` has, for each layer, a row for each span to take its first state from in place of zeros.
    """
    # Above a bidirectional layer, every step depends on where its span ends.
    shared = not apart and not (settings.bidirectional and settings.layers > 1)
    own_lanes = lanes(settings, after_encoder)
    ways = [_Steps(spans, lane.backward, shared) for lane in own_lanes if lane.layer == 0]
    readings: dict[Lane, LaneRows] = {}
    for lane in own_lanes:
        steps = ways[lane.backward]
        if lane.layer == 0:
            inputs = builder.add(spans.word_starts, words)[steps.word]
        else:
            below = (one.rows for other, one in readings.items() if other.layer == lane.layer - 1)
            inputs = builder.add(
                steps.starts, *(own if way == lane.backward else own[steps.mirrored] for way, own in enumerate(below))
            )
        previous = builder.rows + steps.rows - 1
        previous[steps.level == 0] = NOWHERE if initial is None else initial[lane.layer]
        rows = builder.add(steps.starts, previous, inputs, level=steps.level)
        readings[lane] = LaneRows(rows, steps.word, rows[steps.last])
    return readings


def top_layer(readings: Mapping[Lane, LaneRows]) -> list[LaneRows]:
    """Forward, and then backward if there is one."""
    return [reading for lane, reading in readings.items() if lane.layer == max(readings).layer]


def span_graph(settings: Settings, spans: Spans, symbols: Ints, lesson: Targets) -> Graph:
    """`symbols` and `lesson.forget` have an entry for each word, and there is an output row for each span."""
    _check_size(spans)
    builder = GraphBuilder()
    words = builder.add(spans.word_starts, symbol=symbols, forget=lesson.forget)
    readings = add_lanes(builder, settings, spans, words, lesson.apart)
    phrases = builder.add(spans.starts, *(reading.last for reading in top_layer(readings)))
    builder.add(spans.starts, phrases, symbol=lesson.targets, weight=lesson.weights)
    return builder.build()


def lane_rows(settings: Settings, graph: Graph, phrase_row: int, length: int) -> list[Ints]:
    """For each lane, the rows that read one span, in the order of its words."""
    rows: dict[Lane, Ints] = {}
    for lane in reversed(lanes(settings)):
        way = int(lane.backward)
        above = Lane(lane.layer + 1, lane.backward)
        if above in rows:
            rows[lane] = graph.links[way, graph.links[_INPUT, rows[above]]]
        else:
            steps_back = np.arange(length, dtype=np.int32)
            rows[lane] = graph.links[way, phrase_row] - (steps_back if lane.backward else steps_back[::-1])
    return [rows[lane] for lane in lanes(settings)]


def _check_size(spans: Spans) -> None:
    steps = np.diff(np.concatenate([[0], np.cumsum(spans.length, dtype=np.int64)])[spans.starts])
    if steps.max(initial=0) > MOST_STEPS:
        words = np.diff(spans.word_starts)[steps.argmax()]
        raise InputError(
            f"a tree of {words:,} words is too large for a recurrent network, which reads each phrase on its own: "
            f"its phrases hold {steps.max():,} words, and the limit is {MOST_STEPS:,}"
        )
