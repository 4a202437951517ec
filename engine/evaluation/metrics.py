"""The four accuracies of the sentiment literature."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats, Ints
from ..data.predictions import Predictions
from ..data.scales import class_sides
from ..data.trees import UNLABELLED, Treebank

BINARY_RULE = "neutral gold labels are left out; positive where the positive classes outweigh the negative ones"
TITLES = {"all": "all nodes", "root": "root", "binary_all": "binary, all nodes", "binary_root": "binary, root"}


class Accuracy(NamedTuple):
    correct: int
    total: int

    @classmethod
    def of(cls, right: NDArray[np.bool_], counted: NDArray[np.bool_]) -> "Accuracy":
        return cls(int(np.count_nonzero(right & counted)), int(np.count_nonzero(counted)))

    @property
    def percent(self) -> float | None:
        return 100 * self.correct / self.total if self.total else None

    def __str__(self) -> str:
        return "–" if self.percent is None else f"{self.percent:.1f}%"


class Scores(NamedTuple):
    all: Accuracy
    root: Accuracy
    binary_all: Accuracy
    binary_root: Accuracy

    @property
    def merit(self) -> tuple[float, ...]:
        """Roots alone are too few to choose an epoch by, and all nodes alone are mostly words."""
        return ((self.all.percent or 0) * 3 + (self.root.percent or 0),)

    @property
    def curves(self) -> dict[str, float | None]:
        return {"all": self.all.percent, "root": self.root.percent}

    @property
    def summary(self) -> str:
        return f"{self.all} all nodes, {self.root} root" if self.all.total else ""

    def as_json(self) -> dict[str, Any]:
        named = self._asdict()
        percents = {name: accuracy.percent for name, accuracy in named.items()}
        return {**percents, "counts": {name: accuracy._asdict() for name, accuracy in named.items()}}


def on_right_side(probabilities: Floats, gold: Ints) -> NDArray[np.bool_]:
    """By BINARY_RULE. It means nothing where the gold label is neutral or missing."""
    sides = class_sides(probabilities.shape[1]).astype(np.float32)
    return np.asarray((np.einsum("ij,j->i", probabilities, sides) > 0) == (sides[gold] > 0))


def score(predictions: Predictions) -> Scores:
    gold = predictions.trees.labels
    roots = predictions.trees.roots
    sides = class_sides(predictions.probabilities.shape[1])
    labelled = gold != UNLABELLED
    right = predictions.labels == gold
    polar = labelled & (sides[gold] != 0)
    right_side = on_right_side(predictions.probabilities, gold)
    return Scores(
        all=Accuracy.of(right, labelled),
        root=Accuracy.of(right[roots], labelled[roots]),
        binary_all=Accuracy.of(right_side, polar),
        binary_root=Accuracy.of(right_side[roots], polar[roots]),
    )


def always_neutral(trees: Treebank) -> Scores:
    """The baseline to beat: most phrases are neutral. On a scale with no middle, it guesses the class above it."""
    probabilities = np.zeros((len(trees.labels), trees.classes), np.float32)
    probabilities[:, trees.classes // 2] = 1
    return score(Predictions(trees, probabilities))
