"""The Recursive Neural Tensor Network of Socher et al. (2013): the plain recursive network with a tensor term."""

from dataclasses import replace

from ....kernels.ops import CellOps, Value, Weights
from ..settings import Settings
from ..trees import children
from .recursive import RECURSIVE, matrix_term

# The tensor has 4·dim³ entries, and at the full learning rate they drown the words' signal in noise.
_TENSOR = Weights("V", spread=0.005, rate=0.2)


def _phrase(ops: CellOps, settings: Settings) -> Value:
    x = children(ops, settings.dim)
    matrix = matrix_term(ops, x, settings.dim)
    tensor = ops.bilinear(x, settings.dim, _TENSOR).named("tensor term xᵀV x")
    return ops.tanh(ops.add(matrix, tensor).named("sum of terms")).named("output tanh(sum)")


RNTN = replace(RECURSIVE, title="RNTN", phrase=_phrase, defaults={**RECURSIVE.defaults, "l2": 0.03}, largest_dim=128)
