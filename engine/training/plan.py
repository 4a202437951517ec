"""What a training run needs to know of its task: the steps' graphs, and how an epoch is judged."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ...kernels.executor import Bank, Executor
from ...kernels.graph import Floats, Graph, Ints
from ..inspection.inspection import Question
from ..networks.network import Network
from ..networks.settings import Settings

HELD_OUT_SHARE = 10  # one example in this many


class Data(Protocol):
    def __len__(self) -> int: ...

    @property
    def source(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...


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


class Teacher(ABC):
    """Holds one run's graphs, so it belongs to that run's thread."""

    @abstractmethod
    def steps(self, epoch: int, done: int, most: int) -> tuple[Graph, Ints, int]:
        """A graph, an order of its examples and a batch size, for from 1 to `most` more steps of this epoch."""

    @abstractmethod
    def score(self, executor: Executor, bank: Bank) -> DevScores: ...


@dataclass(frozen=True, eq=False)
class Course(ABC):
    train: Data
    dev: Data
    start: Network  # with the run's settings and vocabulary
    notes: tuple[str, ...]  # choices made on the user's behalf

    unit = "trees"
    average_rate = 0.03

    @property
    def settings(self) -> Settings:
        return self.start.settings

    @property
    def examples_per_epoch(self) -> int:
        return len(self.train)

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.examples_per_epoch // self.settings.batch)

    @property
    def steps(self) -> int:
        return self.settings.epochs * self.steps_per_epoch

    def order(self, epoch: int) -> Ints:
        return np.random.default_rng([self.settings.seed, epoch + 1]).permutation(len(self.train)).astype(np.int32)

    def first_squares(self) -> dict[str, Floats] | None:
        """Where AdaGrad's sums begin, if not at zero."""
        return None

    @property
    def baseline(self) -> dict[str, float | None]:
        """For the curves that have one."""
        return {}

    @abstractmethod
    def teacher(self) -> Teacher: ...

    @abstractmethod
    def scores_from(self, stored: Any) -> DevScores:
        """From a checkpoint's JSON."""

    @abstractmethod
    def answer(self, executor: Executor, question: Question) -> Any: ...


def held_out_places(count: int) -> tuple[Ints, Ints]:
    """Those to train on and those to hold out, the same every time."""
    order = np.random.default_rng(0).permutation(count).astype(np.int32)
    held = count // HELD_OUT_SHARE
    return np.sort(order[held:]), np.sort(order[:held])
