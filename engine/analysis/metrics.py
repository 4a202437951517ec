"""The four accuracies of the sentiment literature."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models.model import Model
from ..models.predictions import Predictions
from ..treebank.trees import UNLABELLED, Tree, Treebank

BINARY_RULE = "neutral gold labels are left out; positive where the positive classes outweigh the negative ones"
TITLES = {"all": "all nodes", "root": "root", "binary_all": "binary, all nodes", "binary_root": "binary, root"}


class Accuracy(NamedTuple):
    correct: int
    total: int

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


def evaluate(model: Model, trees: Iterable[Tree], *, device: str = "auto", threads: int | None = None) -> Scores:
    treebank = Treebank.of(trees, model.classes)
    model.check_scale(treebank)
    return score(model.predict(treebank, device=device, threads=threads))


def score(predictions: Predictions) -> Scores:
    gold, roots, classes = predictions.trees.labels, predictions.trees.roots, predictions.probabilities.shape[1]
    sides = np.sign(2 * np.arange(classes) - (classes - 1)).astype(np.float32)
    labelled, right = gold != UNLABELLED, predictions.labels == gold
    polar = labelled & (sides[gold] != 0)
    right_side = (np.einsum("ij,j->i", predictions.probabilities, sides) > 0) == (sides[gold] > 0)
    return Scores(
        all=_accuracy(right, labelled),
        root=_accuracy(right[roots], labelled[roots]),
        binary_all=_accuracy(right_side, polar),
        binary_root=_accuracy(right_side[roots], polar[roots]),
    )


def always_neutral(trees: Treebank) -> Scores:
    """The baseline to beat: most phrases are neutral. On a scale with no middle, it guesses the class above it."""
    probabilities = np.zeros((len(trees.labels), trees.classes), np.float32)
    probabilities[:, trees.classes // 2] = 1
    return score(Predictions(trees, probabilities))


def _accuracy(right: NDArray[np.bool_], counted: NDArray[np.bool_]) -> Accuracy:
    return Accuracy(int(np.count_nonzero(right & counted)), int(np.count_nonzero(counted)))
