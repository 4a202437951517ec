"""A network with its words and weights. It never changes, so threads may share it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ...kernels.devices import open_executor
from ...kernels.executor import Bank, Executor
from ...kernels.graph import Floats, Graph
from ...kernels.program import Program
from ..errors import InputError
from ..treebank.trees import Tree, Treebank
from .architecture import Architecture, Lesson
from .architectures import architecture_named
from .predictions import Predictions
from .settings import Settings, check_setting
from .vocabulary import Vocabulary

_NO_LESSON = Lesson()


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    settings: Settings
    vocabulary: Vocabulary
    classes: int
    weights: Mapping[str, Floats]
    data_hash: str  # the fingerprint of the trees it was trained on

    def __post_init__(self) -> None:
        for tensor in self.weights.values():
            tensor.flags.writeable = False

    def __repr__(self) -> str:
        return f"<{self.description}>"

    @property
    def description(self) -> str:
        size = f"{self.settings.dim} units, {len(self.vocabulary):,} words, {self.classes} classes"
        return f"{self.architecture.title}: {size}"

    @property
    def architecture(self) -> Architecture:
        return architecture_named(self.settings.arch)

    @cached_property
    def program(self) -> Program:
        return self.architecture.program(self.settings, len(self.vocabulary), self.classes)

    def predict(self, trees: Tree | Iterable[Tree], *, device: str = "auto", threads: int | None = None) -> Predictions:
        """Class probabilities for every node."""
        treebank = Treebank.of(trees, self.classes)
        with self.open(device, threads) as executor:
            return Predictions(treebank, executor.infer(self.graph(treebank)))

    def graph(self, trees: Treebank, lesson: Lesson = _NO_LESSON) -> Graph:
        return self.architecture.graph(trees, self.vocabulary.encode(trees), lesson)

    def open(self, device: str = "auto", threads: int | None = None) -> Executor:
        """An executor loaded with these weights, for the calling thread to use and close."""
        if threads is not None:
            check_setting("threads", threads)
        executor = open_executor(self.program, device, threads)
        executor.write(Bank.WEIGHTS, self.weights)
        return executor

    def check_scale(self, trees: Treebank) -> None:
        """Label 1 is negative among five classes, neutral among three and positive among two."""
        if trees.classes != self.classes or trees.labels.max(initial=0) >= self.classes:
            found = max(trees.classes, int(trees.labels.max(initial=0)) + 1)
            raise InputError(
                f"{trees.source}: its labels are on a scale of {found} classes, but the model has {self.classes}; "
                "if that scale is misjudged, give --classes"
            )
