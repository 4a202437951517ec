"""Saves figures as SVG, PDF or PNG."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from ...engine import InputError
from ...engine.errors import quoted
from ...engine.outputs import FileKind, write_output
from ...engine.pictures.palette import Theme
from ..state.scene import Scene
from .colouring import colour_nodes
from .glyphs import undrawable_texts
from .legend import draw_legend
from .tree_picture import TreePicture, outline_of

FORMATS = ("svg", "pdf", "png")
_PNG_SCALE = 2
_MOST_PNG_PIXELS = 40e6
_NARROWEST = 620  # room for the legend on one line
_HEADROOM = 30  # for what is written above the root
_LARGEST = 14_000  # PDF readers stop at 14,400 points


def figure_format(path: Path) -> str:
    if path.suffix[1:].lower() not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .svg, .pdf or .png")
    return path.suffix[1:].lower()


def painted_figure(path: Path, size: QSize, theme: Theme, paint: Callable[[QPainter], None]) -> Callable[[], None]:
    """Paints it now, and returns what saves it, which is the slow part and needs no particular thread."""
    kind = figure_format(path)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    surface = _surface(kind, size, buffer)
    with QPainter(surface) as painter:
        painter.fillRect(QRect(0, 0, size.width(), size.height()), QColor(theme.paper))
        paint(painter)
    content = surface if isinstance(surface, QImage) else bytes(buffer.data().data())
    return lambda: write_output(path, FileKind[kind.upper()], _png(content) if isinstance(content, QImage) else content)


def _png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _surface(kind: str, size: QSize, buffer: QBuffer) -> QPaintDevice:
    # At any resolution but the screen's, a plot's axes come out at another scale than its data.
    resolution = round(QGuiApplication.primaryScreen().logicalDotsPerInchX())
    if kind == "svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(resolution)
        drawing.setSize(size)
        drawing.setViewBox(QRect(0, 0, size.width(), size.height()))
        drawing.setTitle("Sentree")
        return drawing
    if kind == "pdf":
        document = QPdfWriter(buffer)
        document.setResolution(resolution)
        inches = QSizeF(size) / resolution
        document.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
        document.setPageMargins(QMarginsF())
        return document
    scale = min(_PNG_SCALE, math.sqrt(_MOST_PNG_PIXELS / size.width() / size.height()))
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    np.frombuffer(image.bits(), np.uint8).fill(0)  # first touching its pages is slow, and Qt would hold the GIL for it
    image.setDevicePixelRatio(scale)
    return image


def export_tree(path: Path, scene: Scene, theme: Theme) -> None:
    """At the tree's natural size, with its words upright, whatever the window's size."""
    outline = outline_of(scene.shape, scene.folded)
    colouring = colour_nodes(scene, theme)
    width, height = (min(math.ceil(length), _LARGEST) for length in outline.natural_size)
    width = max(width, _NARROWEST)
    height = height + _HEADROOM

    def paint(painter: QPainter) -> None:
        TreePicture(outline, width, height).paint(painter, QRectF(0, 0, width, height), scene, colouring, theme)
        painter.translate(0, height)
        draw_legend(painter, colouring, width, theme)

    # An SVG holds its words as text, which is drawn with the fonts of whoever opens it.
    if figure_format(path) != "svg" and (undrawable := undrawable_texts(paint)):
        raise InputError(
            f"{path}: no installed font can draw {quoted(undrawable[0])}. "
            "Install one that can, such as Noto, or save the figure as .svg"
        )
    legend_height = math.ceil(draw_legend(None, colouring, width, theme))
    painted_figure(path, QSize(width, height + legend_height + 6), theme, paint)()
