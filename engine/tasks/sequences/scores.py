"""A sequence model's answers against the right ones."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Floats, Graph, Ints


class Outcomes(NamedTuple):
    """An entry for each output."""

    targets: Ints  # −1 where there is none
    surprisals: NDArray[np.float64]  # in bits
    likeliest: NDArray[np.intp]

    @classmethod
    def of(cls, graph: Graph, probabilities: Floats) -> "Outcomes":
        targets = graph.symbol[graph.first_output :]
        chances = probabilities[np.arange(len(targets)), targets].astype(np.float64)
        return cls(targets, -np.log2(np.maximum(chances, 1e-45)), probabilities.argmax(axis=1))

    @classmethod
    def joined(cls, parts: Iterable["Outcomes"]) -> "Outcomes":
        nothing = cls(np.empty(0, np.int32), np.empty(0), np.empty(0, np.intp))
        return cls(*(np.concatenate(column) for column in zip(nothing, *parts, strict=True)))


class SequenceScores(NamedTuple):
    metric: str  # perplexity, accuracy or exact_match
    amount: float  # the bits in all, or how many are right
    total: int
    bits: float  # likewise for every task, to settle a tie between epochs
    unknown: int = 0  # tokens outside a language model's vocabulary, which flatter its perplexity

    @property
    def value(self) -> float | None:
        """A perplexity, or a percentage."""
        if not self.total:
            return None
        return 2 ** (self.amount / self.total) if self.metric == "perplexity" else 100 * self.amount / self.total

    @property
    def merit(self) -> tuple[float, ...]:
        return -self.bits if self.metric == "perplexity" else self.amount, -self.bits

    @property
    def curves(self) -> dict[str, float | None]:
        return {self.metric.replace("_", " "): self.value}

    @property
    def summary(self) -> str:
        if self.value is None:
            return ""
        if self.metric != "perplexity":
            return f"{self.value:.1f}% {self.metric.replace('_', ' ')}"
        unknown = f" ({self.unknown / self.total:.1%} unknown)" if self.unknown else ""
        return f"perplexity {self.value:.2f}{unknown}"
