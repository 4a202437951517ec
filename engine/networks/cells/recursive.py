"""The plain recursive network: one matrix joins two children."""

from ....kernels.ops import CellOps, Value, Weights
from ..settings import Settings
from ..trees import TreeNetwork, children


def matrix_term(ops: CellOps, x: Value, dim: int) -> Value:
    # A phrase begins as the mean of its children, so that words reach the root from the first step.
    matrix = Weights("W", spread=0.02, identity=0.5)
    return ops.affine(x, dim, matrix, Weights("b", spread=0.0)).named("matrix term W·x + b")


def _phrase(ops: CellOps, settings: Settings) -> Value:
    return ops.tanh(matrix_term(ops, children(ops, settings.dim), settings.dim)).named("output tanh(term)")


RECURSIVE = TreeNetwork(
    title="Recursive network",
    phrase=_phrase,
    word_table=Weights("L", spread=0.01),
    classifier=Weights("Ws", spread=0.5, rate=2.0),
    defaults={"dim": 30, "epochs": 20, "word_rate": 2.5, "l2": 0.01, "dropout": 0.45, "cell_dropout": 0.0},
    learning_rates={"adagrad": 0.02},
)
