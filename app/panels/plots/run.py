"""The plots of one training run."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...state.training import RunFigures
from .curves import Chart, Curve, CurvePlot
from .key import Stroke
from .ticks import round_end

_FEWEST_STEPS = 5
_NO_STEPS = "No steps yet. Press Step or Train."
_SCORE_NAMES = {"all": "all nodes", "root": "whole sentences"}


class _RunPlot(CurvePlot):
    """Counts steps until the first epoch is over, and then epochs."""

    empty_text = _NO_STEPS

    def curves(self, figures: RunFigures) -> Sequence[Curve]:
        """With their places in epochs."""
        raise NotImplementedError

    def measure(self, figures: RunFigures) -> str:
        return self.y_label

    def chart(self, figures: RunFigures) -> Chart:
        in_steps = figures.step <= figures.steps_per_epoch
        scale = figures.steps_per_epoch if in_steps else 1
        curves = [curve._replace(x=np.asarray(curve.x) * scale) for curve in self.curves(figures)]
        cursor = None if figures.cursor is None else figures.cursor * scale
        return Chart(curves, _reach(figures) * scale, "step" if in_steps else "epoch", self.measure(figures), cursor)


class LossPlot(_RunPlot):
    title_text = "Loss"
    y_label = "cross-entropy"
    about = (
        "How wrong the model is: the mean of −ln(probability of the right answer). Training is on the batches that "
        "it learns from, with dropout. Dev is on held-out data, after each epoch. When dev rises while training "
        "falls, the model is overfitting."
    )

    def curves(self, figures: RunFigures) -> Sequence[Curve]:
        curves = figures.curves
        dev_epochs = range(len(curves.dev) - len(curves.dev_loss), len(curves.dev))
        return [
            Curve("loss", "training", self.theme.series[0], curves.epochs, curves.loss),
            Curve("dev loss", "dev (held out)", self.theme.series[1], dev_epochs, curves.dev_loss),
        ]


class ScorePlot(_RunPlot):
    title_text = "Score on dev"
    empty_text = "A score comes after each epoch, if the data has a dev split."
    about = (
        "How well the averaged weights do on held-out data, after each epoch. "
        "Dashed lines are what always answering neutral would score."
    )

    def measure(self, figures: RunFigures) -> str:
        return "perplexity" if "perplexity" in figures.curves.dev[0].scores.curves else "% right"

    def curves(self, figures: RunFigures) -> Sequence[Curve]:
        dev = figures.curves.dev
        epochs = [result.epoch for result in dev]
        curves = []
        for number, score in enumerate(dev[0].scores.curves):
            name = _SCORE_NAMES.get(score, score)
            colour = self.theme.series_colour(number)
            points = np.array([result.scores.curves[score] for result in dev], np.float64)
            if score == "perplexity" and len(dev) > 1:
                points[0] = np.nan  # before any training it is so high that it would flatten the rest
            curves.append(Curve(score, name, colour, epochs, points))
            if score in figures.baseline:
                level = np.array([figures.baseline[score]] * 2, np.float64)
                ends = (0, _reach(figures))
                curves.append(
                    Curve(f"{score}, always neutral", "always neutral", colour, ends, level, Stroke.DASHED, f", {name}")
                )
        return curves


class _NormsPlot(_RunPlot):
    y_label = "norm"
    log = True

    def _by_group(self, figures: RunFigures, norms: NDArray[np.float64]) -> list[Curve]:
        names = [parameter.name for parameter in figures.curves.parameters]
        curves = []
        for number, (group, members) in enumerate(figures.groups.items()):
            norm = np.linalg.norm(norms[:, np.isin(names, members)], axis=1)
            remark = f" ({', '.join(members[:5])}{', …' if members[5:] else ''})"
            colour = self.theme.series_colour(number)
            curves.append(Curve(group, group, colour, figures.curves.epochs, norm, remark=remark))
        return curves


class GradientNormsPlot(_NormsPlot):
    title_text = "Gradient size"
    about = (
        "The length of the batch's mean gradient for each part of the network, on a log scale. "
        "Triangles mark the whole gradient where it was too long, and was clipped."
    )

    def curves(self, figures: RunFigures) -> Sequence[Curve]:
        curves = figures.curves
        clipped = curves.clipped > 0
        whole = np.linalg.norm(curves.gradient_norms[clipped], axis=1)
        marks = Curve("clipped", "clipped", self.theme.faint_ink, curves.epochs[clipped], whole, Stroke.TRIANGLES)
        return [*self._by_group(figures, curves.gradient_norms), marks]


class WeightNormsPlot(_NormsPlot):
    title_text = "Weight size"
    about = "The length of each part's weights, taken as one vector, on a log scale."

    def curves(self, figures: RunFigures) -> Sequence[Curve]:
        return self._by_group(figures, figures.curves.weight_norms)


class DepthPlot(CurvePlot):
    title_text = "Gradient by depth"
    x_label = "depth"
    y_label = "mean norm"
    log = True
    empty_text = "Choose a sentence that this model can read."
    about = (
        "How much gradient reaches each depth of the sentence on screen, on a log scale. "
        "Depth is levels down a tree, or words back along a chain."
    )

    def chart(self, figures: RunFigures) -> Chart:
        means: ArrayLike = () if figures.flow is None else figures.flow
        depths = np.arange(np.size(means))
        curve = Curve("mean", "the sentence on screen", self.theme.series[0], depths, means)
        return Chart([curve], max(len(depths) - 1, 1), self.x_label, self.y_label)


def _reach(figures: RunFigures) -> float:
    """In epochs: a little beyond the steps so far."""
    if figures.step <= figures.steps_per_epoch:
        return min(round_end(max(figures.step, _FEWEST_STEPS)) / figures.steps_per_epoch, 1)
    return min(round_end(figures.step / figures.steps_per_epoch), figures.epochs)


PLOTS = (LossPlot, ScorePlot, GradientNormsPlot, WeightNormsPlot, DepthPlot)
