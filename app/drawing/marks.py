"""The small shapes that every view shares: a node with its class sign, and the legend."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from ...engine.pictures.palette import Theme, blend, is_dark
from .colouring import NO_COLOUR, Colouring

LEGEND_ROW = 22
_SMALLEST_SIGNED = 4.5
_RAMP_STEPS = 24


def sized_font(pixels: float, bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(max(1, round(pixels)))
    font.setBold(bold)
    return font


@cache
def _sign_path(sign: str, radius: float) -> QPainterPath | None:
    """Drawn as strokes, since a font's ++ is a smudge at the size a long sentence needs."""
    path = QPainterPath()
    if sign == "0":
        path.addEllipse(QPointF(), 0.24 * radius, 0.36 * radius)
    elif set(sign) <= {"+", "−"}:
        arm = radius * (0.42 if len(sign) == 1 else 0.27)
        for centre in (0.0,) if len(sign) == 1 else (-0.39 * radius, 0.39 * radius):
            path.moveTo(centre - arm, 0)
            path.lineTo(centre + arm, 0)
            if "+" in sign:
                path.moveTo(centre, -arm * 1.1)
                path.lineTo(centre, arm * 1.1)
    else:
        return None
    return path


@cache
def _washed_out(colour: int, paper: int) -> int:
    return int(blend((paper, colour), 0.3))


def draw_node(
    painter: QPainter, centre: QPointF, radius: float, fill: int, sign: str, theme: Theme, suggested: bool = False
) -> None:
    hollow = fill == NO_COLOUR
    painter.setPen(QPen(QColor(theme.rule), 1) if hollow else Qt.PenStyle.NoPen)
    if suggested:
        fill = _washed_out(fill, theme.paper)
        painter.setPen(QPen(QColor(theme.faint_ink), 1, Qt.PenStyle.DashLine))
    painter.setBrush(QColor(theme.paper if hollow else fill))
    painter.drawEllipse(centre, radius, radius)
    if not sign or radius < _SMALLEST_SIGNED:
        return
    ink = QColor(0xFFFFFF if is_dark(theme.paper if hollow else fill) else 0x15181D)
    ink.setAlpha(150 if sign == "0" or suggested else 255)
    pen = QPen(ink, max(1.0, radius / 8), c=Qt.PenCapStyle.FlatCap)
    if path := _sign_path(sign, round(radius * 2) / 2):
        painter.strokePath(path.translated(centre), pen)
    else:
        painter.setPen(pen)
        painter.setFont(sized_font(radius))
        box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, sign)


def draw_legend(painter: QPainter | None, colouring: Colouring, width: float, theme: Theme) -> float:
    """Flows the legend across `width` from the origin and returns its height. With no painter, only measures."""
    metrics, pen_x, row = QFontMetricsF(sized_font(11)), 10.0, 0

    def entry(mark_width: float, text: str, bold: bool = False) -> QPointF:
        """Writes `text` after room for a mark, and returns the middle of that room's left edge."""
        nonlocal pen_x, row
        length = mark_width + metrics.horizontalAdvance(text) * (1.15 if bold else 1)
        if pen_x + length > width and pen_x > 10:
            pen_x, row = 10.0, row + 1
        start = QPointF(pen_x, (row + 0.5) * LEGEND_ROW)
        if painter:
            painter.setFont(sized_font(11, bold))
            painter.setPen(QColor(theme.ink if bold else theme.faint_ink))
            painter.drawText(start + QPointF(mark_width, 4), text)
        pen_x += length + 10
        return start

    for key in colouring.legend:
        ramp_length = 1.15 * metrics.horizontalAdvance(" ".join((key.title, *key.ends))) + 4 * _RAMP_STEPS + 28
        if key.ramp and pen_x > 10 and pen_x + ramp_length > width:  # a scale stays on one line with its title
            pen_x, row = 10.0, row + 1
        entry(0, key.note or key.title, bold=not key.note)
        for colour, sign, name in key.swatches:
            start = entry(18, name)
            if painter:
                draw_node(painter, start + QPointF(7, 0), 7, colour, sign, theme)
        if key.ramp:
            entry(0, key.ends[0])
            start = entry(4 * _RAMP_STEPS + 8, key.ends[1])
            for step, colour in enumerate(blend(key.ramp, np.linspace(0, 1, _RAMP_STEPS)).tolist()):
                if painter:
                    painter.fillRect(QRectF(start.x() + 4 * step, start.y() - 5, 4.6, 10), QColor(colour))
    if colouring.flow:
        start = entry(26, "more gradient")
        if painter:
            wedge = QPainterPath(start)
            wedge.lineTo(start + QPointF(22, -2.5))
            wedge.lineTo(start + QPointF(22, 2.5))
            painter.fillPath(wedge, QColor(theme.faint_ink))
    return (row + 1) * LEGEND_ROW
