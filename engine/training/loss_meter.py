"""The mean loss of whatever graphs are run through it, so that any task's dev loss costs no pass of its own."""

import numpy as np

from ...kernels.executor import Bank, Executor
from ...kernels.graph import Floats, Graph

_LEAST_PROBABILITY = 1e-45  # about the smallest that float32 holds


class LossMeter:
    def __init__(self, executor: Executor, bank: Bank) -> None:
        self._executor = executor
        self._bank = bank
        self._loss = 0.0
        self._weight = 0.0

    @property
    def mean(self) -> float | None:
        """Cross-entropy, averaged over the labelled outputs by their weights, as a training step's is."""
        return self._loss / self._weight if self._weight else None

    def infer(self, graph: Graph) -> Floats:
        probabilities = self._executor.infer(graph, self._bank)
        targets = graph.symbol[graph.first_output :]
        labelled = np.flatnonzero(targets >= 0)
        weights = graph.weight[graph.first_output :][labelled].astype(np.float64)
        chances = probabilities[labelled, targets[labelled]].astype(np.float64)
        self._loss -= float((weights * np.log(np.maximum(chances, _LEAST_PROBABILITY))).sum())
        self._weight += float(weights.sum())
        return probabilities
