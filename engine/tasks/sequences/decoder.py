"""Lanes that predict each next token, and can carry their state from one pass to the next.

The state rests in a table of slots, and no gradient crosses it: that is truncated backpropagation, and also what lets
sampling and beam search take one step at a time.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ....kernels.graph import GraphBuilder, Ints
from ....kernels.program import Cell, Ops, Value
from ...networks.architecture import classify
from ...networks.chains import Lane, LaneRows, RecurrentNetwork, Spans, add_lanes, lanes
from ...networks.settings import Settings

CARRIED = "carried"  # the family of the tables of slots, which are not weights and are not saved
EMPTY_SLOT = 0  # never written, so always the zero state
SLOTS_AT_ONCE = 128


class Carry(NamedTuple):
    """For each example, the slot that its state comes from and the one that it is left in; None for no slot."""

    recall: ArrayLike | None = None
    keep: ArrayLike | None = None


def decoder_cells(
    cell: RecurrentNetwork, settings: Settings, table: str, symbols: int, after_encoder: bool = False
) -> dict[str, Cell]:
    own = lanes(settings, after_encoder)
    slots = 1 + 2 * max(SLOTS_AT_ONCE, settings.batch * (not after_encoder))
    parts = range(cell.state_parts(settings))

    def recall(lane: Lane, ops: Ops) -> tuple[Value, ...]:
        return tuple(ops.recall(f"{CARRIED}_{part}{lane.suffix}", slots, settings.dim) for part in parts)

    def keep(lane: Lane, ops: Ops) -> tuple[Value, ...]:
        return tuple(
            ops.keep(ops.gather(0, settings.dim, part), f"{CARRIED}_{part}{lane.suffix}", slots) for part in parts
        )

    return {
        "last token": lambda ops: ops.dropout(ops.lookup(table, symbols, settings.embed), settings.dropout),
        **{f"recalled for {lane.title}": partial(recall, lane) for lane in own},
        **cell.lane_cells(settings, after_encoder),
        **{f"kept from {lane.title}": partial(keep, lane) for lane in own},
        "state": lambda ops: ops.gather(0, settings.dim),
        "classifier": lambda ops: classify(ops, settings, settings.dim, symbols, settings.dropout),
    }


def add_decoder(
    builder: GraphBuilder,
    settings: Settings,
    tokens: tuple[Ints, ArrayLike, Ints],
    carry: Carry,
    initial: Sequence[Ints] | None = None,
    after_encoder: bool = False,
) -> dict[Lane, LaneRows]:
    """`tokens` are inputs, targets and starts. `initial` has, for each layer, the rows that give its first states."""
    (inputs, targets, starts) = tokens
    own = lanes(settings, after_encoder)
    spans = Spans.whole(starts)
    nothing = np.zeros_like(starts)
    words = builder.add(starts, symbol=inputs)
    recalled = [
        builder.add(nothing) if carry.recall is None else builder.add(spans.starts, symbol=carry.recall) for _ in own
    ]
    first = initial if carry.recall is None else recalled
    readings = add_lanes(builder, settings, spans, words, apart=True, initial=first, after_encoder=after_encoder)
    for lane in own:
        if carry.keep is None:
            builder.add(nothing)
        else:
            builder.add(spans.starts, readings[lane].last, symbol=carry.keep)
    builder.add(starts, builder.add(starts, readings[own[-1]].rows), symbol=targets)
    return readings
