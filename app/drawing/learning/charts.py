"""What stands in place of the cell's diagram at the loss and during the update."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from ....engine.data.scales import class_names
from ....engine.learning.calculus import Numbers
from ....engine.learning.notation import figure
from ....engine.learning.updating import Update
from ....engine.pictures.palette import Theme, class_colour
from .numbers import cell_of, draw_grid, draw_text, mark_cell, short_figure

_LINE = 18
_SIGN_WIDTH = 68
_WORD_WIDTH = 76
_ROW_TITLE_WIDTH = 110
_LARGEST_CELL = (64, 34)


def draw_class_bars(painter: QPainter, area: QRectF, rows: Sequence[tuple[str, Numbers]], theme: Theme) -> None:
    """A column of bars for each of the `rows`, which have a number from −1 to 1 for each class."""
    names = class_names(len(rows[0][1]))
    height = min((area.height() - 2 * _LINE) / len(names), 2.4 * _LINE)
    top = area.center().y() - height * len(names) / 2 + _LINE / 2
    width = (area.width() - _ROW_TITLE_WIDTH) / len(rows)
    for label, name in enumerate(names):
        draw_text(painter, QRectF(area.x(), top + label * height, _ROW_TITLE_WIDTH, height), name, theme.ink, 12)
    for column, (title, numbers) in enumerate(rows):
        left = area.x() + _ROW_TITLE_WIDTH + column * width
        draw_text(painter, QRectF(left, top - 1.5 * _LINE, width, _LINE), title, theme.ink, 12, bold=True)
        room = width - 4 * _LINE
        is_signed = numbers.min() < 0
        zero = left + _LINE / 2 + (room / 2 if is_signed else 0)
        for label, number in enumerate(numbers.tolist()):
            bar = QRectF(zero, top + (label + 0.15) * height, number * room / (2 if is_signed else 1), 0.7 * height)
            signed_colour = theme.signed[0] if number < 0 else theme.signed[-1]
            painter.setBrush(QColor(signed_colour if is_signed else class_colour(theme, label, len(names))))
            painter.setPen(QPen(QColor(theme.rule), 1))
            painter.drawRect(bar.normalized())
            text = QRectF(max(zero, bar.right()) + 2, bar.y(), 3 * _LINE, bar.height())
            draw_text(painter, text, short_figure(number), theme.faint_ink)
        painter.setPen(QPen(QColor(theme.faint_ink), 1))
        painter.drawLine(QPointF(zero, top), QPointF(zero, top + height * len(names)))


def draw_losses(painter: QPainter, area: QRectF, losses: Sequence[float], theme: Theme) -> None:
    """From before the first step to after the latest."""
    draw_text(painter, QRectF(area.x(), area.y(), area.width(), _LINE), "loss, step by step", theme.ink, 12, bold=True)
    plot = area.adjusted(3 * _LINE, 2.2 * _LINE, -3 * _LINE, -_LINE)
    highest = max(losses) or 1.0
    points = [
        QPointF(plot.x() + plot.width() * step / (len(losses) - 1), plot.bottom() - plot.height() * loss / highest)
        for step, loss in enumerate(losses)
    ]
    painter.setPen(QPen(QColor(theme.rule), 1))
    painter.drawLine(plot.bottomLeft(), plot.bottomRight())
    draw_text(painter, QRectF(area.x(), plot.bottom() - _LINE / 2, 3 * _LINE, _LINE), "0", theme.faint_ink)
    painter.setPen(QPen(QColor(theme.accent), 2))
    painter.drawPolyline(QPolygonF(points))
    painter.setBrush(QColor(theme.accent))
    for point in points:
        painter.drawEllipse(point, 2.5, 2.5)
    for point, loss in ((points[0], losses[0]), (points[-1], losses[-1])):
        draw_text(painter, QRectF(point.x() - 30, point.y() - _LINE - 2, 60, _LINE), figure(loss, 4), theme.ink)


def grid_boxes(area: QRectF, update: Update) -> list[QRectF]:
    """Side by side, each as large as suits its number of cells."""
    rows, columns = update.grids[0].numbers.shape
    count = len(update.grids)
    indent = _WORD_WIDTH if update.row_titles else 0
    width = min((area.width() - indent - _SIGN_WIDTH * (count - 1)) / count, _LARGEST_CELL[0] * columns)
    height = min(area.height() - 4 * _LINE, _LARGEST_CELL[1] * rows)
    if not update.row_titles:
        height = min(height, max(width * rows / columns, _LINE * rows if rows < 10 else width / 2), width * 4)
    pitch = max(width, 2 * _WORD_WIDTH - _SIGN_WIDTH) + _SIGN_WIDTH
    left = area.center().x() + indent / 2 - (pitch * (count - 1) + width) / 2
    return [QRectF(left + number * pitch, area.center().y() - height / 2, width, height) for number in range(count)]


def draw_update(painter: QPainter, area: QRectF, update: Update, theme: Theme) -> None:
    boxes = grid_boxes(area, update)
    for box, (title, numbers, scale) in zip(boxes, update.grids, strict=True):
        wide = box.adjusted(-_WORD_WIDTH / 2, 0, _WORD_WIDTH / 2, 0)
        draw_text(
            painter, QRectF(wide.x(), box.y() - 1.3 * _LINE, wide.width(), _LINE), title, theme.ink, 12, bold=True
        )
        draw_grid(painter, box, numbers, scale, theme)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(theme.rule), 1))
        painter.drawRect(box)
        mark_cell(painter, cell_of(box, numbers.shape, *update.cell), theme)
        below = QRectF(wide.x(), box.bottom() + 3, wide.width(), _LINE)
        draw_text(painter, below, f"full colour at ±{figure(scale, 2)}", theme.faint_ink, 10)
    for before, after, sign in zip(boxes, boxes[1:], ("→",) if len(boxes) == 2 else ("− rate ×", "="), strict=False):
        draw_text(painter, QRectF(before.topRight(), after.bottomLeft()), sign, theme.ink, 13)
    heights = np.linspace(boxes[0].top(), boxes[0].bottom(), len(update.row_titles) + 1).tolist()
    for word, top, bottom in zip(update.row_titles, heights, heights[1:], strict=False):
        draw_text(painter, QRectF(boxes[0].x() - _WORD_WIDTH, top, _WORD_WIDTH - 4, bottom - top), word, theme.ink, 12)
