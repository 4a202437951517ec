"""The Recursive Neural Tensor Network of Socher et al. (2013)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.program import Ops, Parameter, Program, Value
from ..errors import InputError
from .architecture import Architecture
from .settings import Settings
from .tree_network import LEFT, RIGHT, tree_graph, tree_program

MAX_DIM = 128  # the tensor has 4·dim³ entries


def _program(settings: Settings, words: int, classes: int) -> Program:
    dim = settings.dim

    def word(ops: Ops) -> Value:
        return ops.dropout(ops.lookup("L", words, dim).named("word vector"), settings.dropout)

    def phrase(ops: Ops) -> Value:
        x = ops.concat(ops.gather(LEFT, dim).named("left child"), ops.gather(RIGHT, dim).named("right child"))
        matrix = ops.affine(x, dim, "W", "b").named("matrix term W·x + b")
        tensor = ops.bilinear(x, dim, "V").named("tensor term xᵀV x")
        return ops.tanh(ops.add(matrix, tensor).named("sum of terms")).named("output tanh(sum)")

    return tree_program(word, phrase, dim, classes)


def _initial(parameter: Parameter, rng: np.random.Generator) -> NDArray[Any]:
    spread = {"L": 0.01, "W": 0.02, "V": 0.005, "Ws": 0.5}.get(parameter.name, 0.0)
    weights = rng.normal(0, spread, parameter.shape)
    if parameter.name == "W":
        # A phrase starts as the mean of its children, so that words reach the root from the first step.
        weights += np.tile(np.eye(parameter.shape[0]), 2) / 2
    return weights


def _check(settings: Settings) -> None:
    if settings.dim > MAX_DIM:
        raise InputError(f"an RNTN's dim must be at most {MAX_DIM}, since its tensor grows as dim³")
    if settings.embed != settings.dim:
        raise InputError("an RNTN's words and phrases have vectors of one size, so embed must equal dim")


RNTN = Architecture(
    title="RNTN",
    program=_program,
    graph=tree_graph,
    initial=_initial,
    defaults={"dim": 30, "epochs": 20, "batch": 25, "l2": 0.03, "clip": 50.0, "dropout": 0.45, "root_weight": 2.0},
    learning_rates={"adagrad": 0.02, "sgd": 0.01, "adam": 0.001},
    rate_factors={"V": 0.2, "L": 2.5, "Ws": 2.0},
    decay_factors={"W": 1.0, "V": 1.0},
    check=_check,
)
