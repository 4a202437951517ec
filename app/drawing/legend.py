"""The legend under a tree."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath

from ...engine.pictures.palette import Theme, blend
from .colouring import Colouring
from .marks import draw_node, sized_font

LEGEND_ROW = 22
_RAMP_SHADES = 24


def draw_legend(painter: QPainter | None, colouring: Colouring, width: float, theme: Theme) -> float:
    """Flows the legend across `width` from the origin and returns its height. With no painter, only measures."""
    metrics = QFontMetricsF(sized_font(11))
    pen_x = 10.0
    row = 0

    def entry(mark_width: float, text: str, bold: bool = False) -> QPointF:
        """Writes `text` after room for a mark, and returns the middle of that room's left edge."""
        nonlocal pen_x, row
        length = mark_width + metrics.horizontalAdvance(text) * (1.15 if bold else 1)
        if pen_x + length > width and pen_x > 10:
            pen_x = 10.0
            row = row + 1
        start = QPointF(pen_x, (row + 0.5) * LEGEND_ROW)
        if painter:
            painter.setFont(sized_font(11, bold))
            painter.setPen(QColor(theme.ink if bold else theme.faint_ink))
            painter.drawText(start + QPointF(mark_width, 4), text)
        pen_x += length + 10
        return start

    for key in colouring.legend:
        ramp_length = 1.15 * metrics.horizontalAdvance(" ".join((key.title, *key.ends))) + 4 * _RAMP_SHADES + 28
        if key.ramp and pen_x > 10 and pen_x + ramp_length > width:  # a scale stays on one line with its title
            pen_x = 10.0
            row = row + 1
        entry(0, key.note or key.title, bold=not key.note)
        for colour, sign, name in key.swatches:
            start = entry(18, name)
            if painter:
                draw_node(painter, start + QPointF(7, 0), 7, colour, sign, theme)
        if key.ramp:
            entry(0, key.ends[0])
            start = entry(4 * _RAMP_SHADES + 8, key.ends[1])
            for shade, colour in enumerate(blend(key.ramp, np.linspace(0, 1, _RAMP_SHADES)).tolist()):
                if painter:
                    painter.fillRect(QRectF(start.x() + 4 * shade, start.y() - 5, 4.6, 10), QColor(colour))
    if colouring.flow:
        start = entry(26, "more gradient")
        if painter:
            wedge = QPainterPath(start)
            wedge.lineTo(start + QPointF(22, -2.5))
            wedge.lineTo(start + QPointF(22, 2.5))
            painter.fillPath(wedge, QColor(theme.faint_ink))
    return (row + 1) * LEGEND_ROW


def fitted_legend(colouring: Colouring, width: float, room: float, theme: Theme) -> Colouring | None:
    """With as much of its legend as fits in a height of `room`, or None if none does."""
    # A class's sign says nearly as much as its name.
    keys = tuple(
        replace(key, swatches=tuple((colour, sign, "" if sign else name) for colour, sign, name in key.swatches))
        for key in colouring.legend
    )
    brief = replace(colouring, legend=keys, flow=None)
    choices = (colouring, brief, replace(brief, legend=keys[:1]))
    return next((one for one in choices if draw_legend(None, one, width, theme) <= room), None)
