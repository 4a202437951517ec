"""Paints a tree or a chain on any Qt surface, so that the window and exported figures look alike."""

from collections.abc import Set
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen

from ...engine.data.chains import Chain, Shape
from ...engine.pictures.geometry import FONT_PIXELS, LONGEST_SLANTED_WORD, SLANT_DEGREES, Geometry, Outline
from ...engine.pictures.palette import Theme, blend
from ..state.scene import Scene
from .change_marks import draw_moves
from .colouring import Colouring
from .layers import Layer
from .marks import draw_node, sized_font

_SMALLEST_FONT = 6
_MOST_NODES = 1000  # in view at once; beyond this they are specks, and a sample looks the same
_LONGEST_WORD = 40


def _label(word: str) -> str:
    return word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD - 1] + "…"


def outline_of(shape: Shape, folded: Set[int] = frozenset()) -> Outline:
    metrics = QFontMetricsF(sized_font(FONT_PIXELS))
    return Outline(shape, folded, lambda word: metrics.horizontalAdvance(_label(word)))


class TreePicture:
    def __init__(self, outline: Outline, width: float, height: float) -> None:
        self.shape = outline.shape
        self._folded = outline.folded
        self.geometry: Geometry = outline.fit(width, height)
        self._edges: dict[int, QPainterPath] = {}
        self._words = Layer()

    def centre(self, node: int) -> QPointF:
        return QPointF(self.geometry.x[node], self.geometry.y[node])

    def paint(
        self, painter: QPainter, view: QRectF, scene: Scene, colouring: Colouring, theme: Theme, selected: int = -1
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        nodes, edges = self._in_view(view)
        flow = np.sqrt(colouring.flow) if colouring.flow else np.full(len(self.shape), 0.3)
        thinnest = min(1.0, max(self.geometry.radius / 4, 0.4))
        widths = (thinnest + flow**2 * self.geometry.radius * 0.36).tolist()
        shades = blend((theme.rule, theme.faint_ink), flow).tolist()
        for node in scene.change.path if scene.change else ():
            shades[node] = theme.accent
            widths[node] = max(widths[node], self.geometry.radius * 0.2)
        if isinstance(self.shape, Chain):
            self._paint_rows(painter, self.shape, theme)
        pen = QPen(QColor(theme.rule), 1, c=Qt.PenCapStyle.FlatCap)
        for node in edges:
            pen.setColor(QColor(shades[node]))
            pen.setWidthF(widths[node])
            painter.strokePath(self._edge(node), pen)
            if isinstance(self.shape, Chain):
                painter.fillPath(self._arrowhead(node), QColor(shades[node]))
        fills = colouring.fills.tolist()
        radius = max(self.geometry.radius, 1.0)
        self._paint_boxes(painter, colouring.differing.intersection(nodes), theme)
        for node in nodes:
            draw_node(
                painter,
                self.centre(node),
                radius,
                fills[node],
                colouring.signs[node],
                theme,
                node in colouring.suggested,
            )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(theme.faint_ink), 1.2, Qt.PenStyle.DotLine))
        for node in self._folded.intersection(nodes):
            painter.drawEllipse(self.centre(node), radius + 2.5, radius + 2.5)
        if selected >= 0:
            painter.setPen(QPen(QColor(theme.accent), 2.2))
            painter.drawEllipse(self.centre(selected), radius + 2.5, radius + 2.5)
        if self.geometry.font_pixels >= _SMALLEST_FONT:
            band = view.adjusted(0, max(self.geometry.baseline - radius - view.top(), 0), 0, 0).toAlignedRect()
            paint_words = partial(self._paint_words, view=view, unknown=scene.unknown, theme=theme, selected=selected)
            self._words.draw(painter, band, (scene.unknown, theme, selected), paint_words)
            self._paint_captions(painter, colouring, set(nodes), theme)
            if scene.change:
                shown = set(nodes)
                moves = {node: move for node, move in scene.change.moves.items() if node in shown}
                draw_moves(painter, scene.change, moves, self.centre, radius, view, theme)

    def _in_view(self, view: QRectF) -> tuple[list[int], list[int]]:
        """The nodes to draw, and those whose edge to their parent is to be drawn."""
        geometry = self.geometry
        reach = self.geometry.radius + 4
        shown = geometry.shown
        parents = np.array(self.shape.parents)[shown]
        x = geometry.x[shown]
        y = geometry.y[shown]
        above_x = geometry.x[parents]
        above_y = geometry.y[parents]
        left = view.left() - reach
        top = view.top() - reach
        right = view.right() + reach
        bottom = view.bottom() + reach
        nodes = shown[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]
        crossing = (np.maximum(x, above_x) >= left) & (np.minimum(x, above_x) <= right)
        edges = shown[crossing & (y >= top) & (above_y <= bottom) & (parents >= 0)]
        if self.geometry.radius >= 2:
            return nodes.tolist(), edges.tolist()
        return nodes[:: len(nodes) // _MOST_NODES + 1].tolist(), edges[:: 2 * len(edges) // _MOST_NODES + 1].tolist()

    def _edge(self, node: int) -> QPainterPath:
        if node not in self._edges:
            start, turn, corner, turned, end = (
                QPointF(*one) for one in self.geometry.edge(node, self.shape.parents[node])
            )
            path = QPainterPath(start)
            path.lineTo(turn)
            path.quadTo(corner, turned)
            path.lineTo(end)
            self._edges[node] = path
        return self._edges[node]

    def _arrowhead(self, node: int) -> QPainterPath:
        after = self.centre(self.shape.parents[node])
        radius = self.geometry.radius
        back = np.copysign(radius, self.geometry.x[node] - after.x())
        head = QPainterPath(after + QPointF(0.9 * back, 0))
        head.lineTo(after + QPointF(1.6 * back, 0.42 * radius))
        head.lineTo(after + QPointF(1.6 * back, -0.42 * radius))
        return head

    def _paint_boxes(self, painter: QPainter, nodes: Set[int], theme: Theme) -> None:
        """Square, since rings already mean selected and folded."""
        half = self.geometry.radius + min(2.5, self.geometry.radius / 4)
        corner = QPointF(half, half)
        painter.setPen(QPen(QColor(theme.ink), 1.4))
        painter.setBrush(QColor(theme.paper))
        for node in nodes:
            painter.drawRoundedRect(QRectF(self.centre(node) - corner, self.centre(node) + corner), 2, 2)

    def _paint_rows(self, painter: QPainter, chain: Chain, theme: Theme) -> None:
        """A line up from each word through its column, and each row's title."""
        words = len(chain.tokens)
        painter.setPen(QPen(QColor(theme.rule), 1))
        for word, top in {node % words: node for node in chain.shown}.items():
            painter.drawLine(self.centre(word), self.centre(top))
        if chain.decoder:
            x = (self.geometry.x[chain.decoder - 1] + self.geometry.x[chain.decoder]) / 2
            highest = self.geometry.y.min()
            painter.setPen(QPen(QColor(theme.rule), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(x, highest - 20), QPointF(x, self.geometry.baseline + 42))
            painter.setPen(QColor(theme.faint_ink))
            painter.setFont(sized_font(11))
            roomy = not self.geometry.slanted and self.geometry.x[words - 1] - x > 40
            for left, side, title in (
                (x - 104, Qt.AlignmentFlag.AlignRight, "encoder"),
                (x + 4, Qt.AlignmentFlag.AlignLeft, "decoder"),
            ):
                painter.drawText(QRectF(left, self.geometry.baseline + 28, 100, 16), side, title if roomy else "")
        painter.setPen(QColor(theme.faint_ink))
        painter.setFont(sized_font(min(11, max(8, 0.9 * self.geometry.font_pixels))))
        for row, title in enumerate(chain.row_titles):
            first = self.centre(row * words)
            box = QRectF(first.x() - self.geometry.radius - 108, first.y() - 10, 100, 20)
            painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, title)

    def _paint_captions(self, painter: QPainter, colouring: Colouring, in_view: Set[int], theme: Theme) -> None:
        geometry = self.geometry
        upright = painter.transform()
        font = sized_font(geometry.font_pixels, bold=not geometry.slanted)
        small = sized_font(0.8 * geometry.font_pixels)
        metrics = QFontMetricsF(font)
        small_metrics = QFontMetricsF(small)
        for node in in_view & colouring.captions.keys():
            text, remark = colouring.captions[node]
            text = metrics.elidedText(
                text, Qt.TextElideMode.ElideRight, 0.8 * LONGEST_SLANTED_WORD * geometry.font_pixels
            )
            painter.translate(self.centre(node) - QPointF(0, geometry.radius + 6))
            width = metrics.horizontalAdvance(text)
            remark_width = small_metrics.horizontalAdvance(remark)
            places = QPointF(-width / 2, 0), QPointF(-remark_width / 2, -metrics.height())
            if geometry.slanted:
                painter.rotate(-SLANT_DEGREES)
                places = QPointF(0, metrics.xHeight() / 2), QPointF(width + 3, metrics.xHeight() / 2)
            for part, place, own_font, ink in zip(
                (text, remark), places, (font, small), (theme.ink, theme.accent), strict=True
            ):
                painter.setFont(own_font)
                painter.setPen(QColor(ink))
                painter.drawText(place, part)
            painter.setTransform(upright)

    def _paint_words(self, painter: QPainter, view: QRectF, unknown: Set[int], theme: Theme, selected: int) -> None:
        geometry = self.geometry
        font = sized_font(self.geometry.font_pixels)
        metrics = QFontMetricsF(font)
        upright = painter.transform()
        marked = 0 <= selected < self.shape.root and not self.shape.captioned
        chosen = range(*self.shape.spans[selected]) if marked else range(0)
        for node, word in geometry.words.items():
            x = geometry.x[node]
            text = _label(word)
            if not view.left() - 300 < x < view.right() + 300:
                continue
            painter.setPen(QColor(theme.accent if self.shape.spans[node][1] - 1 in chosen else theme.ink))
            font.setUnderline(node not in self._folded and self.shape.spans[node][1] - 1 in unknown)
            painter.setFont(font)
            if geometry.slanted:
                text = metrics.elidedText(
                    text, Qt.TextElideMode.ElideRight, LONGEST_SLANTED_WORD * geometry.font_pixels
                )
                painter.translate(x, geometry.baseline)
                painter.rotate(-SLANT_DEGREES)
                painter.drawText(QPointF(-metrics.horizontalAdvance(text), metrics.xHeight() / 2), text)
                painter.setTransform(upright)
            else:
                corner = QPointF(x - metrics.horizontalAdvance(text) / 2, geometry.baseline + metrics.ascent())
                painter.drawText(corner, text)
