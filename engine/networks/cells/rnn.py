"""The simple recurrent network of Elman (1990)."""

from ....kernels.ops import CellOps, Value
from ..recurrent import RecurrentNetwork, Step


def _step(ops: CellOps, step: Step) -> Value:
    activate = {"tanh": ops.tanh, "sigmoid": ops.sigmoid, "relu": ops.relu}[step.settings.activation]
    total = ops.add(step.from_input("h").named("input term W·x"), step.from_state("h").named("recurrent term U·h"))
    return activate(total.named("sum of terms")).named(f"state {step.settings.activation}(sum)")


RNN = RecurrentNetwork(
    title="RNN",
    gates="h",
    step=_step,
    defaults={},
    options=("layers", "bidirectional", "activation", "init", "gain"),
    # AdaGrad's first step moves every weight by the whole rate, which in U is enough to make ReLU states explode.
    learning_rates={"adagrad": 0.03},
    input_rate=0.3,
    state_rate=0.1,
)
