"""Several models in each plot, in the colours that the list beside them gives."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...state.overlay import Series
from .plot import Plot


class _Overlay(Plot):
    rounding = 1.0

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        raise NotImplementedError

    def draw(self, figures: Sequence[Series]) -> None:
        right = 1.0
        self._keep_only({f"{series.number}{kind}" for series in figures for kind in ("", " clipped")})
        for series in figures:
            x, y = self.points(series)
            self._line(str(series.number), self.theme.series_colour(series.number), x, y)
            right = max(right, float(np.ceil(np.asarray(x, np.float64).max(initial=0))))
        self._frame(right, self.rounding)


class FlowPlot(_Overlay):
    title_text = "Gradient flow"
    x_label = "steps back from the loss"
    y_label = "gradient norm"
    log = True

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return ((), ()) if series.flow is None else (np.arange(len(series.flow)), series.flow)


class ClippingPlot(_Overlay):
    title_text = "Gradient, ▼ clipped"
    y_label = "norm"
    log = True

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return series.record.epochs, series.record.gradient_norm

    def draw(self, figures: Sequence[Series]) -> None:
        for number, _, _, record, _ in figures:
            clipped = np.array(record.clipped) > 0
            marked = np.array(record.epochs)[clipped], np.array(record.gradient_norm)[clipped]
            self._marks(f"{number} clipped", self.theme.series_colour(number), *marked)
        super().draw(figures)


class LossPlot(_Overlay):
    title_text = "Training loss"
    y_label = "cross-entropy"
    rounding = 0.5

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return series.record.epochs, series.record.loss


class DevPlot(_Overlay):
    title_text = "Dev"
    rounding = 10

    def draw(self, figures: Sequence[Series]) -> None:
        self._label_axis("left", " or ".join(sorted({series.measure for series in figures})))
        super().draw(figures)

    def points(self, series: Series) -> tuple[ArrayLike, ArrayLike]:
        return np.arange(len(series.record.dev_root)), series.record.dev_root


PLOTS = (FlowPlot, ClippingPlot, LossPlot, DevPlot)
