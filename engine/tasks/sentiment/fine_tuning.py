"""Training a finished model further on a few trees, so that it learns them and forgets little else.

A fresh AdaGrad would move every weight a full step at once, "the" as far as a word it has barely seen. So its sums of
squared gradients start as if it had been running all along: large for the shared weights, and for a word the
larger, the commoner it is.
"""

import math
from typing import Any

import numpy as np

from ....kernels.graph import Floats
from ...networks.architecture import WORD_TABLE
from ...networks.settings import Settings
from .model import Model

FEW_TREES = 2000
_STEPS = 400
_FEWEST_EPOCHS = 30
_WORD_INERTIA = 25  # the root of the commonest word's sum
_SHARED_INERTIA = 50_000  # likewise for all other weights, divided by the number of trees
_PRETRAINED_BOOST = 25  # those vectors are long, and their usual rate is low


def fine_defaults(usual: Settings, pretrained: bool, trees: int, batch: int | None) -> dict[str, Any]:
    batch = batch or min(max(trees // 8, 1), 10)
    epochs = max(_FEWEST_EPOCHS, math.ceil(_STEPS * min(batch, trees) / trees))
    boost = _PRETRAINED_BOOST if pretrained and usual.optimizer == "adagrad" else 1
    return {"batch": batch, "epochs": epochs, "l2": 0.0, "word_rate": min(usual.word_rate * boost, 1000)}


def initial_adagrad_sums(model: Model, trees: int, steps: int) -> dict[str, Floats]:
    """A run that the user has cut short gets less inertia, or it would learn nothing."""
    share = min(1.0, steps / _STEPS) ** 2
    squares = {name: np.full_like(one, (share * _SHARED_INERTIA / trees) ** 2) for name, one in model.weights.items()}
    squares[WORD_TABLE][:] = (share * _WORD_INERTIA) ** 2 / np.arange(1, len(model.vocabulary) + 1)[:, None]
    return squares
