"""Scoring a model against labels, which may be on another scale than its own."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...data.mapping import ScaleMap, scale_map
from ...data.predictions import Predictions
from ...data.trees import Tree, Treebank, check_scale, labelled_for
from ...evaluation.metrics import Scores, score
from ...progress import Progress, no_progress
from .predictor import SentimentPredictor


class SentimentEvaluation(Scores):
    """The scores on all the trees, and apart on those that the model has and has not learned from."""

    unseen: Scores
    seen: Scores
    seen_count: int | None  # None if the model's file does not say

    def __repr__(self) -> str:
        return f"<unseen: {self.unseen.summary or 'none'}; seen: {self.seen.summary or 'none'}>"


def evaluate(
    model: SentimentPredictor,
    trees: Iterable[Tree],
    mapping: str | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
) -> SentimentEvaluation:
    model = SentimentPredictor.required(model)
    predictions = comparable(model, labelled_for(model.classes, trees), mapping, device=device, threads=threads)
    apart = Apart.of(model, predictions)
    evaluation = SentimentEvaluation(*score(predictions))
    evaluation.unseen = score(apart.unseen)
    evaluation.seen = score(apart.seen)
    evaluation.seen_count = apart.seen_count
    if apart.seen_count:
        logging.getLogger("sentree").warning(f"{apart.remark} See `unseen` and `seen` in the result.")
    return evaluation


class Apart(NamedTuple):
    """Predictions for the labelled sentences that a model has learned from, and for all the others."""

    unseen: Predictions
    seen: Predictions
    seen_count: int | None
    remark: str

    @classmethod
    def of(cls, model: SentimentPredictor, predictions: Predictions) -> "Apart":
        labelled = predictions.trees.labelled_trees()
        seen = labelled[model.seen.among(predictions.trees.texts())[labelled]]
        unseen = predictions.take(np.setdiff1d(np.arange(len(predictions)), seen)) if len(seen) else predictions
        count = len(seen) if model.seen.known else None
        return cls(unseen, predictions.take(seen), count, model.seen.remark(len(seen), len(labelled)))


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
