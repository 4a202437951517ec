"""Several models in each plot, in the colours that the list beside them gives."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...state.overlay import Series
from .curves import Chart, Curve, CurvePlot
from .key import Stroke
from .ticks import round_end


class _Overlay(CurvePlot):
    empty_text = "Tick a model that has this curve, or press Train."

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        raise NotImplementedError

    def chart(self, figures: Sequence[Series]) -> Chart:
        curves = [
            Curve(str(series.number), series.name, self.theme.series_colour(series.number), *self.points(series))
            for series in figures
        ]
        last = max((float(np.asarray(curve.x, np.float64).max(initial=0)) for curve in curves), default=0)
        return Chart(curves, round_end(last or 1), self.x_label, self.y_label)


class FlowPlot(_Overlay):
    title_text = "Gradient flow"
    x_label = "steps back from the loss"
    x_name = "back by"
    y_label = "gradient norm"
    log = True
    empty_text = "Tick a network to see its gradient on this sentence."
    about = (
        "How much of the gradient of the root's loss is left at each distance from it, in the sentence on screen. "
        "The scale is logarithmic, so a line that slopes down is a gradient that vanishes."
    )

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return ((), ()) if series.flow is None else (np.arange(len(series.flow)), series.flow)


class ClippingPlot(_Overlay):
    title_text = "Gradient size"
    y_label = "norm (▼ clipped)"
    log = True
    about = "The length of the whole gradient during training. Triangles mark where it was too long, and was clipped."

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return series.record.epochs, series.record.gradient_norm

    def chart(self, figures: Sequence[Series]) -> Chart:
        chart = super().chart(figures)
        marks = []
        for series, curve in zip(figures, chart.curves, strict=True):
            clipped = np.array(series.record.clipped) > 0
            x = np.asarray(curve.x)[clipped]
            y = np.asarray(curve.y)[clipped]
            marks.append(Curve(f"{curve.id} clipped", "clipped", curve.colour, x, y, Stroke.TRIANGLES))
        return chart._replace(curves=[*chart.curves, *marks])


class LossPlot(_Overlay):
    title_text = "Training loss"
    y_label = "cross-entropy"
    about = "How wrong each model was on the batches that it learned from: −ln(probability of the right answer)."

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return series.record.epochs, series.record.loss


class DevLossPlot(_Overlay):
    title_text = "Dev loss"
    y_label = "cross-entropy"
    about = "How wrong each model was on held-out data after each epoch. Where it rises, the model is overfitting."

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return series.record.dev_loss_epochs, series.record.dev_loss


class DevPlot(_Overlay):
    title_text = "Score on dev"
    about = "How well each model did on held-out data after each epoch."

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return np.arange(len(series.record.dev_root)), series.record.dev_root

    def chart(self, figures: Sequence[Series]) -> Chart:
        chart = super().chart(figures)
        if len({series.measure for series in figures}) == 1:
            return chart._replace(y_label=figures[0].measure)
        pairs = zip(figures, chart.curves, strict=True)
        curves = [curve._replace(remark=f" ({series.measure})") for series, curve in pairs]
        return chart._replace(curves=curves, y_label="each task's own score")


PLOTS = (FlowPlot, ClippingPlot, LossPlot, DevPlot)
