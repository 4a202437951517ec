"""Finds the text in a picture that no installed font can draw. Qt draws it as boxes, and says nothing."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QFont, QImage, QPainter, QTextLayout

_MISSING_GLYPH = 0  # the first glyph of every font is its box


class _TextCollector(QPainter):
    """Notes each text with its font, in place of drawing it."""

    def __init__(self, surface: QImage) -> None:
        super().__init__(surface)
        self.texts: dict[str, QFont] = {}

    def drawText(self, *arguments: Any) -> None:  # type: ignore[override]
        for argument in arguments:
            if isinstance(argument, str):
                self.texts[argument] = QFont(self.font())


def undrawable_texts(paint: Callable[[QPainter], None]) -> list[str]:
    surface = QImage(1, 1, QImage.Format.Format_RGB32)
    collector = _TextCollector(surface)
    with collector:
        paint(collector)
    return [text for text, font in collector.texts.items() if _lacks_a_glyph(text, font)]


def _lacks_a_glyph(text: str, font: QFont) -> bool:
    """Lays the text out, since only then does Qt turn to other fonts, and pass over invisible characters."""
    layout = QTextLayout(text, font)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return any(_MISSING_GLYPH in run.glyphIndexes() for run in layout.glyphRuns())
