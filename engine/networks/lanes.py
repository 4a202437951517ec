"""Lays out the rows in which a recurrent network's lanes read stretches of words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...kernels.graph import NOWHERE, Graph, GraphBuilder, Ints, starts_of
from ...kernels.ops import Ops, Value
from ...kernels.program import Program
from ..data.chains import Lane
from ..errors import InputError
from .architecture import CLASSIFIER_STAGE, PHRASE_STAGE, WORD_STAGE, Targets
from .settings import Settings

MOST_STEPS = 50_000  # words in all the phrases of one tree; no tree of 300 words has more
PREVIOUS = 0  # a step's link to the step before
INPUT = 1  # and to its inputs


def directions(settings: Settings) -> int:
    return 2 if settings.bidirectional else 1


def lanes(settings: Settings, in_decoder: bool = False) -> list[Lane]:
    """A decoder cannot read from the end of what it has yet to write."""
    ways = (False, True) if settings.bidirectional and not in_decoder else (False,)
    return [Lane(layer, backward, in_decoder) for layer in range(settings.layers) for backward in ways]


def suffix_of(lane: Lane) -> str:
    """Ends the names of its parameters."""
    direction = "r" if lane.backward else ""
    role = "d" if lane.in_decoder else ""
    return f".{lane.layer + 1}{direction}{role}"


def inputs_stage(lane: Lane) -> str:
    return f"inputs of {lane.title}"


def top_layer_links(settings: Settings) -> list[list[str]]:
    """For a stage that reads `both_ways`."""
    return [[lane.title] for lane in lanes(settings) if lane.layer == settings.layers - 1]


def side_by_side(ops: Ops, dim: int, links: int) -> Value:
    """The state at the first link and, if there are two, at the second."""
    first = ops.gather(0, dim)
    return ops.concat(first, ops.gather(1, dim)) if links == 2 else first


def both_ways(ops: Ops, settings: Settings) -> Value:
    """The states of a forward row and, if there is one, a backward row."""
    return side_by_side(ops, settings.dim, directions(settings))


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


def add_lanes(
    builder: GraphBuilder,
    settings: Settings,
    spans: Spans,
    words: Ints,
    apart: bool,
    initial: Sequence[Ints] | None = None,
    in_decoder: bool = False,
) -> dict[Lane, LaneRows]:
    """Adds the rows for `lane_stages`, which read the rows `words`.

    `initial` has, for each layer, a row for each span to take its first state from in place of zeros.
    """
    # Above a bidirectional layer, every step depends on where its span ends.
    shared = not apart and not (settings.bidirectional and settings.layers > 1)
    own_lanes = lanes(settings, in_decoder)
    steps_by_way = {lane.backward: _Steps(spans, lane.backward, shared) for lane in own_lanes if lane.layer == 0}
    added: dict[Lane, LaneRows] = {}
    for lane in own_lanes:
        steps = steps_by_way[lane.backward]
        if lane.layer == 0:
            inputs = builder.add(inputs_stage(lane), spans.word_starts, words)[steps.word]
        else:
            below = [
                added[other].rows if other.backward == lane.backward else added[other].rows[steps.mirrored]
                for other in own_lanes
                if other.layer == lane.layer - 1
            ]
            inputs = builder.add(inputs_stage(lane), steps.starts, *below)
        previous = builder.rows + steps.rows - 1
        previous[steps.level == 0] = NOWHERE if initial is None else initial[lane.layer]
        rows = builder.add(lane.title, steps.starts, previous, inputs, level=steps.level)
        added[lane] = LaneRows(rows, steps.word, rows[steps.last])
    return added


def top_layer(added: Mapping[Lane, LaneRows]) -> list[LaneRows]:
    """Forward, and then backward if there is one."""
    return [rows for lane, rows in added.items() if lane.layer == max(added).layer]


def span_graph(program: Program, settings: Settings, spans: Spans, symbols: Ints, targets: Targets) -> Graph:
    """`symbols` and `targets.unknown_rate` have an entry for each word, and there is an output row for each span."""
    _check_size(spans)
    builder = GraphBuilder(program.stage_names)
    words = builder.add(WORD_STAGE, spans.word_starts, symbol=symbols, unknown_rate=targets.unknown_rate)
    added = add_lanes(builder, settings, spans, words, targets.apart)
    phrases = builder.add(PHRASE_STAGE, spans.starts, *(rows.last for rows in top_layer(added)))
    builder.add(CLASSIFIER_STAGE, spans.starts, phrases, symbol=targets.labels, weight=targets.weights)
    return builder.build()


def lane_rows(settings: Settings, graph: Graph, phrase_row: int, length: int) -> list[Ints]:
    """For each lane, the rows that read one span, in the order of its words."""
    rows: dict[Lane, Ints] = {}
    for lane in reversed(lanes(settings)):
        way = int(lane.backward)
        above = Lane(lane.layer + 1, lane.backward)
        if above in rows:
            rows[lane] = graph.links[way, graph.links[INPUT, rows[above]]]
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
