"""A run's figures for plotting, in a fixed amount of memory however long the run."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.executor import StepFigures
from ...kernels.graph import Floats
from ...kernels.ops import Parameter
from ..networks.record import RunRecord
from .plan import DevScores

MOST_POINTS = 200
_STEPS, _EPOCH, _LOSS, _CLIPPED, _NORMS = range(5)


class DevResult(NamedTuple):
    epoch: int
    scores: DevScores


@dataclass(frozen=True, eq=False)
class Curves:
    """Each point is the mean of a stretch of steps."""

    parameters: tuple[Parameter, ...]
    epochs: NDArray[np.float64]
    loss: NDArray[np.float64]
    clipped: NDArray[np.float64]  # the share of steps whose gradient was clipped
    gradient_norms: NDArray[np.float64]  # (points, parameters)
    weight_norms: NDArray[np.float64]  # likewise, at the end of the stretch; NaN where none were read
    dev: tuple[DevResult, ...]
    dev_loss: tuple[float, ...]  # for the last so many of `dev`: a run resumed from an old checkpoint lacks the first

    def record(self) -> RunRecord:
        dev_root = [last for result in self.dev if (last := list(result.scores.curves.values())[-1]) is not None]
        gradient_norm = np.linalg.norm(self.gradient_norms, axis=1)
        curves = (self.epochs, self.loss, gradient_norm, self.clipped, dev_root, self.dev_loss)
        return RunRecord(*(tuple(float(f"{point:.5g}") for point in curve) for curve in curves))


class History:
    def __init__(self, parameters: tuple[Parameter, ...], steps_per_epoch: int) -> None:
        self._parameters = parameters
        self._steps_per_epoch = steps_per_epoch
        self.stride = 1  # steps to a point; doubles whenever the points run out
        self.sums = np.zeros((MOST_POINTS, _NORMS + len(parameters)))
        self.weight_norms = np.full((MOST_POINTS, len(parameters)), np.nan)
        self.dev: list[DevResult] = []
        self.dev_loss: list[float] = []

    def add(self, first_step: int, figures: StepFigures, clip: float, weight_norms: Floats) -> None:
        steps = np.arange(first_step, first_step + len(figures.loss))
        while steps[-1] // self.stride >= MOST_POINTS:
            self._halve()
        clipped = np.linalg.norm(figures.gradient_norms.astype(np.float64), axis=1) > clip
        epochs = (steps + 1) / self._steps_per_epoch
        rows = np.column_stack([np.ones(len(steps)), epochs, figures.loss, clipped, figures.gradient_norms])
        np.add.at(self.sums, steps // self.stride, rows)
        self.weight_norms[steps[-1] // self.stride] = weight_norms

    def curves(self) -> Curves:
        filled = self.sums[:, _STEPS] > 0
        means = self.sums[filled] / self.sums[filled, _STEPS, None]
        return Curves(
            parameters=self._parameters,
            epochs=means[:, _EPOCH],
            loss=means[:, _LOSS],
            clipped=means[:, _CLIPPED],
            gradient_norms=means[:, _NORMS:],
            weight_norms=self.weight_norms[filled],
            dev=tuple(self.dev),
            dev_loss=tuple(self.dev_loss),
        )

    def _halve(self) -> None:
        half = MOST_POINTS // 2
        earlier = self.weight_norms[::2]
        later = self.weight_norms[1::2]
        self.sums[:half] = self.sums[::2] + self.sums[1::2]
        self.sums[half:] = 0
        self.weight_norms[:half] = np.where(np.isnan(later), earlier, later)
        self.weight_norms[half:] = np.nan
        self.stride *= 2
