"""Plots drawn afresh at a size fit for a page, whatever the window's."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from ....engine.pictures.palette import Theme
from ...drawing.export import painted_figure
from .curves import CurvePlot

_AMONG_OTHERS = QSize(440, 320)
_ALONE = QSize(620, 400)


def painted_plots(path: Path, kinds: Sequence[type[CurvePlot]], figures: object, theme: Theme) -> Callable[[], None]:
    """Returns what saves them."""
    each = _ALONE if len(kinds) == 1 else _AMONG_OTHERS
    columns = 2 if len(kinds) == 4 else min(len(kinds), 3)
    size = QSize(columns * each.width(), math.ceil(len(kinds) / columns) * each.height())

    def paint(painter: QPainter) -> None:
        for index, kind in enumerate(kinds):
            plot = kind(theme)
            plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            plot.resize(each)
            plot.show()
            plot.embolden()
            plot.draw(figures)
            plot.make_room_for_key()
            plot.plotItem.layout.activate()
            down, across = divmod(index, columns)
            box = QRectF(across * plot.width(), down * plot.height(), plot.width(), plot.height())
            plot.render(painter, box.adjusted(12, 8, -12, -8), plot.rect())
            plot.deleteLater()

    return painted_figure(path, size, theme, paint)
