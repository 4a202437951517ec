"""What a kind of model has to say about itself, and the stages that all networks share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ...kernels.graph import Graph, Ints
from ...kernels.ops import Ops, Value, Weights
from ...kernels.program import Definition, Program
from ..data.trees import Treebank
from ..errors import InputError
from .recording import Recording
from .settings import OPTIONAL, Settings

WORD_TABLE = "L"
CLASSIFIER = "Ws"
CLASSIFIER_BIAS = "bs"

WORD_STAGE = "word"
PHRASE_STAGE = "phrase"
CLASSIFIER_STAGE = "classifier"


class Targets(NamedTuple):
    """What training asks of each node. The first three have an entry for every node, or one for them all."""

    labels: ArrayLike = -1
    weights: ArrayLike = 1.0
    unknown_rate: ArrayLike = 0.0  # the chance that a word is trained as the unknown word
    apart: bool = False  # whether phrases that begin alike must not share steps, to keep their gradients apart


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelKind:
    """What `--arch` chooses."""

    title: str
    defaults: Mapping[str, Any] = field(default_factory=dict)  # where they differ from the usual ones
    learning_rates: Mapping[str, float] = field(default_factory=dict)  # for each optimiser, likewise
    options: Sequence[str] = ()  # which of the optional settings it has

    def uses(self, setting: str) -> bool:
        return setting in self.options

    def implied_settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that follow from other settings."""
        return {}

    def check(self, settings: Settings) -> None:
        """Refuses settings that do not suit it."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Architecture(ModelKind, ABC):
    """A kind of network."""

    pretrained_defaults: Mapping[str, Any] = field(default_factory=dict)  # further changes, with pretrained vectors
    word_table: Weights = field(default=Weights(WORD_TABLE))
    classifier: Weights = field(default=Weights(CLASSIFIER))
    largest_dim: int = 1024

    def uses(self, setting: str) -> bool:
        return setting not in OPTIONAL or setting in self.options

    def check(self, settings: Settings) -> None:
        if settings.dim > self.largest_dim:
            raise InputError(f"dim must be at most {self.largest_dim} for {settings.arch}")

    @abstractmethod
    def program(self, settings: Settings, words: int, classes: int) -> Program:
        """The network that classifies every phrase of a tree."""

    @abstractmethod
    def graph(self, program: Program, settings: Settings, trees: Treebank, symbols: Ints, targets: Targets) -> Graph:
        """It has an output row for each node, in order, whose first link is the row that holds the node's vector."""

    def root_graph(self, program: Program, settings: Settings, trees: Treebank, symbols: Ints) -> tuple[Graph, Ints]:
        """A graph that need only classify whole sentences, and which of its outputs those are."""
        return self.graph(program, settings, trees, symbols, Targets()), trees.roots

    @abstractmethod
    def recordings(self, settings: Settings) -> dict[str, Recording]:
        """What its cell functions do with these settings, by the fields that hold them."""

    def word_vector(self, ops: Ops, settings: Settings, words: int, gain: float = 1.0) -> Value:
        table = replace(self.word_table, name=WORD_TABLE, gain=gain * self.word_table.gain)
        return ops.dropout(ops.lookup(table, words, settings.embed).named("word vector"), settings.dropout)

    def classifier_stage(self, sources: Sequence[str], width: int, classes: int, dropout: float) -> Definition:
        matrix = replace(self.classifier, name=CLASSIFIER, decays=False)

        def classify(ops: Ops) -> Value:
            vector = ops.dropout(ops.gather(0, width), dropout)
            return ops.softmax_loss(ops.affine(vector, classes, matrix, CLASSIFIER_BIAS))

        return Definition(classify, links=[sources])


def classified_vector(program: Program) -> Value:
    """What the classifier reads."""
    return program.stage(CLASSIFIER_STAGE).values[0]


def logits_of(program: Program) -> Value:
    return program.output.inputs[0]
