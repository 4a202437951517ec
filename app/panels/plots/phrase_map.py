"""Phrase vectors on their first two principal components, with the tree on screen drawn among them."""

import math
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from ....engine import Inspection, PhraseMap
from ....engine.analysis.projection import Projection
from ....engine.pictures.palette import Theme, class_colour
from ...widgets.controls import tooltip
from .plot import Plot

_REACH = 8  # in pixels, of the pointer


class MapFigures(NamedTuple):
    sample: PhraseMap
    projection: Projection
    inspection: Inspection | None
    selected: int


class MapPlot(Plot):
    title_text = "Phrase vectors"

    node_picked = Signal(int)  # in the tree on screen
    phrase_picked = Signal(int)  # numbered through the treebank

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.figures: MapFigures | None = None
        self.tree_points = np.empty((0, 2), np.float32)
        self._edges = pg.PlotCurveItem(pen=pg.mkPen(QColor(theme.faint_ink)), antialias=True, connect="pairs")
        self._nodes = pg.ScatterPlotItem(size=10, pen=pg.mkPen(QColor(theme.ink)))
        self._ring = pg.ScatterPlotItem(size=17, pen=pg.mkPen(QColor(theme.accent), width=2), brush=None)
        self._brushes: dict[int, object] = {}  # pyqtgraph caches symbols by their brushes' identity
        for item in (self._edges, self._nodes, self._ring):
            item.setZValue(10)
            self.addItem(item, ignoreBounds=True)

    def draw(self, figures: MapFigures) -> None:
        projection = figures.projection
        found = figures.inspection
        classes = figures.projection.probabilities.shape[1]
        if self.figures is None or projection is not self.figures.projection:
            self._draw_phrases(projection, classes)
        self.figures = figures
        points = np.empty((0, 2), np.float32)
        edges: list[int] = []
        labels: list[int] = []
        if found and found.activations.shape[1] == len(projection.centre):
            points = projection.place(found.activations)
            edges = [node for pair in enumerate(found.tree.parents[:-1]) for node in pair]
            labels = found.labels.tolist()
        self.tree_points = points
        self._edges.setData(*points[edges].T)
        self._nodes.setData(pos=points, brush=[self._brush(min(label, classes - 1), classes) for label in labels])
        self._ring.setData(pos=points[figures.selected : figures.selected + 1])
        everything = np.nan_to_num(np.concatenate([projection.points, points]))
        rounding = 2.0 ** math.floor(math.log2(max(float(np.ptp(everything)), 1e-6)) - 2)
        low = np.floor(everything.min(axis=0) / rounding) * rounding
        high = np.ceil(everything.max(axis=0) / rounding) * rounding
        if (ranges := (*low.tolist(), *high.tolist())) != self._ranges:
            self._ranges = ranges
            self.setRange(xRange=ranges[::2], yRange=ranges[1::2], padding=0.03)

    def pixel_of(self, point: np.ndarray) -> QPoint:
        return QPoint(self.mapFromScene(self.plotItem.vb.mapViewToScene(pg.Point(*point.tolist()))))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        node, phrase = self._at(event.position().toPoint())
        if node is not None:
            self.node_picked.emit(node)
        elif phrase is not None and self.figures:
            self.phrase_picked.emit(int(self.figures.sample.nodes[phrase]))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent) or self.figures is None:
            return bool(super().viewportEvent(event))
        (node, phrase) = self._at(event.pos())
        found = self.figures.inspection
        text = ""
        if node is not None and found:
            text = found.tree.short_phrase(node, 30)
        elif phrase is not None:
            text = self.figures.sample.phrases[phrase].text
        QToolTip.showText(event.globalPos(), text and tooltip(text), self)
        return True

    def _at(self, pixel: QPoint) -> tuple[int | None, int | None]:
        """The nearest of the tree's nodes, and of the other phrases, if within reach."""
        view = self.plotItem.vb
        here = view.mapSceneToView(self.mapToScene(pixel))
        size = view.viewPixelSize()

        def nearest(points: np.ndarray) -> int | None:
            distances = np.linalg.norm((points - (here.x(), here.y())) / size, axis=1)
            return int(distances.argmin()) if distances.min(initial=math.inf) <= _REACH else None

        return nearest(self.tree_points), nearest(self.figures.projection.points) if self.figures else None

    def _brush(self, label: int, classes: int) -> object:
        colour = class_colour(self.theme, label, classes)
        return self._brushes.setdefault(colour, pg.mkBrush(QColor(colour)))

    def _draw_phrases(self, projection: Projection, classes: int) -> None:
        labels = projection.probabilities.argmax(axis=1)
        present = {f"{label} of {classes}": label for label in np.unique(labels).tolist()}
        self._keep_only(present)
        for name, label in present.items():
            neutral = 2 * label == classes - 1  # too pale for a dot, and so common that it goes underneath
            colour = self.theme.rule if neutral else class_colour(self.theme, label, classes)
            self._marks(name, colour, projection.points[labels == label, 0], projection.points[labels == label, 1], "o")
            self.lines[name].setZValue(0 if neutral else 1)
        for side, number, share in zip(("bottom", "left"), (1, 2), projection.shares.tolist(), strict=True):
            self._label_axis(side, f"component {number}, {share:.0%} of the variance")
