"""The plain recursive network: one matrix joins two children."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....kernels.program import Ops, Parameter, Value
from ..settings import Settings
from ..trees import TreeNetwork, children


def _phrase(ops: Ops, settings: Settings) -> Value:
    total = ops.affine(children(ops, settings.dim), settings.dim, "W", "b").named("matrix term W·x + b")
    return ops.tanh(total).named("output tanh(term)")


def averaging_weights(parameter: Parameter, rng: np.random.Generator, _settings: Settings) -> NDArray[Any]:
    """A phrase begins as the mean of its children, so that words reach the root from the first step."""
    weights = rng.normal(0, {"L": 0.01, "W": 0.02, "V": 0.005, "Ws": 0.5}.get(parameter.name, 0), parameter.shape)
    return weights + np.tile(np.eye(parameter.shape[0]), 2) / 2 if parameter.name == "W" else weights


RECURSIVE = TreeNetwork(
    title="Recursive network",
    phrase=_phrase,
    initial=averaging_weights,
    words_are_nodes=True,
    defaults={"dim": 30, "epochs": 20, "word_rate": 2.5, "l2": 0.01, "dropout": 0.45, "cell_dropout": 0.0},
    learning_rates={"adagrad": 0.02},
    rate_factors={"Ws": 2.0},
)
