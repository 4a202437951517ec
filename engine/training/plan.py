"""What a training run will do, for any task: its data, the model that it starts from, and its batches."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.graph import Floats, Graph, Ints
from ..data.splits import Splits
from ..networks.network import Network
from ..networks.settings import Settings


class Dataset(Protocol):
    """A treebank, or a sequence task's examples."""

    def __len__(self) -> int: ...

    @property
    def source(self) -> str: ...

    @property
    def splits(self) -> Splits: ...

    @property
    def rows(self) -> int:
        """Its nodes or tokens, which measure the work in it."""

    @property
    def fingerprint(self) -> str: ...

    def split(self, name: str) -> Self: ...

    def take(self, indices: ArrayLike) -> Self: ...


class DevScores(Protocol):
    @property
    def merit(self) -> tuple[float, ...]:
        """What "best on dev" maximises."""

    @property
    def curves(self) -> dict[str, float | None]:
        """What is plotted. The last is the one that a model's file keeps."""

    @property
    def summary(self) -> str:
        """Empty if there was nothing to score."""


class Batches(NamedTuple):
    graph: Graph
    order: Ints  # of the graph's examples
    size: int  # examples in each batch


class BatchSource[Data: Dataset, Model: Network](ABC):
    """How a task's examples become steps, and how an epoch is judged. It keeps graphs, so each run makes its own."""

    unit: ClassVar[str]  # what its examples are called
    average_rate: ClassVar[float]  # of the moving average of the weights
    # The optimisers for which a parameter's own `rate` counts. Plain SGD always stays plain.
    tempered_optimizers: ClassVar[tuple[str, ...]]

    def __init__(self, plan: "TrainingPlan[Data, Model]") -> None:
        self.train = plan.train
        self.dev = plan.dev
        self.model = plan.start
        self.settings = plan.settings
        self._shuffled = (-1, np.empty(0, np.int32))

    @property
    def examples_per_epoch(self) -> int:
        return len(self.train)

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(len(self.train) / self.settings.batch)

    def order(self, epoch: int) -> Ints:
        if self._shuffled[0] != epoch:
            rng = np.random.default_rng([self.settings.seed, epoch + 1])
            self._shuffled = (epoch, rng.permutation(len(self.train)).astype(np.int32))
        return self._shuffled[1]

    def members(self, step: int) -> Ints:
        """The places in `train` of the examples that this step learns from. The first step is 1."""
        epoch, done = divmod(step - 1, self.steps_per_epoch)
        size = self.settings.batch
        return self.order(epoch)[done * size : (done + 1) * size]

    @abstractmethod
    def batches(self, epoch: int, done: int, most: int) -> Batches:
        """From 1 to `most` more of this epoch's."""

    @abstractmethod
    def score(self, infer: Callable[[Graph], Floats]) -> DevScores:
        """The graphs that it runs must hold dev's targets, since the dev loss is read from them."""

    @abstractmethod
    def scores_from(self, stored: Any) -> DevScores:
        """From a checkpoint's JSON."""

    def baseline(self) -> dict[str, float | None]:
        """What a model that learns nothing scores, for the curves that have such a line."""
        return {}


@dataclass(frozen=True, eq=False)
class TrainingPlan[Data: Dataset, Model: Network]:
    train: Data
    dev: Data
    start: Model  # with the run's settings and vocabulary
    batch_source: type[BatchSource[Data, Model]]
    notes: tuple[str, ...] = ()  # choices made on the user's behalf
    # Given the number of steps, where AdaGrad's sums of squared gradients begin if not at zero.
    initial_adagrad_sums: Callable[[int], dict[str, Floats]] | None = None

    @property
    def settings(self) -> Settings:
        return self.start.settings

    @property
    def unit(self) -> str:
        return self.batch_source.unit

    @cached_property
    def examples_per_epoch(self) -> int:
        return self.batch_source(self).examples_per_epoch

    @cached_property
    def steps_per_epoch(self) -> int:
        return self.batch_source(self).steps_per_epoch

    @property
    def steps(self) -> int:
        return self.settings.epochs * self.steps_per_epoch

    @cached_property
    def baseline(self) -> dict[str, float | None]:
        return self.batch_source(self).baseline()


type AnyPlan = TrainingPlan[Any, Any]


def unknown_word_rate(counts: NDArray[np.int64], pretrained: bool = False) -> NDArray[np.float64]:
    """How often a word seen so many times stands in for the unknown word. Pretrained vectors leave fewer unknown."""
    strength = 0.1 if pretrained else 0.5
    return strength / (strength + counts)
