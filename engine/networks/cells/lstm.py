"""Long short-term memory (Hochreiter and Schmidhuber, 1997), with a forget gate."""

from ....kernels.ops import CellOps, Value
from ..recurrent import RecurrentNetwork, Step


def _step(ops: CellOps, step: Step) -> tuple[Value, Value]:
    candidate = ops.dropout(ops.tanh(step.both("u")).named("candidate"), step.settings.cell_dropout)
    added = ops.multiply(ops.sigmoid(step.both("i")).named("input gate"), candidate)
    kept = ops.multiply(ops.sigmoid(step.both("f")).named("forget gate"), step.previous(1))
    memory = ops.add(added, kept).named("memory")
    return ops.multiply(ops.sigmoid(step.both("o")).named("output gate"), ops.tanh(memory)).named("state"), memory


LSTM = RecurrentNetwork(
    title="LSTM",
    gates="ifuo",
    step=_step,
    biases={"f": 1.0},  # or memory would halve at every step before it had been of any use
    keeping={"f": 1, "i": -1},
)
