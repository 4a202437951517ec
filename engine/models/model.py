"""A network with its words and weights. It never changes, so threads may share it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...kernels.devices import open_executor
from ...kernels.executor import Bank, Executor
from ...kernels.graph import Floats, Graph
from ...kernels.program import Program
from ..errors import InputError
from ..treebank.trees import Tree, Treebank
from .architecture import WORD_TABLE, Architecture, Lesson
from .architectures import architecture_named
from .predictions import Predictions
from .record import RunRecord
from .settings import Settings, check_setting
from .vocabulary import UNKNOWN, Vocabulary

_NO_LESSON = Lesson()
_NODES_AT_ONCE = 100_000  # a recurrent network's graph has many rows for each


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    settings: Settings
    vocabulary: Vocabulary
    classes: int
    weights: Mapping[str, Floats]
    data_hash: str  # the fingerprint of the trees it was trained on
    vectors: str = ""  # where its word vectors began, if they were pretrained
    record: RunRecord = field(default_factory=RunRecord)

    def __post_init__(self) -> None:
        for tensor in self.weights.values():
            tensor.flags.writeable = False

    def __repr__(self) -> str:
        return f"<{self.description}>"

    @property
    def description(self) -> str:
        size = f"{self.settings.dim} units, {len(self.vocabulary):,} words, {self.classes} classes"
        return f"{self.title}: {size}" + (f", word vectors from {self.vectors}" if self.vectors else "")

    @property
    def title(self) -> str:
        layers = f"{self.settings.layers}-layer " if self.settings.layers > 1 else ""
        return f"{layers}{'Bi' if self.settings.bidirectional else ''}{self.architecture.title}"

    @property
    def architecture(self) -> Architecture:
        return architecture_named(self.settings.arch)

    @cached_property
    def program(self) -> Program:
        return self.architecture.program(self.settings, len(self.vocabulary), self.classes)

    def predict(self, trees: Tree | Iterable[Tree], *, device: str = "auto", threads: int | None = None) -> Predictions:
        """Class probabilities for every node."""
        treebank = Treebank.of(trees, self.classes)
        model = self.narrowed(treebank)
        parts = treebank.batches(_NODES_AT_ONCE) if len(treebank.left) > _NODES_AT_ONCE else [treebank]
        with model.open(device, threads) as executor:
            return Predictions(treebank, np.concatenate([executor.infer(model.graph(part)) for part in parts]))

    def narrowed(self, trees: Treebank) -> "Model":
        """For a few trees, a model that knows only their words: loading a whole table would be most of the work."""
        if len(trees.words) > len(self.vocabulary):
            return self
        rows = np.union1d(self.vocabulary.encode(trees), [UNKNOWN])
        vocabulary = Vocabulary(self.vocabulary.words[row] for row in rows.tolist())
        return replace(
            self, vocabulary=vocabulary, weights={**self.weights, WORD_TABLE: self.weights[WORD_TABLE][rows]}
        )

    def graph(self, trees: Treebank, lesson: Lesson = _NO_LESSON) -> Graph:
        return self.architecture.graph(self.settings, trees, self.vocabulary.encode(trees), lesson)

    def open(self, device: str = "auto", threads: int | None = None) -> Executor:
        """An executor loaded with these weights, for the calling thread to use and close."""
        if threads is not None:
            check_setting("threads", threads)
        executor = open_executor(self.program, device, threads)
        try:
            executor.write(Bank.WEIGHTS, self.weights)
        except BaseException:
            executor.close()
            raise
        return executor

    def check_scale(self, trees: Treebank) -> None:
        """Label 1 is negative among five classes, neutral among three and positive among two."""
        if trees.classes != self.classes or trees.labels.max(initial=0) >= self.classes:
            found = max(trees.classes, int(trees.labels.max(initial=0)) + 1)
            raise InputError(
                f"{trees.source}: its labels are on a scale of {found} classes, but the model has {self.classes}; "
                "if that scale is misjudged, give --classes"
            )
