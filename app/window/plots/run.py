"""The plots of one training run."""

import numpy as np
from numpy.typing import NDArray

from ....engine.models.architecture import family
from ...state.training import RunFigures
from .plot import Plot


class LossPlot(Plot):
    title_text, y_label = "Training loss", "cross-entropy"

    def draw(self, figures: RunFigures) -> None:
        loss = figures.curves.loss
        self._line("loss", self.theme.series[0], figures.curves.epochs, loss)
        self._frame(figures.epochs, 0.25 if loss.max(initial=0) < 3 else 5, figures.cursor)


class AccuracyPlot(Plot):
    title_text, y_label = "Dev", "accuracy, %"

    def draw(self, figures: RunFigures) -> None:
        epochs, colours = [result.epoch for result in figures.curves.dev], self.theme.series
        for name, colour in (("all", colours[0]), ("root", colours[1])):
            percents = [getattr(result.scores, name).percent for result in figures.curves.dev]
            self._line(name, colour, epochs, np.array(percents, np.float64))
            neutral = np.array([getattr(figures.baseline, name).percent] * 2, np.float64)
            self._line(f"{name}, always neutral", colour, (0, figures.epochs), neutral, dashed=True)
        self._key({"all": colours[0], "root": colours[1], "- - neutral": self.theme.faint_ink})
        self._frame(figures.epochs, 10, figures.cursor)


class _NormsPlot(Plot):
    y_label, log = "norm", True

    def _draw_norms(self, figures: RunFigures, norms: NDArray[np.float64]) -> None:
        """A gated cell has too many parameters to tell apart, so W_i, W_f and the rest are drawn as one W."""
        curves = figures.curves
        families = np.array([family(name) for name in curves.parameters])
        colours = {name: self.theme.series_colour(index) for index, name in enumerate(dict.fromkeys(families.tolist()))}
        for name, colour in colours.items():
            self._line(name, colour, curves.epochs, np.linalg.norm(norms[:, families == name], axis=1))
        self._key(colours)
        self._frame(figures.epochs, 1, figures.cursor)


class GradientNormsPlot(_NormsPlot):
    title_text = "Gradients"

    def draw(self, figures: RunFigures) -> None:
        curves, clipped = figures.curves, figures.curves.clipped > 0
        whole = np.linalg.norm(curves.gradient_norms[clipped], axis=1)
        self._marks("clipped", self.theme.faint_ink, curves.epochs[clipped], whole)
        self._draw_norms(figures, curves.gradient_norms)


class WeightNormsPlot(_NormsPlot):
    title_text = "Weights"

    def draw(self, figures: RunFigures) -> None:
        self._draw_norms(figures, figures.curves.weight_norms)


class DepthPlot(Plot):
    title_text, x_label, y_label, log = "Gradient by depth", "depth in this sentence", "mean norm", True

    def draw(self, figures: RunFigures) -> None:
        if found := figures.inspection:
            means = found.chain.gradient_by_distance() if found.chain else found.gradient_by_depth()
            self._line("mean", self.theme.accent, np.arange(len(means)), means)
            self._frame(max(len(means) - 1, 1), 1)


PLOTS = (LossPlot, AccuracyPlot, GradientNormsPlot, WeightNormsPlot, DepthPlot)
