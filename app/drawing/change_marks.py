"""Draws what an edit did: the changed path, how far each node on it moved, and where the class flipped."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from ...engine.data.scales import class_signs
from ...engine.inspection.change import Change, Move
from ...engine.numerals import signed
from ...engine.pictures.palette import Theme, class_colour
from .marks import draw_node, sized_font

_MOST_LABELLED = 40


def draw_moves(
    painter: QPainter,
    change: Change,
    moves: Mapping[int, Move],
    centre: Callable[[int], QPointF],
    radius: float,
    view: QRectF,
    theme: Theme,
) -> None:
    """Beside each of `moves`: its old class if that differed, and its shift."""
    classes = change.before.probabilities.shape[1]
    font = sized_font(min(max(radius * 0.8, 9), 12), bold=True)
    metrics = QFontMetricsF(font)
    flip = change.flip
    for node, move in list(moves.items())[-_MOST_LABELLED:]:
        text = f"{signed(move.shift)} flips" if node == flip else signed(move.shift)
        height = metrics.height() + 2
        class_changed = move.before != move.after
        mark_width = height if class_changed else 0
        size = (metrics.horizontalAdvance(text) + 8 + mark_width, height)
        box = QRectF(centre(node).x() + 0.5 * radius, centre(node).y() - 0.8 * radius - height, *size)
        box.moveRight(min(box.right(), view.right() - 1))
        box.moveTop(max(box.top(), view.top() + 1))
        painter.setPen(QPen(QColor(theme.accent), 1))
        painter.setBrush(QColor(theme.accent if node == flip else theme.paper))
        painter.drawRoundedRect(box, height / 2, height / 2)
        if class_changed:
            colour = class_colour(theme, move.before, classes)
            sign = class_signs(classes)[move.before]
            draw_node(
                painter, QPointF(box.left() + height / 2, box.center().y()), height / 2 - 1.5, colour, sign, theme
            )
        painter.setFont(font)
        painter.setPen(QColor(theme.paper if node == flip else theme.ink))
        indent = height - 2 if class_changed else 0
        painter.drawText(box.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, text)
