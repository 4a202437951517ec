"""The parts that the executor adds up without keeping, and an independent check of its gradients."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats
from ...kernels.ops import Kind, Parameter, Primitive
from .sites import Operation, Site
from .step import cross_entropy

NUDGE = 1e-5

type Weights = Mapping[str, Floats]
type Numbers = NDArray[np.floating]


def sent_back(operation: Operation, place: int, weights: Weights) -> Numbers:
    """What the operation adds to the gradient of its input at this place."""
    delta: Numbers = operation.gradient
    value: Numbers = operation.value
    x: Numbers = operation.inputs[place].value
    match operation.primitive:
        case Primitive.CONCAT:
            return delta[-len(x) :] if place else delta[: len(x)]
        case Primitive.AFFINE:
            return delta @ weights[operation.parameters[0]]
        case Primitive.BILINEAR:
            summed: Numbers = np.tensordot(delta, weights[operation.parameters[0]], 1)
            return (summed + summed.T) @ x
        case Primitive.ADD:
            return delta * operation.recorded.amount if place else delta
        case Primitive.MULTIPLY:
            return delta * operation.inputs[1 - place].value
        case Primitive.TANH | Primitive.SIGMOID | Primitive.RELU:
            return delta * slope(operation.primitive, value)
        case Primitive.SOFTMAX_LOSS:
            return operation.inputs[0].gradient
    return delta


def slope(primitive: Primitive, output: Numbers) -> Numbers:
    if primitive is Primitive.TANH:
        return 1 - output**2
    if primitive is Primitive.SIGMOID:
        return output * (1 - output)
    return np.where(output > 0, 1.0, 0.0)


def users_of(parameter: Parameter, sites: Sequence[Site]) -> list[Operation]:
    return [one for site in sites for one in site.operations if parameter.name in one.parameters]


def summed_share(parameter: Parameter, sites: Sequence[Site], slice_number: int) -> Numbers:
    """These sites' part of a gradient, as a grid: a matrix, a bias as one column, or one slice of a tensor."""
    users = users_of(parameter, sites)
    deltas = np.array([one.gradient for one in users]).reshape(len(users), parameter.shape[0])
    if parameter.kind is Kind.BIAS:
        return deltas.sum(axis=0).reshape(-1, 1)
    inputs = np.array([one.inputs[0].value for one in users]).reshape(len(users), parameter.shape[1])
    if parameter.kind is Kind.TENSOR:
        deltas = inputs * deltas[:, [slice_number]]
    return deltas.T @ inputs


def finite_difference(
    sites: Sequence[Site], weights: Weights, nudged: Operation | str, index: tuple[int, ...]
) -> tuple[float, float]:
    """The loss with one number a little higher and a little lower: a unit of a value, or a weight by its name.

    It runs forward only, in float64, and uses none of the executor's code.
    """
    exact = {name: tensor.astype(np.float64) for name, tensor in weights.items()}

    def loss(nudge: float) -> float:
        if isinstance(nudged, str):
            exact[nudged][index] = float(weights[nudged][index]) + nudge
        values: dict[Operation, Numbers] = {}
        for operation in (one for site in sites for one in site.operations):
            values[operation] = _forward(operation, [values[one] for one in operation.inputs], exact).copy()
            if operation is nudged:
                values[operation][index] += nudge
        return sum(cross_entropy(values[site.output.inputs[0]], site.target) for site in sites if site.output)

    return loss(NUDGE), loss(-NUDGE)


def _forward(operation: Operation, inputs: Sequence[Numbers], weights: Mapping[str, Numbers]) -> Numbers:
    parameters = [weights[name] for name in operation.parameters]
    match operation.primitive, inputs:
        case Primitive.LOOKUP, _:
            return parameters[0][operation.symbol, :]
        case Primitive.GATHER, []:
            return np.zeros(operation.recorded.width)
        case Primitive.CONCAT, _:
            return np.concatenate(inputs)
        case Primitive.AFFINE, [x]:
            return parameters[0] @ x + parameters[1]
        case Primitive.BILINEAR, [x]:
            return parameters[0] @ x @ x
        case Primitive.ADD, [first, second]:
            return first + operation.recorded.amount * second
        case Primitive.MULTIPLY, [first, second]:
            return first * second
        case Primitive.TANH, [x]:
            return np.tanh(x)
        case Primitive.SIGMOID, [x]:
            return np.exp(-np.logaddexp(0, -x), dtype=np.float64)
        case Primitive.RELU, [x]:
            return np.maximum(x, 0)
    return inputs[0]  # a gather; or the softmax, whose loss is taken from the scores
