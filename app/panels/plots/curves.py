"""A plot of named curves, with a key, a range that fits them, and a read-out under the pointer."""

import html
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from ....engine.pictures.palette import Theme
from ...drawing.marks import sized_font
from ...widgets.controls import tooltip
from .key import Key, KeyEntry, Stroke
from .plot import Plot
from .ticks import round_step, tick_text

_MOST_DOTTED = 25  # points; with more, their dots would hide the line
_BOLD_PEN = 2.5
_KEY_ROW = 4  # in pyqtgraph's grid, under the bottom axis
_HOW = "Double-click to enlarge. Right-click to export."


class Curve(NamedTuple):
    id: str
    name: str  # in words, for the key and the read-out
    colour: int
    x: ArrayLike
    y: ArrayLike
    stroke: Stroke = Stroke.SOLID
    remark: str = ""  # follows its name in the read-out


class Chart(NamedTuple):
    curves: Sequence[Curve]
    right: float  # the end of the x axis
    x_label: str
    y_label: str
    cursor: float | None = None


class CurvePlot(Plot):
    about = ""  # what it shows, for someone who has not read the manual
    empty_text = ""
    x_name = ""  # in the read-out, where the axis's label would not do

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.key = Key(theme)
        self.plotItem.layout.addItem(self.key, _KEY_ROW, 0, 1, 3)
        self.cursor_line = self._upright_line(theme.ink, Qt.PenStyle.SolidLine)
        self._pointer_line = self._upright_line(theme.faint_ink, Qt.PenStyle.DotLine)
        self._chart = Chart((), 1, self.x_label, self.y_label)
        self._pen_width = 1.0
        self._empty = True
        self.setAccessibleName(self.title_text)
        self.setToolTip(tooltip(f"{self.about}\n\n{_HOW}"))

    def chart(self, figures: Any) -> Chart:
        raise NotImplementedError

    def draw(self, figures: Any) -> None:
        chart = self.chart(figures)
        self._chart = chart
        self._keep_only({name for curve in chart.curves for name in (curve.id, _dots_of(curve))})
        for curve in chart.curves:
            self._draw_curve(curve)
        self._label_axis("bottom", chart.x_label)
        self._label_axis("left", chart.y_label)
        self._fit(chart.right)
        self.cursor_line.setVisible(chart.cursor is not None)
        self.cursor_line.setPos(chart.cursor or 0)
        self._fill_key()

    def embolden(self) -> None:
        """Before the first `draw`. Hairlines are quick to draw live, but are lost on a slide."""
        self._pen_width = _BOLD_PEN

    def make_room_for_key(self) -> None:
        left, _, right, _ = self.plotItem.layout.getContentsMargins()
        self.key.reserve(max(self.key.lines_needed(self.width() - left - right), 1))

    def read_out(self, x: float) -> tuple[float, list[tuple[Curve, float]]]:
        """The place of the point nearest to `x`, and the height there of each curve that has a point on it."""
        points = {curve.id: self._points(curve) for curve in self._chart.curves if curve.stroke is Stroke.SOLID}
        everywhere = np.concatenate([np.empty(0), *(xs for xs, _ in points.values())])
        if not len(everywhere):
            return x, []
        nearest = float(everywhere[np.abs(everywhere - x).argmin()])
        heights = []
        for curve in self._chart.curves:
            xs, ys = self._points(curve)
            if curve.stroke is not Stroke.TRIANGLES and len(xs) and xs[0] <= nearest <= xs[-1]:
                heights.append((curve, float(ys[np.abs(xs - nearest).argmin()])))
        return nearest, heights

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = self._point_at(event.position().toPoint())
        if text:
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
        elif self._pointer_line.isVisible():
            QToolTip.hideText()
        self._pointer_line.setVisible(bool(text))

    def leaveEvent(self, _event: QEvent) -> None:
        self._pointer_line.hide()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self._pointer_line.isVisible():
            return True  # the read-out stays, in place of the plot's own tooltip
        return bool(super().viewportEvent(event))

    def drawForeground(self, painter: QPainter, _exposed: QRectF) -> None:
        if self._empty:
            painter.setFont(sized_font(11))
            painter.setPen(QColor(self.theme.faint_ink))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.plotItem.vb.sceneBoundingRect().adjusted(6, 0, -6, 0), flags, self.empty_text)

    def _upright_line(self, colour: int, style: Qt.PenStyle) -> Any:
        line = pg.InfiniteLine(pen=pg.mkPen(QColor(colour), style=style))
        line.hide()
        self.addItem(line, ignoreBounds=True)
        return line

    def _draw_curve(self, curve: Curve) -> None:
        if curve.stroke is Stroke.TRIANGLES:
            self._marks(curve.id, curve.colour, curve.x, curve.y)
            return
        dashed = curve.stroke is Stroke.DASHED
        if curve.id not in self.lines:
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            pen = pg.mkPen(QColor(curve.colour), style=style, width=self._pen_width)
            self.lines[curve.id] = pg.PlotCurveItem(pen=pen, antialias=True)
            self.addItem(self.lines[curve.id], ignoreBounds=True)
        self._fill(curve.id, curve.x, curve.y)
        # A line through one point draws nothing, so the first step would leave no trace.
        if not dashed and np.size(curve.x) <= _MOST_DOTTED:
            self._marks(_dots_of(curve), curve.colour, curve.x, curve.y, "o")
        elif _dots_of(curve) in self.lines:
            self.removeItem(self.lines.pop(_dots_of(curve)))

    def _points(self, curve: Curve) -> tuple[np.ndarray, np.ndarray]:
        xs, ys = self.lines[curve.id].getData()
        return xs, 10**ys if self.log else ys

    def _fit(self, right: float) -> None:
        heights = np.concatenate([np.empty(0), *(line.getData()[1] for line in self.lines.values())])
        if self._empty != (len(heights) == 0):
            self._empty = len(heights) == 0
            self.viewport().update()
        low = float(heights.min()) if len(heights) else 0.0
        high = float(heights.max()) if len(heights) else 1.0
        step = 1.0 if self.log else round_step(max((high - low) / 8, abs(high) / 50, 1e-6))
        low = math.floor(low / step) * step
        high = max(math.ceil(high / step) * step, low + step)
        if (right, low, high) != self._ranges:
            self._ranges = (right, low, high)
            self.getAxis("bottom").whole = right >= 2 or self._chart.x_label != "epoch"
            self.setRange(xRange=(0, right), yRange=(low, high), padding=0.04)

    def _fill_key(self) -> None:
        entries: dict[str, KeyEntry] = {}
        for curve in self._chart.curves:
            if len(self._points(curve)[0]):
                # Dashes and triangles take the colours of the curves that they go with, so one entry tells of all.
                colour = curve.colour if curve.stroke is Stroke.SOLID else self.theme.faint_ink
                name = curve.id if curve.stroke is Stroke.SOLID else curve.name
                entries[name] = KeyEntry(curve.name, colour, curve.stroke)
        ordered = sorted(entries.values(), key=lambda entry: entry.stroke.value)
        if ordered != self.key.entries:
            self.key.entries = ordered
            self.key.update()

    def _point_at(self, pixel: QPoint) -> str:
        """Moves the pointer's line to the nearest point, and returns its read-out as rich text."""
        view = self.plotItem.vb
        place = self.mapToScene(pixel)
        if not view.sceneBoundingRect().contains(place):
            return ""
        x, heights = self.read_out(view.mapSceneToView(place).x())
        if not heights:
            return ""
        self._pointer_line.setPos(x)
        rows = "".join(
            f"<tr><td style='color:#{curve.colour:06x}'>■</td>"
            f"<td style='white-space: pre'>{html.escape(curve.name + curve.remark)}  </td>"
            f"<td align='right'>{height:.4g}</td></tr>"
            for curve, height in heights
        )
        heading = f"{self.x_name or self._chart.x_label} {tick_text(x)}: {self._chart.y_label}"
        return f"<b style='white-space: pre'>{html.escape(heading)}</b><table>{rows}</table>"


def _dots_of(curve: Curve) -> str:
    return f"{curve.id} dots"
