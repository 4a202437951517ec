"""The Recursive Neural Tensor Network of Socher et al. (2013): the plain recursive network with a tensor term."""

from dataclasses import replace

from ....kernels.program import Ops, Value
from ..settings import Settings
from ..trees import children
from .recursive import RECURSIVE


def _phrase(ops: Ops, settings: Settings) -> Value:
    x = children(ops, settings.dim)
    matrix = ops.affine(x, settings.dim, "W", "b").named("matrix term W·x + b")
    tensor = ops.bilinear(x, settings.dim, "V").named("tensor term xᵀV x")
    return ops.tanh(ops.add(matrix, tensor).named("sum of terms")).named("output tanh(sum)")


# The tensor has 4·dim³ entries, and at the full learning rate they drown the words' signal in noise.
RNTN = replace(
    RECURSIVE,
    title="RNTN",
    phrase=_phrase,
    defaults={**RECURSIVE.defaults, "l2": 0.03},
    rate_factors={"V": 0.2, "Ws": 2.0},
    largest_dim=128,
)
