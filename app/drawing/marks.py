"""The small shapes that every view shares: a node with its class sign."""

from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen

from ...engine.data.scales import NEUTRAL_SIGN
from ...engine.pictures.palette import Theme, blend, is_dark
from .colouring import NO_COLOUR

_SMALLEST_SIGNED = 4.5
_SMALLEST_DECIMAL = 10  # the radius below which a number such as −0.8 would be a smudge


def figure(number: float, digits: int = 3) -> str:
    """To so many significant digits, since a gradient may be of any size."""
    return f"{number:z.{digits}g}".replace("e-0", "e-").replace("-", "−")


def sized_font(pixels: float, bold: bool = False) -> QFont:
    font = QFont()
    font.setPixelSize(max(1, round(pixels)))
    font.setBold(bold)
    return font


@cache
def _sign_path(sign: str, radius: float) -> QPainterPath | None:
    """Drawn as strokes, since a font's ++ is a smudge at the size a long sentence needs."""
    path = QPainterPath()
    if sign == NEUTRAL_SIGN:
        path.addEllipse(QPointF(), 0.07 * radius, 0.07 * radius)  # the pen fills it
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


@lru_cache(maxsize=64)
def _sign_pen(on_dark: bool, faint: bool, width: float) -> QPen:
    ink = QColor(0xFFFFFF if on_dark else 0x15181D)
    ink.setAlpha(150 if faint else 255)
    return QPen(ink, width, c=Qt.PenCapStyle.FlatCap)


def draw_node(
    painter: QPainter, centre: QPointF, radius: float, fill: int, sign: str, theme: Theme, suggested: bool = False
) -> None:
    hollow = fill == NO_COLOUR
    painter.setPen(QPen(QColor(theme.rule), 1) if hollow else Qt.PenStyle.NoPen)
    if suggested:
        fill = _washed_out(fill, theme.paper)
        painter.setPen(QPen(QColor(theme.faint_ink), 1, Qt.PenStyle.DashLine))
    background = theme.paper if hollow else fill
    painter.setBrush(QColor(background))
    painter.drawEllipse(centre, radius, radius)
    if not sign or radius < _SMALLEST_SIGNED:
        return
    pen = _sign_pen(is_dark(background), suggested, max(1.0, radius / 8))
    if path := _sign_path(sign, round(radius * 2) / 2):
        painter.strokePath(path.translated(centre), pen)
    elif radius >= _SMALLEST_DECIMAL or "." not in sign:
        painter.setPen(pen)
        painter.setFont(sized_font(0.74 * radius if "." in sign else radius))
        box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, sign)


def draw_banner(painter: QPainter, text: str, theme: Theme) -> None:
    """In the top left corner, for what must not be overlooked about the whole picture."""
    painter.setFont(sized_font(12, bold=True))
    box = QRectF(8, 8, painter.fontMetrics().horizontalAdvance(text) + 20, 22)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.accent))
    painter.drawRoundedRect(box, 11, 11)
    painter.setPen(QColor(theme.paper))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
