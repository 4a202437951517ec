"""Beside the tree: the current node's cell, its prediction against its label, or the weights as they move."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ....engine.learning.notation import name_of
from ....engine.learning.sites import Site
from ....engine.learning.walkthrough import Act, Phase, Walkthrough
from ...drawing.learning.cell_diagram import CellDiagram
from ...drawing.learning.charts import draw_class_bars, draw_losses, draw_update, grid_boxes
from ...drawing.learning.numbers import draw_text, place_in
from ...state.learning import Learning
from ...widgets.appearance import Appearance
from ...widgets.controls import tooltip

_MARGIN = 6
_KEY_HEIGHT = 18
_COLOURS = "Orange is below zero, and teal above."


class CellView(QWidget):
    def __init__(self, learning: Learning, appearance: Appearance) -> None:
        super().__init__()
        self._learning = learning
        self._player = learning.player
        self._appearance = appearance
        self.diagram: CellDiagram | None = None  # while it is on show
        self.setAccessibleName("The current node's cell")
        for signal in (self._player.moved, self._player.animated, appearance.changed):
            signal.connect(lambda: self.update())

    def minimumSizeHint(self) -> QSize:
        return QSize(320, 170)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = self._appearance.theme
        player = self._player
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not (player.walkthrough and player.moment):
                self.diagram = None
                return
            phase, act, site, _ = player.moment
            if phase in (Phase.LOSS, Phase.UPDATE):
                self.diagram = None
            if act is Act.SCORE:
                key = self._paint_loss(painter, site)
            elif act is Act.PREDICT_AGAIN:
                key = self._paint_outcome(painter, player.walkthrough)
            elif player.update:
                draw_update(painter, self._area(), player.update, theme)
                key = f"A cell is one weight. Click one to follow it. {_COLOURS}"
            else:
                key = self._paint_cell(painter, player.walkthrough, site)
            draw_text(painter, QRectF(0, self.height() - _KEY_HEIGHT, self.width(), _KEY_HEIGHT), key, theme.faint_ink)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        player = self._player
        point = event.position()
        if self.diagram and (operation := self.diagram.operation_at(point)):
            if not operation.in_classifier:
                player.follow_unit(self.diagram.unit_at(operation, point))
            player.go_to_place(operation)
        elif player.update and player.choice:
            rows, columns = player.update.grids[0].numbers.shape
            for box in grid_boxes(self._area(), player.update):
                if box.contains(point):
                    row = place_in(box.y(), box.height(), rows, point.y())
                    column = place_in(box.x(), box.width(), columns, point.x())
                    player.follow_weight(player.choice._replace(row=row, column=column))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            operation = self.diagram.operation_at(event.pos().toPointF()) if self.diagram else None
            text = ""
            if self.diagram and operation:
                name = name_of(operation, self.diagram.walkthrough.shape)
                text = tooltip(f"{name}, {len(operation.value)} numbers\nClick to go to it, and follow that unit.")
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_KEY_HEIGHT)

    def _paint_cell(self, painter: QPainter, walkthrough: Walkthrough, site: Site) -> str:
        player = self._player
        if self.diagram is None or (self.diagram.site, self.diagram.area) != (site, self._area()):
            self.diagram = CellDiagram(walkthrough, site, self._area())
        self.diagram.paint(painter, player.number, player.travelled, player.unit, self._appearance.theme)
        where = "to its right" if self.diagram.has_figures else "below it"
        return f"A box holds a vector and, {where}, its gradient δ. {_COLOURS}"

    def _paint_loss(self, painter: QPainter, site: Site) -> str:
        output = site.operations[-1]
        label = np.eye(len(output.value))[site.target]
        rows = [("prediction p", output.value), ("label y", label), ("error p − y", output.inputs[0].gradient)]
        draw_class_bars(painter, self._area(), rows, self._appearance.theme)
        return "A class with an error above zero was given too much, and one below zero too little."

    def _paint_outcome(self, painter: QPainter, walkthrough: Walkthrough) -> str:
        step = walkthrough.step
        area = self._area()
        bars = area.adjusted(0, 0, -0.36 * area.width(), 0)
        rows = [("the sentence, before", step.before.probabilities[-1]), ("after", step.after.probabilities[-1])]
        draw_class_bars(painter, bars, rows, self._appearance.theme)
        losses = [*self._learning.losses, step.loss, step.loss_after]
        plot = QRectF(bars.right(), area.center().y() - 100, area.width() - bars.width(), 200).intersected(area)
        draw_losses(painter, plot, losses, self._appearance.theme)
        return "Press Learn again to take another step from here."
