"""Trees as training batches. One graph holds them all, and each step takes some of its examples."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ....kernels.graph import Floats, Graph
from ...data.predictions import Predictions
from ...data.trees import Treebank
from ...evaluation.metrics import Accuracy, Scores, always_neutral, score
from ...networks.architecture import Targets
from ...training.plan import Batches, BatchSource, unknown_word_rate
from .model import Model


class TreeBatches(BatchSource[Treebank, Model]):
    unit = "trees"
    average_rate = 0.03
    tempered_optimizers = ("adagrad", "adam")

    def batches(self, epoch: int, done: int, most: int) -> Batches:
        size = self.settings.batch
        return Batches(self._train_graph, self.order(epoch)[done * size : (done + most) * size], size)

    def score(self, infer: Callable[[Graph], Floats]) -> Scores:
        return score(Predictions(self.dev, infer(self._dev_graph)))

    def scores_from(self, stored: Any) -> Scores:
        return Scores(*(Accuracy(*pair) for pair in stored))

    def baseline(self) -> dict[str, float | None]:
        return always_neutral(self.dev).curves

    def targets(self) -> Targets:
        symbols = self.model.vocabulary.encode(self.train)
        rates = unknown_word_rate(np.bincount(symbols), pretrained=bool(self.model.vectors))
        return Targets(self.train.labels, self._loss_weights(self.train), rates[symbols])

    def _loss_weights(self, trees: Treebank) -> Floats:
        weights = np.ones(len(trees.labels), np.float32)
        weights[trees.roots] = self.settings.root_weight
        return weights

    @cached_property
    def _train_graph(self) -> Graph:
        return self.model.graph(self.train, self.targets())

    @cached_property
    def _dev_graph(self) -> Graph:
        return self.model.graph(self.dev, Targets(self.dev.labels, self._loss_weights(self.dev)))
