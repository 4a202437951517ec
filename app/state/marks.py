"""One model's predicted class for each sentence, worked out only for the sentences that are wanted."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...engine import InputError, Treebank
from ...engine.data.trees import UNLABELLED
from ...engine.tasks.sentiment.predictor import SentimentPredictor
from ...kernels.graph import Floats
from .jobs import Jobs


class Marks:
    def __init__(self, name: str, jobs: Jobs, changed: Callable[[], object]) -> None:
        self._name = name
        self._jobs = jobs
        self._changed = changed
        self.model: SentimentPredictor | None = None
        self.open(Treebank.of([]))

    @property
    def classes(self) -> int:
        return self.model.classes if self.model else 0

    def open(self, treebank: Treebank) -> None:
        self._jobs.cancel(self._name)
        self._treebank = treebank
        self.labels = np.full(len(treebank), UNLABELLED)  # an earlier model's, until the present one's arrive
        self.confidence = np.ones(len(treebank), np.float32)
        self.fresh = np.zeros(len(treebank), np.bool_)

    def follow(self, treebank: Treebank, place: int) -> None:
        """The tree at that place has new labels or brackets, or has just been added."""
        if place == len(self.labels):
            self.labels = np.append(self.labels, UNLABELLED)
            self.confidence = np.append(self.confidence, np.float32(1))
            self.fresh = np.append(self.fresh, False)
        if treebank.left is not self._treebank.left:
            self.fresh[place] = False
        self._treebank = treebank

    def use(self, model: SentimentPredictor | None) -> None:
        if model is not self.model:
            self._jobs.cancel(self._name)
            if model is None or model.classes != self.classes:
                self.labels[:] = UNLABELLED
            self.model = model
            self.fresh[:] = False
            self._changed()

    def want(self, trees: NDArray[np.intp], in_bulk: bool = False) -> None:
        """Does nothing while an earlier wish is being met, so ask again after each change."""
        model = self.model
        treebank = self._treebank
        if model is None or self._jobs.pending(self._name):
            return

        def done(shares: Floats) -> None:
            self.labels[trees] = np.where(shares.any(axis=1), shares.argmax(axis=1), UNLABELLED)
            self.confidence[trees] = shares.max(axis=1)
            self.fresh[trees] = True
            self._changed()

        threads = None if in_bulk else 1
        self._jobs.submit(
            self._name, lambda: _root_shares(model, treebank.take(trees), threads), done, quick=not in_bulk
        )


def _root_shares(model: SentimentPredictor, trees: Treebank, threads: int | None) -> Floats:
    """A tree that is too large for the model goes unmarked, without costing its neighbours their marks."""
    try:
        return model.predict_roots(trees, device="cpu", threads=threads)
    except InputError:
        if len(trees) == 1:
            return np.zeros((1, model.classes), np.float32)
        half = len(trees) // 2
        return np.concatenate([_root_shares(model, part, threads) for part in (trees[:half], trees[half:])])
