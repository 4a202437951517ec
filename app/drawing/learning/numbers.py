"""Paints arrays of signed numbers: as figures where there is room, and otherwise as colours alone."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from ....engine.learning.calculus import Numbers
from ....engine.learning.notation import figure
from ....engine.pictures.palette import Theme, is_dark, signed_colours
from ..marks import sized_font

FIGURE_WIDTH = 36  # the least that a cell needs to hold its number
FIGURE_HEIGHT = 14
_LOWEST_FIGURE = 11
CENTRED = Qt.AlignmentFlag.AlignCenter


def maths_font(pixels: float) -> QFont:
    font = sized_font(pixels)
    font.setFamilies(["Cambria", "STIX Two Text", "Times New Roman", "DejaVu Serif"])
    font.setStyleHint(QFont.StyleHint.Serif)
    return font


def draw_text(painter: QPainter, box: QRectF, text: str, colour: int, pixels: float = 11, bold: bool = False) -> None:
    """Centred, and shortened if it is too long."""
    painter.setFont(sized_font(pixels, bold))
    painter.setPen(QColor(colour))
    painter.drawText(
        box, CENTRED, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    )


def draw_grid(painter: QPainter, box: QRectF, numbers: Numbers, scale: float, theme: Theme) -> None:
    rows, columns = numbers.shape
    colours = np.ascontiguousarray(signed_colours(theme, numbers, scale))
    painter.drawImage(box, QImage(colours.data, columns, rows, 4 * columns, QImage.Format.Format_RGB32))
    if box.width() / columns < FIGURE_WIDTH - 0.5 or box.height() / rows < _LOWEST_FIGURE:
        return
    painter.setFont(sized_font(min(box.width() / columns / 3.8, 0.8 * box.height() / rows, 13)))
    for (row, column), number in np.ndenumerate(numbers):
        painter.setPen(QColor(0xFFFFFF if is_dark(int(colours[row, column])) else 0x15181D))
        painter.drawText(cell_of(box, numbers.shape, row, column), CENTRED, short_figure(float(number)))


def mark_cell(painter: QPainter, cell: QRectF, theme: Theme) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.accent), 1.5))
    painter.drawRect(cell.adjusted(-0.5, -0.5, 0.5, 0.5))


def cell_of(box: QRectF, shape: tuple[int, ...], row: int, column: int) -> QRectF:
    width = box.width() / shape[1]
    height = box.height() / shape[0]
    return QRectF(box.x() + column * width, box.y() + row * height, width, height)


def place_in(start: float, length: float, count: int, position: float) -> int:
    """Which of so many equal parts of a stretch the position is in, or nearest to."""
    return min(max(int((position - start) / length * count), 0), count - 1)


def short_figure(number: float) -> str:
    """In six characters at most."""
    if number == 0:
        return "0"
    if abs(number) < 0.0005 or abs(number) >= 1000:
        return figure(number, 1)
    sign = "−" if number < 0 else ""
    return sign + f"{abs(number):.3f}"[:5].rstrip(".")
