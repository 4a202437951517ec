"""The weights that a network starts from, as its parameters describe them."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats
from ...kernels.ops import Kind, Parameter
from ...kernels.program import Program

_TABLE_SPREAD = 0.05


def initial_weights(program: Program, rng: np.random.Generator) -> dict[str, Floats]:
    drawn = {parameter.name: _drawn(parameter, rng).astype(np.float32) for parameter in program.parameters}
    return drawn | empty_slots(program)


def empty_slots(program: Program) -> dict[str, Floats]:
    return {one.name: np.zeros(one.shape, np.float32) for one in program.parameters if not one.saved}


def _drawn(parameter: Parameter, rng: np.random.Generator) -> NDArray[np.float64]:
    spread = _usual_spread(parameter) if parameter.spread is None else parameter.spread
    weights = np.full(parameter.shape, parameter.mean, np.float64)
    if spread is not None:
        weights += rng.normal(0, spread, parameter.shape)
    if parameter.kind is Kind.MATRIX and parameter.identity:
        # A matrix that reads several vectors side by side gets an identity for each.
        outputs, inputs = parameter.shape
        weights[np.arange(inputs) % outputs, np.arange(inputs)] += parameter.identity
    return weights * parameter.gain


def _usual_spread(parameter: Parameter) -> float | None:
    """Each output then varies about as much as each input does."""
    match parameter.kind:
        case Kind.TABLE:
            return _TABLE_SPREAD
        case Kind.MATRIX:
            return float(parameter.shape[1] ** -0.5)
        case Kind.TENSOR:
            return 1 / parameter.shape[1]
        case Kind.BIAS:
            return None
