"""Lanes that predict each next token, and can carry their state from one pass to the next.

The state rests in a table of slots, and no gradient crosses it: that is truncated backpropagation, and also what lets
sampling and beam search take one step at a time.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

from ....kernels.graph import GraphBuilder, Ints
from ....kernels.ops import Ops, Value, Weights
from ....kernels.program import Cell, Definition
from ...data.chains import Lane
from ...networks.architecture import CLASSIFIER_STAGE
from ...networks.lanes import LaneRows, Spans, add_lanes, lanes, suffix_of
from ...networks.recurrent import RecurrentNetwork
from ...networks.settings import Settings

_TOKEN_STAGE = "last token"
_STATE_STAGE = "state"
EMPTY_SLOT = 0  # never written, so always the zero state
SLOTS_AT_ONCE = 128


class Carry(NamedTuple):
    """For each example, the slot that its state comes from and the one that it is left in; None for no slot."""

    recall: ArrayLike | None = None
    keep: ArrayLike | None = None


def decoder_stages(
    cell: RecurrentNetwork,
    settings: Settings,
    table: Weights,
    symbols: int,
    encoder_state: Callable[[Lane], str] | None = None,
) -> dict[str, Cell | Definition]:
    """`encoder_state` names the stage that each lane starts from, if there is an encoder."""
    in_decoder = encoder_state is not None
    own = lanes(settings, in_decoder)
    slots = 1 + 2 * (SLOTS_AT_ONCE if in_decoder else max(SLOTS_AT_ONCE, settings.batch))
    tables = [f"carried_{part}" for part in range(cell.state_parts(settings))]

    def token(ops: Ops) -> Value:
        return ops.dropout(ops.lookup(table, symbols, settings.embed), settings.dropout)

    def recall(ops: Ops) -> tuple[Value, ...]:
        return tuple(ops.recall(name, slots, settings.dim) for name in tables)

    def keep(ops: Ops) -> tuple[Value, ...]:
        return tuple(ops.keep(ops.gather(0, settings.dim, part), name, slots) for part, name in enumerate(tables))

    def first_states(lane: Lane) -> list[str]:
        return [_recall_stage(lane), encoder_state(lane)] if encoder_state else [_recall_stage(lane)]

    return {
        _TOKEN_STAGE: token,
        **{_recall_stage(lane): Definition(recall, suffix=suffix_of(lane)) for lane in own},
        **cell.lane_stages(settings, _TOKEN_STAGE, in_decoder, first_states),
        **{_keep_stage(lane): Definition(keep, [[lane.title]], suffix_of(lane)) for lane in own},
        _STATE_STAGE: Definition(lambda ops: ops.gather(0, settings.dim), [[own[-1].title]]),
        CLASSIFIER_STAGE: cell.classifier_stage([_STATE_STAGE], settings.dim, symbols, settings.dropout),
    }


def add_decoder(
    builder: GraphBuilder,
    settings: Settings,
    tokens: tuple[Ints, ArrayLike, Ints],
    carry: Carry,
    initial: Sequence[Ints] | None = None,
    in_decoder: bool = False,
) -> dict[Lane, LaneRows]:
    """`tokens` are inputs, targets and starts. `initial` has, for each layer, the rows that give its first states."""
    inputs, targets, starts = tokens
    own = lanes(settings, in_decoder)
    spans = Spans.whole(starts)
    words = builder.add(_TOKEN_STAGE, starts, symbol=inputs)
    if carry.recall is not None:
        initial = [builder.add(_recall_stage(lane), spans.starts, symbol=carry.recall) for lane in own]
    added = add_lanes(builder, settings, spans, words, apart=True, initial=initial, in_decoder=in_decoder)
    if carry.keep is not None:
        for lane in own:
            builder.add(_keep_stage(lane), spans.starts, added[lane].last, symbol=carry.keep)
    states = builder.add(_STATE_STAGE, starts, added[own[-1]].rows)
    builder.add(CLASSIFIER_STAGE, starts, states, symbol=targets)
    return added


def _recall_stage(lane: Lane) -> str:
    return f"recalled for {lane.title}"


def _keep_stage(lane: Lane) -> str:
    return f"kept from {lane.title}"
