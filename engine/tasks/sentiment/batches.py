"""Trees as training batches. One graph holds them all, and each step takes some of its examples."""

from functools import cached_property
from typing import Any

import numpy as np

from ....kernels.executor import Bank, Executor
from ....kernels.graph import Graph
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

    def score(self, executor: Executor, bank: Bank) -> Scores:
        return score(Predictions(self.dev, executor.infer(self._dev_graph, bank)))

    def scores_from(self, stored: Any) -> Scores:
        return Scores(*(Accuracy(*pair) for pair in stored))

    def baseline(self) -> dict[str, float | None]:
        return always_neutral(self.dev).curves

    def targets(self) -> Targets:
        weights = np.ones(len(self.train.labels), np.float32)
        weights[self.train.roots] = self.settings.root_weight
        symbols = self.model.vocabulary.encode(self.train)
        rates = unknown_word_rate(np.bincount(symbols), pretrained=bool(self.model.vectors))
        return Targets(self.train.labels, weights, rates[symbols])

    @cached_property
    def _train_graph(self) -> Graph:
        return self.model.graph(self.train, self.targets())

    @cached_property
    def _dev_graph(self) -> Graph:
        return self.model.graph(self.dev)
