"""Scoring a model against labels, which may be on another scale than its own."""

from collections.abc import Iterable
from dataclasses import replace

from ...data.mapping import ScaleMap, scale_map
from ...data.predictions import Predictions
from ...data.trees import Tree, Treebank, check_scale, labelled_for
from ...evaluation.metrics import Scores, score
from ...progress import Progress, no_progress
from .predictor import SentimentPredictor


def evaluate(
    model: SentimentPredictor,
    trees: Iterable[Tree],
    mapping: str | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
) -> Scores:
    return score(
        comparable(
            SentimentPredictor.required(model),
            labelled_for(model.classes, trees),
            mapping,
            device=device,
            threads=threads,
        )
    )


def comparable(
    model: SentimentPredictor,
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


def on_one_scale(model: SentimentPredictor, predictions: Predictions, mapping: str | None) -> Predictions:
    """As `comparable`, for predictions that are already made."""
    return _rescaled(predictions, _shared_scale(model, predictions.trees, mapping))


def _shared_scale(model: SentimentPredictor, trees: Treebank, mapping: str | None) -> ScaleMap | None:
    if not mapping:
        check_scale(trees, model.classes)
    return scale_map(mapping, model.classes, trees.classes) if mapping else None


def _rescaled(predictions: Predictions, shared: ScaleMap | None) -> Predictions:
    classes = predictions.probabilities.shape[1]
    if shared is None and predictions.trees.classes != classes:  # there are no labels, so any scale will do
        return Predictions(replace(predictions.trees, classes=classes), predictions.probabilities)
    return predictions.mapped(shared) if shared else predictions
