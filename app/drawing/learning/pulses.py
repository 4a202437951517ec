"""The mark that travels along an arrow or an edge."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from ....engine.pictures.palette import Theme

_HEAD = QPolygonF([QPointF(7, 0), QPointF(-5, 5.5), QPointF(-5, -5.5)])
_STOPS_AT = 0.7  # of the way, so that it does not end up under a node


def draw_pulse(painter: QPainter, path: QPainterPath, travelled: float, backward: bool, theme: Theme) -> None:
    """An arrowhead, which stays on the path when it is done, to show which way things went."""
    eased = _STOPS_AT * (1 - (1 - travelled) ** 2)
    share = 1 - eased if backward else eased
    painter.save()
    painter.translate(path.pointAtPercent(share))
    painter.rotate(-path.angleAtPercent(share) + (180 if backward else 0))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.accent))
    painter.drawPolygon(_HEAD)
    painter.restore()
