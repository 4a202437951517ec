"""The plots of one training run."""

import numpy as np
from numpy.typing import NDArray

from ...state.training import RunFigures
from .plot import Plot


class LossPlot(Plot):
    title_text = "Training loss"
    y_label = "cross-entropy"

    def draw(self, figures: RunFigures) -> None:
        loss = figures.curves.loss
        self._line("loss", self.theme.series[0], figures.curves.epochs, loss)
        self._frame(figures.epochs, 0.25 if loss.max(initial=0) < 3 else 1, figures.cursor)


class AccuracyPlot(Plot):
    title_text = "Dev"
    y_label = "accuracy, %"

    def draw(self, figures: RunFigures) -> None:
        epochs = [result.epoch for result in figures.curves.dev]
        colours = self.theme.series
        key = dict(zip(figures.curves.dev[0].scores.curves, colours, strict=False))
        for name, colour in key.items():
            points = np.array([result.scores.curves[name] for result in figures.curves.dev], np.float64)
            if name == "perplexity":
                points[0] = np.nan  # before any training it is so high that it would flatten the rest
                self._label_axis("left", name)
            self._line(name, colour, epochs, points)
        for name, neutral in figures.baseline.items():
            self._line(
                f"{name}, always neutral",
                key[name],
                (0, figures.epochs),
                np.array([neutral] * 2, np.float64),
                dashed=True,
            )
        if figures.baseline:
            key["- - neutral"] = self.theme.faint_ink
        self._key(key)
        self._frame(figures.epochs, 1 if "perplexity" in key else 10, figures.cursor)


class _NormsPlot(Plot):
    y_label = "norm"
    log = True

    def _draw_norms(self, figures: RunFigures, norms: NDArray[np.float64]) -> None:
        """A gated cell has too many parameters to tell apart, so W_i, W_f and the rest are drawn as one W."""
        curves = figures.curves
        families = np.array([parameter.family for parameter in curves.parameters])
        learned = dict.fromkeys(parameter.family for parameter in curves.parameters if parameter.saved)
        colours = {name: self.theme.series_colour(index) for index, name in enumerate(learned)}
        for name, colour in colours.items():
            self._line(name, colour, curves.epochs, np.linalg.norm(norms[:, families == name], axis=1))
        self._key(colours)
        self._frame(figures.epochs, 1, figures.cursor)


class GradientNormsPlot(_NormsPlot):
    title_text = "Gradients"

    def draw(self, figures: RunFigures) -> None:
        curves = figures.curves
        clipped = figures.curves.clipped > 0
        whole = np.linalg.norm(curves.gradient_norms[clipped], axis=1)
        self._marks("clipped", self.theme.faint_ink, curves.epochs[clipped], whole)
        self._draw_norms(figures, curves.gradient_norms)


class WeightNormsPlot(_NormsPlot):
    title_text = "Weights"

    def draw(self, figures: RunFigures) -> None:
        self._draw_norms(figures, figures.curves.weight_norms)


class DepthPlot(Plot):
    title_text = "Gradient by depth"
    x_label = "depth in this sentence"
    y_label = "mean norm"
    log = True

    def draw(self, figures: RunFigures) -> None:
        if (means := figures.flow) is not None:
            self._line("mean", self.theme.accent, np.arange(len(means)), means)
            self._frame(max(len(means) - 1, 1), 1)


PLOTS = (LossPlot, AccuracyPlot, GradientNormsPlot, WeightNormsPlot, DepthPlot)
