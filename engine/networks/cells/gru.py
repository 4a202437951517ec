"""The gated recurrent unit of Cho et al. (2014), with the reset gate applied after U, as in cuDNN and PyTorch."""

from ....kernels.ops import CellOps, Value
from ..recurrent import RecurrentNetwork, Step


def _step(ops: CellOps, step: Step) -> Value:
    reset = ops.sigmoid(step.both("r")).named("reset gate")
    update = ops.sigmoid(step.both("z")).named("update gate")
    candidate = ops.tanh(ops.add(step.from_input("n"), ops.multiply(reset, step.from_state("n")))).named("candidate")
    candidate = ops.dropout(candidate, step.settings.cell_dropout)
    return ops.add(candidate, ops.multiply(update, ops.add(step.state, candidate, -1))).named("state")


GRU = RecurrentNetwork(title="GRU", gates="rzn", step=_step, keeping={"z": 1})
