"""What a kind of network has to say about itself, and the parts that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.graph import Graph, Ints
from ...kernels.program import Kind, Ops, Parameter, Program, Value
from ..data.trees import Treebank
from .settings import Settings

WORD_TABLE = "L"
CLASSIFIER = "Ws"
CLASSIFIER_BIAS = "bs"

Initialiser = Callable[[Parameter, np.random.Generator, Settings], NDArray[Any]]


class Targets(NamedTuple):
    """What the loss asks of each node. The first three have an entry for every node, or one for them all."""

    targets: ArrayLike = -1
    weights: ArrayLike = 1.0
    forget: ArrayLike = 0.0  # the chance that a word is trained as the unknown word
    apart: bool = False  # whether phrases that begin alike must not share steps, to keep their gradients apart


def family(parameter: str) -> str:
    """W for W_i, W_f and the like."""
    return parameter.partition("_")[0]


def usual_weights(parameter: Parameter, rng: np.random.Generator, _settings: Settings) -> NDArray[Any]:
    if parameter.kind is Kind.BIAS:
        # Forget gates begin open, or memory would halve at every step before it had been of any use.
        return np.full(parameter.shape, float(parameter.name.startswith("b_f")))
    return rng.normal(0, 0.05 if parameter.kind is Kind.TABLE else parameter.shape[1] ** -0.5, parameter.shape)


@dataclass(frozen=True, kw_only=True)
class Architecture(ABC):
    title: str
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where they differ from the usual ones
    pretrained_defaults: Mapping[str, Any] = field(default_factory=dict)  # further changes, with pretrained vectors
    learning_rates: Mapping[str, float] = field(default_factory=dict)  # for each optimiser, likewise
    rate_factors: Mapping[str, float] = field(default_factory=dict)  # for families that learn faster or slower
    options: tuple[str, ...] = ()  # which of the optional settings it has
    initial: Initialiser = usual_weights
    words_are_nodes: bool = False  # so that a word's vector has the size of a phrase's
    largest_dim: int = 1024

    @abstractmethod
    def program(self, settings: Settings, words: int, classes: int) -> Program: ...

    @abstractmethod
    def graph(self, settings: Settings, trees: Treebank, symbols: Ints, lesson: Targets) -> Graph:
        """It has an output row for each node, in order, whose first link is the row that holds the node's vector."""

    def root_graph(self, settings: Settings, trees: Treebank, symbols: Ints) -> tuple[Graph, Ints]:
        """A graph that need only classify whole sentences, and which of its outputs those are."""
        return self.graph(settings, trees, symbols, Targets()), trees.roots


def word_vector(ops: Ops, settings: Settings, words: int) -> Value:
    return ops.dropout(ops.lookup(WORD_TABLE, words, settings.embed).named("word vector"), settings.dropout)


def classify(ops: Ops, settings: Settings, width: int, classes: int, dropout: float | None = None) -> Value:
    vector = ops.dropout(ops.gather(0, width), settings.cell_dropout if dropout is None else dropout)
    return ops.softmax_loss(ops.affine(vector, classes, CLASSIFIER, CLASSIFIER_BIAS))
