"""One node's cell as boxes and arrows. Values flow to the right, and gradients back to the left."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QStaticText

from ....engine.data.chains import Chain
from ....engine.learning.calculus import Numbers
from ....engine.learning.diagram import Slot, columns_of
from ....engine.learning.narration import unit_shown
from ....engine.learning.notation import name_of, symbols_for
from ....engine.learning.sites import Operation, Site
from ....engine.learning.walkthrough import Act, Phase, Walkthrough
from ....engine.pictures.palette import Theme
from ....kernels.ops import Primitive
from .numbers import FIGURE_HEIGHT, FIGURE_WIDTH, cell_of, draw_grid, draw_text, mark_cell, maths_font, place_in
from .pulses import draw_pulse

_SIGNS = {
    Primitive.LOOKUP: "look up",
    Primitive.GATHER: "input",
    Primitive.CONCAT: "join",
    Primitive.AFFINE: "matrix",
    Primitive.BILINEAR: "tensor",
    Primitive.ADD: "add",
    Primitive.MULTIPLY: "times",
    Primitive.TANH: "tanh",
    Primitive.SIGMOID: "sigmoid",
    Primitive.RELU: "ReLU",
    Primitive.SOFTMAX_LOSS: "softmax",
}
_WIDEST_BOX = 110
_NARROWEST_GAP = 14
_TITLE = 20
_CAPTION = 13
_STRIP = 14
_PADDING = 3
_PASSING = 6  # the height kept for an arrow that passes through a column
_ROW_GAP = 8
_OUTSIDE_ARROW = 64


class CellDiagram:
    def __init__(self, walkthrough: Walkthrough, site: Site, area: QRectF) -> None:
        self.walkthrough = walkthrough
        self.site = site
        self.area = area
        self._columns = columns_of(site)
        self._pitch = min(area.width() / len(self._columns), _WIDEST_BOX + 3 * _NARROWEST_GAP)
        self._width = min(self._pitch - _NARROWEST_GAP, _WIDEST_BOX)
        self._strip = float(_STRIP)
        self.has_figures = self._width >= 2 * (FIGURE_WIDTH + _PADDING) - 1
        if self.has_figures and self._tallest() > area.height():
            self.has_figures = False
        if not self.has_figures:
            rows = max(sum(not slot.passing for slot in column) for column in self._columns)
            self._strip += min(max(area.height() - self._tallest(), 0) / rows / 4, _STRIP)
        self._squeeze = min(1.0, area.height() / self._tallest())
        self._has_two_lines = self._squeeze > 0.85
        self._places = self._place_slots()
        self._boxes = {slot.operation: box for slot, box in self._places.items() if not slot.passing}
        self._arrows = {
            (slot.operation, source.operation): self._arrow(slot, source)
            for slot in self._places
            if not slot.passing
            for source in slot.sources
        }
        self._titles = {}
        for operation, symbol in symbols_for(site, walkthrough.shape).items():
            self._titles[operation] = QStaticText(str(symbol))
            self._titles[operation].setTextFormat(Qt.TextFormat.RichText)
            self._titles[operation].prepare(font=maths_font(14))
        self._gradient_scale = max(float(np.abs(one.gradient).max()) for one in site.operations)

    def operation_at(self, point: QPointF) -> Operation | None:
        return next((operation for operation, box in self._boxes.items() if box.contains(point)), None)

    def unit_at(self, operation: Operation, point: QPointF) -> int:
        box, _ = self._number_boxes(operation)
        if self.has_figures:
            return place_in(box.y(), box.height(), len(operation.value), point.y())
        return place_in(box.x(), box.width(), len(operation.value), point.x())

    def paint(self, painter: QPainter, number: int, travelled: float, unit: int, theme: Theme) -> None:
        phase, act, _, current = self.walkthrough.moments[number]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if act is Act.JOIN:
            busy = [arrow for (_, source), arrow in self._arrows.items() if source is current]
        else:
            busy = [arrow for (reader, _), arrow in self._arrows.items() if reader is current]
        outside = self._arrow_from_outside(current) if act is Act.JOIN else None
        if outside:
            busy.append(outside)
        for arrow in self._arrows.values():
            painter.strokePath(arrow, QPen(QColor(theme.rule), 1.4))
        for arrow in busy:
            painter.strokePath(arrow, QPen(QColor(theme.accent), 2))
        for operation in self._boxes:
            is_current = operation in self.site.gathers if act is Act.SEND else operation is current
            self._paint_box(painter, operation, number, is_current, theme)
            if is_current or (operation in current.inputs and act is not Act.JOIN):
                self._mark_unit(painter, operation, unit, phase is Phase.BACKWARD, theme)
        for arrow in busy:
            draw_pulse(painter, arrow, travelled, phase is Phase.BACKWARD, theme)
        if outside:
            self._caption_arrow(painter, outside, theme)

    def _arrow_from_outside(self, operation: Operation) -> QPainterPath | None:
        """For a gradient that comes from another node: from above, or from below if only that side is free."""
        if all(reader.site is self.site for reader, _ in operation.readers):
            return None
        box = self._boxes[operation]
        from_below = box.top() > min(other.top() for other in self._boxes.values() if other.left() == box.left())
        start = QPointF(box.center().x(), box.bottom() if from_below else box.top())
        end = start.y() + (_OUTSIDE_ARROW if from_below else -_OUTSIDE_ARROW)
        arrow = QPainterPath(start)
        arrow.lineTo(start.x(), min(max(end, self.area.top() + _CAPTION), self.area.bottom() - _CAPTION))
        return arrow

    def _caption_arrow(self, painter: QPainter, arrow: QPainterPath, theme: Theme) -> None:
        source = "further on" if isinstance(self.walkthrough.shape, Chain) else "the parent"
        caption = QRectF(0, 0, 120, _CAPTION + 2)
        caption.moveCenter(arrow.currentPosition())
        painter.fillRect(caption, QColor(theme.paper))
        draw_text(painter, caption, f"δ from {source}", theme.accent, 11, bold=True)

    def _height(self, slot: Slot) -> float:
        if slot.passing:
            return _PASSING
        numbers = FIGURE_HEIGHT * len(slot.operation.value) if self.has_figures else 2 * self._strip + 2
        return _TITLE + _CAPTION + numbers + 2 * _PADDING

    def _tallest(self) -> float:
        return max(sum(self._height(slot) + _ROW_GAP for slot in column) for column in self._columns)

    def _place_slots(self) -> dict[Slot, QRectF]:
        places = {}
        left = self.area.center().x() - self._pitch * len(self._columns) / 2 + (self._pitch - self._width) / 2
        for number, column in enumerate(self._columns):
            heights = [self._squeeze * self._height(slot) for slot in column]
            gap = min((self.area.height() - sum(heights)) / len(column), 4 * _ROW_GAP)
            top = self.area.center().y() - (sum(heights) + gap * (len(column) - 1)) / 2
            for slot, height in zip(column, heights, strict=True):
                places[slot] = QRectF(left + number * self._pitch, top, self._width, height)
                top += height + gap
        return places

    def _arrow(self, reader: Slot, source: Slot) -> QPainterPath:
        slots = [reader, source]
        while slots[-1].passing:
            slots.append(slots[-1].sources[0])
        first, *others = (self._places[slot] for slot in reversed(slots))
        arrow = QPainterPath(QPointF(first.right(), first.center().y()))
        for box in others:
            start = arrow.currentPosition()
            middle = (start.x() + box.left()) / 2
            arrow.cubicTo(middle, start.y(), middle, box.center().y(), box.left(), box.center().y())
            if box is not others[-1]:
                arrow.lineTo(box.right(), box.center().y())
        return arrow

    def _number_boxes(self, operation: Operation) -> tuple[QRectF, QRectF]:
        """For its value and its gradient: side by side if they have figures, and otherwise one above the other."""
        box = self._boxes[operation]
        heading = _TITLE + _CAPTION if self._has_two_lines else _TITLE - _PADDING
        inside = box.adjusted(_PADDING, heading + _PADDING, -_PADDING, -_PADDING)
        if self.has_figures:
            half = inside.adjusted(0, 0, -inside.width() / 2, 0)
            return half, half.translated(half.width(), 0)
        half = inside.adjusted(0, 0, 0, -inside.height() / 2 - 1)
        return half, half.translated(0, half.height() + 2)

    def _as_grid(self, vector: Numbers) -> Numbers:
        return vector.reshape(-1, 1) if self.has_figures else vector.reshape(1, -1)

    def _paint_box(self, painter: QPainter, operation: Operation, number: int, is_current: bool, theme: Theme) -> None:
        box = self._boxes[operation]
        has_value = self.walkthrough.has_value(number, operation)
        painter.setBrush(QColor(theme.paper))
        painter.setPen(QPen(QColor(theme.accent), 2) if is_current else QPen(QColor(theme.rule), 1))
        painter.drawRoundedRect(box, 5, 5)
        title = self._titles[operation]
        painter.setFont(maths_font(14))
        painter.setPen(QColor(theme.ink if has_value else theme.faint_ink))
        if self._has_two_lines:
            corner = QPointF(box.center().x() - title.size().width() / 2, box.top() + 1)
            caption = QRectF(box.x() + 1, box.y() + _TITLE, box.width() - 2, _CAPTION)
        else:
            corner = box.topLeft() + QPointF(_PADDING + 1, 0)
            caption = QRectF(QPointF(corner.x() + title.size().width(), box.y()), box.topRight() + QPointF(0, _TITLE))
        painter.drawStaticText(corner, title)
        draw_text(painter, caption, self._caption(operation, caption.width()), theme.faint_ink, 10)
        values, gradients = self._number_boxes(operation)
        if has_value:
            scale = max(1.0, float(np.abs(operation.value).max()))
            draw_grid(painter, values, self._as_grid(operation.value), scale, theme)
        if self.walkthrough.has_gradient(number, operation):
            draw_grid(painter, gradients, self._as_grid(operation.gradient), self._gradient_scale, theme)

    def _caption(self, operation: Operation, room: float) -> str:
        """What it is, if that fits, and otherwise what it does."""
        name = name_of(operation, self.walkthrough.shape)
        if operation.in_classifier and operation.primitive is Primitive.AFFINE:
            return "scores"
        fits = len(name) * 5.6 < room and (operation.recorded.name or operation.primitive is Primitive.GATHER)
        return name if fits else _SIGNS[operation.primitive]

    def _mark_unit(self, painter: QPainter, operation: Operation, unit: int, backward: bool, theme: Theme) -> None:
        if operation in self._boxes:
            values, gradients = self._number_boxes(operation)
            shown = unit_shown(operation, unit)
            cell = (shown, 0) if self.has_figures else (0, shown)
            shape = self._as_grid(operation.value).shape
            mark_cell(painter, cell_of(gradients if backward else values, shape, *cell), theme)
