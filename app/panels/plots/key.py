"""A plot's legend. It lies under the plot, where it covers nothing, and wraps to the plot's width."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from ....engine.pictures.palette import Theme
from ...drawing.marks import sized_font

_LINE_HEIGHT = 14
_SAMPLE = 12  # the length of the stroke before each name
_GAP = 4
_SPACE = 9  # between entries


class Stroke(Enum):
    SOLID = auto()
    DASHED = auto()
    TRIANGLES = auto()


class KeyEntry(NamedTuple):
    name: str
    colour: int
    stroke: Stroke = Stroke.SOLID


class Key(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.entries: Sequence[KeyEntry] = ()
        self._theme = theme
        self._font = sized_font(11)
        self._metrics = QFontMetrics(self._font)
        self.setFixedHeight(0)

    def lines_needed(self, width: float) -> int:
        return max((line + 1 for _, line in self._places(width)), default=0)

    def reserve(self, lines: int) -> None:
        if self.maximumHeight() != lines * _LINE_HEIGHT:
            self.setFixedHeight(lines * _LINE_HEIGHT)

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.height():
            return
        painter.setFont(self._font)
        for entry, (left, line) in zip(self.entries, self._places(self.width()), strict=True):
            middle = (line + 0.5) * _LINE_HEIGHT
            _draw_sample(painter, entry, left, middle)
            text_left = left + _SAMPLE + _GAP
            name = self._metrics.elidedText(entry.name, Qt.TextElideMode.ElideRight, int(self.width() - text_left))
            painter.setPen(QColor(self._theme.ink))
            painter.drawText(QPointF(text_left, middle + 4), name)

    def _places(self, width: float) -> list[tuple[int, int]]:
        """Each entry's left edge and line, which is the first that has room for it."""
        places = []
        ends: list[int] = []
        for entry in self.entries:
            length = _SAMPLE + _GAP + self._metrics.horizontalAdvance(entry.name)
            line = next((line for line, end in enumerate(ends) if end + length < width), len(ends))
            if line == len(ends):
                ends.append(_GAP)
            places.append((ends[line], line))
            ends[line] += length + _SPACE
        return places


def _draw_sample(painter: QPainter, entry: KeyEntry, left: float, middle: float) -> None:
    if entry.stroke is Stroke.TRIANGLES:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(entry.colour))
        corners = ((2, -3), (10, -3), (6, 4))
        painter.drawPolygon([QPointF(left + across, middle + down) for across, down in corners])
        return
    pen = QPen(QColor(entry.colour), 3, c=Qt.PenCapStyle.FlatCap)
    if entry.stroke is Stroke.DASHED:
        pen.setWidth(1)
        pen.setStyle(Qt.PenStyle.DashLine)
    painter.setPen(pen)
    painter.drawLine(QPointF(left, middle), QPointF(left + _SAMPLE, middle))
