"""What a kind of network has to say about itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.graph import Graph, Ints
from ...kernels.program import Parameter, Program
from ..treebank.trees import Treebank
from .settings import Settings


class Lesson(NamedTuple):
    """What the loss asks of each node. Each field has an entry for every node, or one for them all."""

    targets: ArrayLike = -1
    weights: ArrayLike = 1.0
    forget: ArrayLike = 0.0  # the chance that a word is trained as the unknown word


@dataclass(frozen=True)
class Architecture:
    title: str
    program: Callable[[Settings, int, int], Program]  # for so many words and classes
    graph: Callable[[Treebank, Ints, Lesson], Graph]  # with one output row for each node, in order
    initial: Callable[[Parameter, np.random.Generator], NDArray[Any]]
    defaults: Mapping[str, Any]
    learning_rates: Mapping[str, float]  # the default for each optimiser
    rate_factors: Mapping[str, float]  # for parameters that learn faster or slower than the rest
    decay_factors: Mapping[str, float]  # for the parameters that L2 applies to
    check: Callable[[Settings], None]
