"""What every backend offers, and the values that pass through it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .graph import Floats, Graph, Ints
from .layout import Layout
from .ops import Value

ADAM_MOMENTUM = 0.9
ADAM_MEMORY = 0.999


class Bank(IntEnum):
    """The arrays with one entry for each weight. Together they are all the state of a training run."""

    WEIGHTS = 0
    AVERAGE = 1
    MOMENTUM = 2
    SQUARES = 3


class Method(IntEnum):
    SGD = 0
    ADAGRAD = 1
    ADAM = 2


class UpdateRule(NamedTuple):
    """A step takes the batch's mean gradient, clips it, adds `decay` × the weights and applies `method`.

    Tables are updated lazily: entries that the batch did not look up keep their values and their moments.
    """

    method: int
    rates: Floats  # for each parameter
    decay: Floats  # for each parameter
    epsilon: float  # added to the root of the squared gradients
    clip: float  # the largest norm of all parameters' gradients together
    average_every: int  # steps between updates of the moving average
    average_rate: float  # how far each moves it; the nth moves it at least 1/n, so it forgets where it began


class Noise(NamedTuple):
    """With the row and the unit, these decide what dropout drops and which symbols are forgotten."""

    seed: int
    step: int


class StepFigures(NamedTuple):
    loss: Floats  # (steps,): averaged over the batch's rows by their weights
    gradient_norms: Floats  # (steps, parameters), before clipping and decay


@dataclass(frozen=True, eq=False)
class Trace:
    """Every value of a pass, and the gradient of the summed loss with respect to it."""

    layout: Layout
    addresses: Ints  # of each row's record
    values: Floats
    gradients: Floats

    def read(self, value: Value, rows: ArrayLike) -> tuple[Floats, Floats]:
        """`value` and its gradient for `rows`, which must belong to its stage."""
        places = self.addresses[np.asarray(rows)][..., None] + (self.layout.columns[value] + np.arange(value.width))
        return self.values[places], self.gradients[places]


class Executor(ABC):
    """Runs one program over graphs. It belongs to the thread that opened it, which must also close it."""

    layout: Layout

    @property
    @abstractmethod
    def description(self) -> str:
        """The device in a few words, for people."""

    @abstractmethod
    def write(self, bank: Bank, tensors: Mapping[str, Floats]) -> None: ...

    @abstractmethod
    def read(self, bank: Bank) -> dict[str, Floats]: ...

    @abstractmethod
    def weight_norms(self) -> Floats: ...

    @abstractmethod
    def infer(self, graph: Graph, bank: Bank = Bank.WEIGHTS) -> Floats:
        """The states of the output rows."""

    @abstractmethod
    def trace(self, graph: Graph, output_gradients: Floats | None = None) -> Trace:
        """Runs forward and backward. A loss computed elsewhere comes in as its gradient at the output rows."""

    @abstractmethod
    def parameter_gradients(self, graph: Graph, noise: Noise | None = None) -> dict[str, Floats]:
        """Gradients of the summed loss; with `noise`, as training would see them."""

    @abstractmethod
    def train(self, graph: Graph, order: Ints, batch: int, noise: Noise, rule: UpdateRule) -> StepFigures:
        """Takes a step for each `batch` of the distinct examples in `order`, the first being step `noise.step`."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
