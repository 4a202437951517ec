"""Draws heat maps: one with its axes, or several as tiles that open at a click."""

import math
from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from ...engine.analysis.weight_axes import WeightAxis
from ...engine.pictures.palette import Theme, ramp_table
from ..drawing.marks import sized_font
from ..state.weights import HeatMap
from ..widgets.appearance import Appearance
from ..widgets.controls import tooltip
from .plots.ticks import round_step

_LINE = 14  # the height of a line of text
_GAP = 6
_LARGEST_CELL = 56
_WIDEST_LABEL = 90
_SMALLEST_CAPTIONED = 30  # the height of a tile's map, below which a caption would crowd it out
_CENTRE = Qt.AlignmentFlag.AlignCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@cache
def colour_table(theme: Theme) -> list[int]:
    """For a heat map's levels."""
    return [int(colour) for colour in ramp_table(theme.signed)]


def symbol_of(heat_map: HeatMap) -> str:
    weights = heat_map.weights
    return weights.name if weights.slice is None else f"{weights.name}[{weights.slice}]"


class HeatMapView(QWidget):
    opened = Signal(object)  # the WeightMap of the tile that was clicked

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(mouseTracking=True)
        self._appearance = appearance
        self.maps: Sequence[HeatMap] = ()
        self._tiled = False
        self._caption_height = 0
        self._pointer: QPointF | None = None
        self.setFont(sized_font(11))
        self.setMinimumSize(160, 100)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Heat maps")

    def show_maps(self, maps: Sequence[HeatMap], tiled: bool) -> None:
        self.maps = maps
        self._tiled = tiled or len(maps) > 1  # the maps of a moment ago stay until the chosen one is ready
        self.update()
        if self._pointer is not None:
            self._show_read_out(self._pointer)

    def boxes(self) -> list[QRectF]:
        """Where each map's cells are drawn."""
        if not self.maps:
            return []
        return self._tile_boxes() if self._tiled else [self._single_box(self.maps[0])]

    def read_out(self, point: QPointF) -> str:
        if (found := self._map_at(point)) is None:
            return ""
        heat_map, box = found
        weights = heat_map.weights
        row, column = _cell_at(point, heat_map, box)
        lines = [f"{symbol_of(heat_map)}: {weights.description}"]
        if weights.slice is not None:
            lines[0] += f", the slice that adds to unit {weights.slice}"
        lines += [*weights.tell(row, column), f"value: {weights.values[row, column]:.4g}"]
        if self._tiled:
            lines.append(f"Full colour is ±{heat_map.full:g}. Click to open it.")
        return "\n".join(lines)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self._show_read_out(self._pointer)
        self.update()

    def leaveEvent(self, _event: QEvent) -> None:
        self._pointer = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._tiled and event.button() == Qt.MouseButton.LeftButton and (found := self._map_at(event.position())):
            self.opened.emit(found[0].weights)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            for heat_map, box in zip(self.maps, self.boxes(), strict=True):
                height, width = heat_map.levels.shape
                image = QImage(heat_map.levels.data, width, height, width, QImage.Format.Format_Indexed8)
                image.setColorTable(colour_table(theme))
                painter.drawImage(box, image)
                painter.setPen(QColor(theme.rule))
                painter.drawRect(box)
                painter.setPen(QColor(theme.ink))
                if self._tiled:
                    self._caption(painter, heat_map, box)
                else:
                    self._draw_axes(painter, heat_map, box)
            self._outline_pointed(painter, theme)

    def _show_read_out(self, point: QPointF) -> None:
        text = self.read_out(point)
        QToolTip.showText(self.mapToGlobal(point.toPoint()), text and tooltip(text), self)

    def _map_at(self, point: QPointF) -> tuple[HeatMap, QRectF] | None:
        return next((pair for pair in zip(self.maps, self.boxes(), strict=True) if pair[1].contains(point)), None)

    def _outline_pointed(self, painter: QPainter, theme: Theme) -> None:
        if self._pointer is None or (found := self._map_at(self._pointer)) is None:
            return
        heat_map, box = found
        if not self._tiled:
            rows, columns = heat_map.weights.values.shape
            row, column = _cell_at(self._pointer, heat_map, box)
            width = box.width() / columns
            height = box.height() / rows
            box = QRectF(box.left() + column * width, box.top() + row * height, width, height)
        painter.setPen(QPen(QColor(theme.accent), 2))
        painter.drawRect(box.adjusted(-1, -1, 1, 1))

    @property
    def _are_slices(self) -> bool:
        return len(self.maps) > 1 and self.maps[0].weights.name == self.maps[1].weights.name

    def _tile_boxes(self) -> list[QRectF]:
        count = len(self.maps)
        wanted_shape = 1.0 if self._are_slices else 1.6  # width to height

        def room(columns: int, caption: int) -> tuple[float, float]:
            rows = math.ceil(count / columns)
            return (self.width() - _GAP) / columns - _GAP, (self.height() - _GAP) / rows - _GAP / 2 - caption

        for caption in (_LINE if self._are_slices else 2 * _LINE, _LINE, 0):
            sizes = {columns: room(columns, caption) for columns in range(1, count + 1)}
            columns = max(sizes, key=lambda columns: min(sizes[columns][0] / wanted_shape, sizes[columns][1]))
            width, height = sizes[columns]
            if height >= _SMALLEST_CAPTIONED:
                break
        self._caption_height = caption
        boxes = []
        for place in range(count):
            down, across = divmod(place, columns)
            left = _GAP + across * (width + _GAP)
            top = _GAP / 2 + down * (height + _GAP / 2 + caption) + caption
            boxes.append(QRectF(round(left), round(top), max(1, round(width)), max(1, round(height))))
        return boxes

    def _caption(self, painter: QPainter, heat_map: HeatMap, box: QRectF) -> None:
        weights = heat_map.weights
        text = str(weights.slice) if self._are_slices else f"{symbol_of(heat_map)}: {weights.description}"
        lines = self._in_two_lines(text, box.width()) if self._caption_height > _LINE else [text]
        for number, line in enumerate(reversed(lines) if self._caption_height else (), 1):
            self._write(painter, QRectF(box.left(), box.top() - number * _LINE, box.width(), _LINE), _LEFT, line)

    def _in_two_lines(self, text: str, width: float) -> list[str]:
        first, *rest = text.split()
        while rest and self.fontMetrics().horizontalAdvance(f"{first} {rest[0]}") < width:
            first += f" {rest.pop(0)}"
        return [first, " ".join(rest)] if rest else [first]

    def _single_box(self, heat_map: HeatMap) -> QRectF:
        weights = heat_map.weights
        rows, columns = weights.values.shape
        left = _GAP + (_LINE + self._label_width(weights.rows) + _GAP if weights.rows else 0)
        width = min(self.width() - left - _GAP, columns * 2 * _LARGEST_CELL)
        height = min(self.height() - 2 * _LINE - 2 * _GAP, rows * _LARGEST_CELL)
        return QRectF(left, _GAP, width, height)

    def _label_width(self, axis: WeightAxis) -> int:
        texts = axis.labels[:60] or [str(max(part.size for part in axis.parts) - 1)]
        return min(max(map(self.fontMetrics().horizontalAdvance, texts)) + 2, _WIDEST_LABEL)

    def _draw_axes(self, painter: QPainter, heat_map: HeatMap, box: QRectF) -> None:
        weights = heat_map.weights
        rows, columns = weights.values.shape
        cell_width = box.width() / columns
        widest = self._label_width(weights.columns)
        for index, text in _ticks(
            weights.columns, cell_width, least=widest if weights.columns.labels else widest + _GAP
        ):
            room = min(self.fontMetrics().horizontalAdvance(text) + 2, max(widest, cell_width))
            middle = box.left() + (index + 0.5) * cell_width
            left = min(max(middle - room / 2, 0), self.width() - room)
            self._write(painter, QRectF(left, box.bottom() + 2, room, _LINE), _CENTRE, text)
        self._name_parts(painter, weights.columns, box.left(), box.width(), box.bottom() + _LINE + 3)
        for edge in _edges(weights.columns):
            x = box.left() + edge * cell_width
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
        if weights.rows is None:
            return
        cell_height = box.height() / rows
        label_width = self._label_width(weights.rows)
        for index, text in _ticks(weights.rows, cell_height, least=10 if weights.rows.labels else 22):
            middle = box.top() + (index + 0.5) * cell_height
            self._write(painter, QRectF(box.left() - label_width - 4, middle - 7, label_width, _LINE), _RIGHT, text)
        for edge in _edges(weights.rows):
            y = box.top() + edge * cell_height
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        painter.save()
        painter.rotate(-90)
        upwards = WeightAxis(weights.rows.parts[::-1], weights.rows.labels)
        self._name_parts(painter, upwards, -box.bottom(), box.height(), _GAP - 2)
        painter.restore()

    def _name_parts(self, painter: QPainter, axis: WeightAxis, start: float, length: float, top: float) -> None:
        total = sum(part.size for part in axis.parts)
        for part in axis.parts:
            room = length * part.size / total
            text = part.name if axis.labels else f"units of the {part.name}"
            if self.fontMetrics().horizontalAdvance(text) + 3 * _GAP > room:
                text = part.name
            self._write(painter, QRectF(start, top, room, _LINE), _CENTRE, text)
            start += room

    def _write(self, painter: QPainter, box: QRectF, alignment: Qt.AlignmentFlag, text: str) -> None:
        fitted = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, alignment, fitted)


def _cell_at(point: QPointF, heat_map: HeatMap, box: QRectF) -> tuple[int, int]:
    rows, columns = heat_map.weights.values.shape
    row = int((point.y() - box.top()) / box.height() * rows)
    column = int((point.x() - box.left()) / box.width() * columns)
    return min(row, rows - 1), min(column, columns - 1)


def _edges(axis: WeightAxis) -> list[int]:
    """Where one part ends and the next begins."""
    return [sum(part.size for part in axis.parts[:count]) for count in range(1, len(axis.parts))]


def _ticks(axis: WeightAxis, cell: float, least: float) -> list[tuple[int, str]]:
    """The entries that there is room to label, `least` pixels apart. Each part counts its units from 0."""
    every = math.ceil(least / cell)
    if axis.labels:
        return [(index, axis.labels[index]) for index in range(0, len(axis.labels), every)]
    every = round(round_step(every))
    ticks = []
    for first, part in zip([0, *_edges(axis)], axis.parts, strict=True):
        ticks += [(first + unit, str(unit)) for unit in range(0, max(1, part.size - every + 1), every)]
    return ticks
