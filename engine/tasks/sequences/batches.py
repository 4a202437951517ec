"""Sequences as training batches. Their graphs are made a few steps at a time, so they take bounded memory."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Graph
from ...data.examples import Examples
from ...training.plan import Batches, BatchSource, unknown_word_rate
from .model import encoded
from .network import Infer, SequenceNetwork
from .scores import SequenceScores

STEPS_AT_ONCE = 32


class SequenceBatches[Model: SequenceNetwork](BatchSource[Examples, Model]):
    unit = "examples"
    average_rate = 0.15
    tempered_optimizers = ("adagrad",)

    _made: tuple[tuple[int, int], Graph] | None = None  # the latest graph, with its epoch and first step

    @property
    def batch_size(self) -> int:
        return self.settings.batch

    def batches(self, epoch: int, done: int, most: int) -> Batches:
        within = done % STEPS_AT_ONCE
        wanted = (epoch, done - within)
        if self._made is None or self._made[0] != wanted:
            self._made = (wanted, self.graph_from(*wanted))
        graph = self._made[1]
        end = min((within + most) * self.batch_size, graph.examples)
        return Batches(graph, np.arange(within * self.batch_size, end, dtype=np.int32), self.batch_size)

    def graph_from(self, epoch: int, first_step: int) -> Graph:
        """For the next STEPS_AT_ONCE steps."""
        chosen = self.order(epoch)[first_step * self.batch_size : (first_step + STEPS_AT_ONCE) * self.batch_size]
        return self.model.unroll(self.train.take(chosen), self._unknown_rates).graph

    def score(self, infer: Infer) -> SequenceScores:
        return self.model.score(self.dev, infer)

    def scores_from(self, stored: Any) -> SequenceScores:
        metric, amount, total, bits, unknown = stored
        return SequenceScores(str(metric), float(amount), int(total), float(bits), int(unknown))

    @cached_property
    def _unknown_rates(self) -> NDArray[np.float64]:
        symbols = encoded(self.model.vocabulary, self.model.symbols_read(self.train))
        counts = np.bincount(symbols, minlength=len(self.model.vocabulary))
        return unknown_word_rate(counts, pretrained=bool(self.model.vectors))
