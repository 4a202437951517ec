"""Draws what an edit did: the changed path, how far each node on it moved, and where the class flipped."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from ...engine.data.scales import class_signs
from ...engine.inspection.change import Change, Move
from ...engine.pictures.palette import Theme, class_colour, signed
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
    classes, font = change.before.probabilities.shape[1], sized_font(min(max(radius * 0.8, 9), 12), bold=True)
    metrics, flip = QFontMetricsF(font), change.flip
    for node, move in list(moves.items())[-_MOST_LABELLED:]:
        text = signed(move.shift) + " flips" * (node == flip)
        height, was = metrics.height() + 2, move.before != move.after
        size = (metrics.horizontalAdvance(text) + 8 + was * height, height)
        box = QRectF(centre(node).x() + 0.5 * radius, centre(node).y() - 0.8 * radius - height, *size)
        box.moveRight(min(box.right(), view.right() - 1))
        box.moveTop(max(box.top(), view.top() + 1))
        painter.setPen(QPen(QColor(theme.accent), 1))
        painter.setBrush(QColor(theme.accent if node == flip else theme.paper))
        painter.drawRoundedRect(box, height / 2, height / 2)
        if was:
            colour, sign = class_colour(theme, move.before, classes), class_signs(classes)[move.before]
            draw_node(
                painter, QPointF(box.left() + height / 2, box.center().y()), height / 2 - 1.5, colour, sign, theme
            )
        painter.setFont(font)
        painter.setPen(QColor(theme.paper if node == flip else theme.ink))
        painter.drawText(box.adjusted(was * (height - 2), 0, 0, 0), Qt.AlignmentFlag.AlignCenter, text)
