"""What every plot shares, and exporting a set of them."""

import html
import math
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from ....engine.pictures.palette import Theme
from ...drawing.export import painted_figure
from ...drawing.marks import sized_font

_EXPORT_SIZE = QSize(440, 300)
_KEY_LINE = 20
_EXPORT_PEN = 2.5


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """On a log scale, labels only the powers of ten: the rest would run together in a small plot."""

    def logTickValues(self, low: float, high: float, size: float, _ticks: object) -> list[tuple[float, list[float]]]:
        spacing = max(1, math.ceil((high - low) * 18 / max(size, 1)))
        return [(spacing, [float(power) for power in range(math.ceil(low), math.floor(high) + 1, spacing)])]

    def logTickStrings(self, values: list[float], _scale: float, _spacing: float) -> list[str]:
        return [f"{10.0**power:g}" if abs(power) <= 3 else f"1e{power:.0f}" for power in values]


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
        self.plotItem.titleLabel.setMaximumHeight(18)
        self.plotItem.titleLabel.updateMin = lambda: None  # or a long key would push the plot out of its frame
        self.plotItem.titleLabel.setMinimumWidth(0)
        self.plotItem.layout.setRowFixedHeight(0, 18)
        self.plotItem.layout.setContentsMargins(0, 0, 8, 0)
        for (side, axis), label in zip(axes.items(), (self.y_label, self.x_label), strict=True):
            axis.setPen(QColor(theme.rule))
            axis.setTextPen(QColor(theme.faint_ink))
            axis.setStyle(tickFont=sized_font(10), maxTickLevel=1, tickLength=3)
            axis.enableAutoSIPrefix(False)
            self._label_axis(side, label)
        axes["left"].setWidth(48 if self.log else 40)
        axes["bottom"].setHeight(30)
        axes["left"].setLogMode(self.log)
        self.cursor_line = pg.InfiniteLine(pen=pg.mkPen(QColor(theme.accent), style=Qt.PenStyle.DashLine))
        self.cursor_line.hide()
        self.addItem(self.cursor_line, ignoreBounds=True)

    def draw(self, figures: Any) -> None:
        raise NotImplementedError

    def embolden(self) -> None:
        """Hairlines are quick to draw live, but are lost on a slide."""
        for line in self.lines.values():
            if isinstance(line, pg.PlotCurveItem):
                line.setPen(line.opts["pen"].color(), width=_EXPORT_PEN, style=line.opts["pen"].style())

    def _line(self, name: str, colour: int, x: ArrayLike, y: ArrayLike, dashed: bool = False) -> None:
        if name not in self.lines:
            pen = pg.mkPen(QColor(colour), style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
            self.lines[name] = pg.PlotCurveItem(pen=pen, antialias=True)
            self.addItem(self.lines[name], ignoreBounds=True)
        self._fill(name, x, y)

    def _label_axis(self, side: str, text: str) -> None:
        if text != (axis := self.getAxis(side)).labelText:
            axis.setLabel(text, color=QColor(self.theme.faint_ink).name(), **{"font-size": "10px"})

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

    def _frame(self, right: float, rounding: float, cursor: float | None = None) -> None:
        heights = np.concatenate([np.empty(0), *(line.getData()[1] for line in self.lines.values())])
        low, high = (heights.min(), heights.max()) if len(heights) else (0, 0)
        low = math.floor(low / rounding) * rounding
        ranges = (right, low, max(math.ceil(high / rounding) * rounding, low + rounding))
        if ranges != self._ranges:
            self._ranges = ranges
            self.setRange(xRange=(0, right), yRange=ranges[1:], padding=0.04)
        self.cursor_line.setVisible(cursor is not None)
        self.cursor_line.setPos(cursor or 0)

    def _key(self, entries: dict[str, int]) -> None:
        """Names the lines in the title's row, where they cover nothing."""
        names = " ".join(
            f"<span style='color:#{colour:06x}'>{html.escape(name)}</span>" for name, colour in entries.items()
        )
        text = f"<b>{self.title_text}</b>&nbsp; {names}"
        if text != self.plotItem.titleLabel.text:
            self.plotItem.titleLabel.setText(text)


def painted_plots(
    path: Path, kinds: Sequence[type[Plot]], figures: object, theme: Theme, key: Sequence[tuple[str, int]] = ()
) -> Callable[[], None]:
    """Draws fresh plots at a size fit for a page, whatever the window's. `key` names their colours.

    Returns what saves them.
    """
    columns = 2 if len(kinds) in (2, 4) else 3
    size = QSize(columns * _EXPORT_SIZE.width(), math.ceil(len(kinds) / columns) * _EXPORT_SIZE.height())

    def paint(painter: QPainter) -> None:
        for index, kind in enumerate(kinds):
            plot = kind(theme)
            plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            plot.resize(_EXPORT_SIZE)
            plot.show()
            plot.draw(figures)
            plot.embolden()
            plot.plotItem.layout.activate()
            down, across = divmod(index, columns)
            box = QRectF(across * plot.width(), down * plot.height(), plot.width(), plot.height())
            plot.render(painter, box.adjusted(12, 8, -12, -8), QRect(0, 0, plot.width(), plot.height()))
            plot.deleteLater()
        painter.setFont(sized_font(12))
        for line, (name, colour) in enumerate(key, 1):
            painter.setPen(QColor(colour))
            painter.drawText(24, size.height() + line * _KEY_LINE - 4, f"— {name}")

    return painted_figure(path, size + QSize(0, len(key) * _KEY_LINE), theme, paint)
