"""The training plots. Importing this imports pyqtgraph, which is slow, so the window does it late."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from ...engine import Inspection, Scores
from ...engine.training.history import Curves
from ..drawing.export import export_figure
from ..drawing.marks import sized_font
from ..drawing.palette import Theme

_EXPORT_CELL = QSize(440, 300)
_EXPORT_COLUMNS = 3


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """On a log scale, labels only the powers of ten: the rest would run together in a small plot."""

    def logTickValues(self, low: float, high: float, size: float, _ticks: object) -> list[tuple[float, list[float]]]:
        spacing = max(1, math.ceil((high - low) * 18 / max(size, 1)))
        return [(spacing, [float(power) for power in range(math.ceil(low), math.floor(high) + 1, spacing)])]

    def logTickStrings(self, values: list[float], _scale: float, _spacing: float) -> list[str]:
        return [f"{10.0**power:g}" if abs(power) <= 3 else f"1e{power:.0f}" for power in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Ranges are set by hand and on round numbers, since redrawing an axis costs more than its curves."""

    title_text, x_label, y_label, log = "", "epoch", "", False

    def __init__(self, theme: Theme) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(background=QColor(theme.paper), axisItems=axes, enableMenu=False)
        self.theme = theme
        self.lines: dict[str, Any] = {}
        self._ranges: tuple[float, ...] = ()
        self.setMinimumSize(130, 120)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.setTitle(f"<b>{self.title_text}</b>", color=QColor(theme.ink), size="8pt")
        self.plotItem.titleLabel.setMaximumHeight(18)
        self.plotItem.layout.setRowFixedHeight(0, 18)
        self.plotItem.layout.setContentsMargins(0, 0, 8, 0)
        for axis, label in ((axes["left"], self.y_label), (axes["bottom"], self.x_label)):
            axis.setPen(QColor(theme.rule))
            axis.setTextPen(QColor(theme.faint_ink))
            axis.setStyle(tickFont=sized_font(10), maxTickLevel=1, tickLength=3)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(label, color=QColor(theme.faint_ink).name(), **{"font-size": "10px"})
        axes["left"].setWidth(48 if self.log else 40)
        axes["bottom"].setHeight(30)
        axes["left"].setLogMode(self.log)
        self.cursor_line = pg.InfiniteLine(pen=pg.mkPen(QColor(theme.accent), style=Qt.PenStyle.DashLine))
        self.cursor_line.hide()
        self.addItem(self.cursor_line, ignoreBounds=True)

    def draw(self, figures: "Figures") -> None:
        raise NotImplementedError

    def _line(self, name: str, colour: int, x: ArrayLike, y: ArrayLike, dashed: bool = False) -> None:
        if name not in self.lines:
            pen = pg.mkPen(QColor(colour), style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
            self.lines[name] = pg.PlotCurveItem(pen=pen, antialias=True)
            self.addItem(self.lines[name], ignoreBounds=True)
        xs, ys = np.asarray(x, np.float64), np.asarray(y, np.float64)
        known = np.isfinite(ys) & (ys > 0 if self.log else True)
        self.lines[name].setData(xs[known], np.log10(ys[known]) if self.log else ys[known])

    def _frame(self, right: float, step: float, cursor: float | None = None) -> None:
        heights = np.concatenate([np.empty(0), *(line.yData for line in self.lines.values())])
        low, high = (heights.min(), heights.max()) if len(heights) else (0, 0)
        low = math.floor(low / step) * step
        ranges = (right, low, max(math.ceil(high / step) * step, low + step))
        if ranges != self._ranges:
            self._ranges = ranges
            self.setRange(xRange=(0, right), yRange=ranges[1:], padding=0.04)
        self.cursor_line.setVisible(cursor is not None)
        self.cursor_line.setPos(cursor or 0)

    def _key(self, entries: dict[str, int]) -> None:
        """Names the lines in the title's row, where they cover nothing."""
        names = " ".join(f"<span style='color:#{colour:06x}'>{name}</span>" for name, colour in entries.items())
        text = f"<b>{self.title_text}</b>&nbsp; {names}"
        if text != self.plotItem.titleLabel.text:
            self.plotItem.titleLabel.setText(text)
            self.plotItem.titleLabel.setMinimumWidth(0)


@dataclass(frozen=True, eq=False)
class Figures:
    curves: Curves
    epochs: int
    baseline: Scores
    cursor: float | None  # the epoch that the view is rewound to
    inspection: Inspection | None


class LossPlot(Plot):
    title_text, y_label = "Training loss", "cross-entropy"

    def draw(self, figures: Figures) -> None:
        loss = figures.curves.loss
        self._line("loss", self.theme.series[0], figures.curves.epochs, loss)
        self._frame(figures.epochs, 0.25 if loss.max(initial=0) < 3 else 5, figures.cursor)


class AccuracyPlot(Plot):
    title_text, y_label = "Dev", "accuracy, %"

    def draw(self, figures: Figures) -> None:
        epochs, colours = [result.epoch for result in figures.curves.dev], self.theme.series
        for name, colour in (("all", colours[0]), ("root", colours[1])):
            percents = [getattr(result.scores, name).percent for result in figures.curves.dev]
            self._line(name, colour, epochs, np.array(percents, np.float64))
            neutral = np.array([getattr(figures.baseline, name).percent] * 2, np.float64)
            self._line(f"{name}, always neutral", colour, (0, figures.epochs), neutral, dashed=True)
        self._key({"all": colours[0], "root": colours[1], "- -&nbsp;neutral": self.theme.faint_ink})
        self._frame(figures.epochs, 10, figures.cursor)


class _NormsPlot(Plot):
    y_label, log, norms = "norm", True, ""

    def draw(self, figures: Figures) -> None:
        curves, series = figures.curves, self.theme.series
        colours = {name: series[index % len(series)] for index, name in enumerate(curves.parameters)}
        for (name, colour), norms in zip(colours.items(), getattr(curves, self.norms).T, strict=True):
            self._line(name, colour, curves.epochs, norms)
        self._key(colours)
        self._frame(figures.epochs, 1, figures.cursor)


class GradientNormsPlot(_NormsPlot):
    title_text, norms = "Gradients", "gradient_norms"


class WeightNormsPlot(_NormsPlot):
    title_text, norms = "Weights", "weight_norms"


class DepthPlot(Plot):
    title_text, x_label, y_label, log = "Gradient by depth", "depth in this tree", "mean norm", True

    def draw(self, figures: Figures) -> None:
        if inspection := figures.inspection:
            depths = np.array(inspection.tree.depths)
            means = np.bincount(depths, inspection.gradient_norms) / np.bincount(depths)
            self._line("mean", self.theme.accent, np.arange(len(means)), means)
            self._frame(max(len(means) - 1, 1), 1)


PLOTS = (LossPlot, AccuracyPlot, GradientNormsPlot, WeightNormsPlot, DepthPlot)


def export_plots(path: Path, figures: Figures, theme: Theme) -> None:
    """Draws fresh plots at a size fit for a page, whatever the window's."""

    def paint(painter: QPainter) -> None:
        for index, kind in enumerate(PLOTS):
            plot = kind(theme)
            plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            plot.resize(_EXPORT_CELL)
            plot.show()
            plot.draw(figures)
            plot.plotItem.layout.activate()
            down, across = divmod(index, _EXPORT_COLUMNS)
            cell = QRectF(across * plot.width(), down * plot.height(), plot.width(), plot.height())
            plot.render(painter, cell.adjusted(12, 8, -12, -8), QRect(0, 0, plot.width(), plot.height()))
            plot.deleteLater()

    rows = math.ceil(len(PLOTS) / _EXPORT_COLUMNS)
    export_figure(path, QSize(_EXPORT_COLUMNS * _EXPORT_CELL.width(), rows * _EXPORT_CELL.height()), theme, paint)
