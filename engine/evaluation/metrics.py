"""The four accuracies of the sentiment literature."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.mapping import ScaleMap, scale_map
from ..data.predictions import Predictions
from ..data.scales import class_sides
from ..data.trees import UNLABELLED, Tree, Treebank, labelled_for
from ..progress import Progress, no_progress
from ..tasks.sentiment.model import Model, for_sentiment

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
        return f"{self.all} all nodes, {self.root} root" * bool(self.all.total)


def evaluate(
    model: Model, trees: Iterable[Tree], mapping: str | None = None, *, device: str = "auto", threads: int | None = None
) -> Scores:
    return score(
        comparable(for_sentiment(model), labelled_for(model.classes, trees), mapping, device=device, threads=threads)
    )


def comparable(
    model: Model,
    trees: Treebank,
    mapping: str | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress = no_progress,
) -> Predictions:
    """Predictions on the same scale as their gold labels. Another scale than the model's needs a `mapping`."""
    shared = _shared_scale(model, trees, mapping)
    return _rescaled(model.predict(trees, device=device, threads=threads, progress=progress), shared)


def on_one_scale(model: Model, predictions: Predictions, mapping: str | None) -> Predictions:
    """As `comparable`, for predictions that are already made."""
    return _rescaled(predictions, _shared_scale(model, predictions.trees, mapping))


def _shared_scale(model: Model, trees: Treebank, mapping: str | None) -> ScaleMap | None:
    if not mapping and trees.labels.max(initial=UNLABELLED) != UNLABELLED:
        model.check_scale(trees)
    return scale_map(mapping, model.classes, trees.classes) if mapping else None


def _rescaled(predictions: Predictions, shared: ScaleMap | None) -> Predictions:
    classes = predictions.probabilities.shape[1]
    if shared is None and predictions.trees.classes != classes:  # there are no labels, so any scale will do
        return Predictions(replace(predictions.trees, classes=classes), predictions.probabilities)
    return predictions.mapped(shared) if shared else predictions


def score(predictions: Predictions) -> Scores:
    gold = predictions.trees.labels
    roots = predictions.trees.roots
    classes = predictions.probabilities.shape[1]
    sides = class_sides(classes).astype(np.float32)
    labelled = gold != UNLABELLED
    right = predictions.labels == gold
    polar = labelled & (sides[gold] != 0)
    right_side = (np.einsum("ij,j->i", predictions.probabilities, sides) > 0) == (sides[gold] > 0)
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
