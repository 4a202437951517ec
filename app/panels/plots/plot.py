"""What every plot shares: its frame, its axes and its marks."""

import html
import math
from collections.abc import Container
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from ....engine.pictures.palette import Theme
from ...drawing.marks import sized_font
from .ticks import round_step, tick_text, ticks_between

_TITLE_HEIGHT = 20
_TICK_PIXELS = {"left": 16, "bottom": 42}  # the least room that a label needs along its axis

type _TickLevels = list[tuple[float, list[float]]]


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Has only as many ticks as there is room to label. On a log scale they are powers of ten."""

    whole = False  # whether it counts something that has no halves

    def tickValues(self, low: float, high: float, pixels: float) -> _TickLevels:
        if high <= low:
            return []
        least = (high - low) * _TICK_PIXELS[self.orientation] / max(pixels, 1)
        if self.logMode:
            step: float = math.ceil(least)
        else:
            step = round_step(max(least, 1 if self.whole else 0, (high - low) / 12))
        return [(step, ticks_between(low, high, step))]

    def tickStrings(self, values: list[float], _scale: float, _spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10.0**power:g}" if abs(power) <= 3 else f"1e{power:.0f}" for power in values]
        return [tick_text(value) for value in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Ranges are set by hand and on round numbers, since redrawing an axis costs more than its curves."""

    title_text = ""
    x_label = "epoch"
    y_label = ""
    log = False

    def __init__(self, theme: Theme) -> None:
        axes = {side: _Axis(side) for side in ("left", "bottom")}
        super().__init__(background=QColor(theme.paper), axisItems=axes, enableMenu=False)
        self.theme = theme
        self.lines: dict[str, Any] = {}
        self._ranges: tuple[float, ...] = ()
        # pyqtgraph makes its menus even when they are turned off, and with no parent they would outlive the plot.
        self.plotItem.ctrlMenu.setParent(self, Qt.WindowType.Popup)
        self.setMinimumSize(110, 110)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.setTitle(f"<b>{self.title_text}</b>", color=QColor(theme.ink), size="8pt")
        self.plotItem.titleLabel.setMaximumHeight(_TITLE_HEIGHT)
        self.plotItem.titleLabel.updateMin = lambda: None  # or a long title would push the plot out of its frame
        self.plotItem.titleLabel.setMinimumWidth(0)
        self.plotItem.layout.setRowFixedHeight(0, _TITLE_HEIGHT)
        self.plotItem.layout.setContentsMargins(2, 0, 12, 2)
        for (side, axis), label in zip(axes.items(), (self.y_label, self.x_label), strict=True):
            axis.setPen(QColor(theme.rule))
            axis.setTextPen(QColor(theme.faint_ink))
            axis.setStyle(tickFont=sized_font(10), tickLength=3, hideOverlappingLabels=False)
            axis.enableAutoSIPrefix(False)
            self._label_axis(side, label)
        axes["left"].setWidth(50 if self.log else 44)
        axes["bottom"].setHeight(32)
        axes["left"].setLogMode(self.log)

    def draw(self, figures: Any) -> None:
        raise NotImplementedError

    def _label_axis(self, side: str, text: str) -> None:
        text = html.escape(text)
        if text != (axis := self.getAxis(side)).labelText:
            axis.setLabel(text, color=QColor(self.theme.faint_ink).name(), **{"font-size": "10px"})
            axis.resizeEvent()  # which alone centres the new label

    def _marks(self, name: str, colour: int, x: ArrayLike, y: ArrayLike, symbol: str = "t") -> None:
        if name not in self.lines:
            self.lines[name] = pg.ScatterPlotItem(symbol=symbol, size=5, pen=None, brush=QColor(colour))
            self.addItem(self.lines[name], ignoreBounds=True)
        self._fill(name, x, y)

    def _keep_only(self, names: Container[str]) -> None:
        for name in [name for name in self.lines if name not in names]:
            self.removeItem(self.lines.pop(name))

    def _fill(self, name: str, x: ArrayLike, y: ArrayLike) -> None:
        xs = np.asarray(x, np.float64)
        ys = np.asarray(y, np.float64)
        known = np.isfinite(ys)
        if self.log:
            known &= ys > 0
        self.lines[name].setData(xs[known], np.log10(ys[known]) if self.log else ys[known])
