"""The binary Tree-LSTM of Tai et al. (2015), with a forget gate for each child."""

from ....kernels.ops import CellOps, Value, Weights
from ..settings import Settings
from ..trees import LEFT, RIGHT, TreeNetwork, children


def _cell(ops: CellOps, x: Value, settings: Settings, weights: str, sides: dict[str, int]) -> tuple[Value, Value]:
    def layer(gate: str, bias: float = 0.0) -> Value:
        return ops.affine(x, settings.dim, f"{weights}_{gate}", Weights(f"b_{gate}{weights}", mean=bias))

    candidate = ops.dropout(ops.tanh(layer("u")).named("candidate"), settings.cell_dropout)
    memory = ops.multiply(ops.sigmoid(layer("i")).named("input gate"), candidate)
    for side, link in sides.items():
        # It begins open, or memory would halve at every level before it had been of any use.
        keep = ops.sigmoid(layer(f"f{side[0]}", bias=1.0)).named(f"{side} forget gate")
        memory = ops.add(memory, ops.multiply(keep, ops.gather(link, settings.dim, part=1)))
    memory.named("memory")
    return ops.multiply(ops.sigmoid(layer("o")).named("output gate"), ops.tanh(memory)).named("output"), memory


TREE_LSTM = TreeNetwork(
    title="Tree-LSTM",
    defaults={"root_weight": 1.0},
    pretrained_defaults={"epochs": 14, "word_rate": 0.3},
    word=lambda ops, vector, settings: _cell(ops, vector, settings, "W", {}),
    phrase=lambda ops, settings: _cell(ops, children(ops, settings.dim), settings, "U", {"left": LEFT, "right": RIGHT}),
)
