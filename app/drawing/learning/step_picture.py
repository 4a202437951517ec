"""The tree or chain at one moment of a learning step."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from ....engine import Inspection
from ....engine.data.chains import Chain
from ....engine.data.scales import class_signs
from ....engine.learning.sites import Site
from ....engine.learning.step import Reading
from ....engine.learning.walkthrough import Act, Phase, Walkthrough
from ....engine.pictures.geometry import Outline
from ....engine.pictures.palette import Theme, blend, class_colour
from ...state.scene import Scene
from ..colouring import NO_COLOUR, Colouring, Key, colour_nodes
from ..marks import draw_node
from ..tree_picture import TreePicture
from .pulses import draw_pulse

_LABEL_SIZE = 0.55  # of a node's


class StepColours:
    """Nodes fill in as they are computed, and an edge thickens once its gradient has come down it."""

    def __init__(self, walkthrough: Walkthrough, theme: Theme) -> None:
        self._walkthrough = walkthrough
        self.theme = theme
        self.scene = self._scene(walkthrough.step.before)
        self._before = colour_nodes(self.scene, theme)
        self._after = colour_nodes(self._scene(walkthrough.step.after), theme)
        size = len(walkthrough.shape)
        never = len(walkthrough.moments)
        self._computed_at = np.full(size, never)
        self._reached_at = np.full(size, never)
        self._flow = np.zeros(size)
        for site in walkthrough.sites:
            self._computed_at[site.node] = walkthrough.first(Act.COMPUTE, site.operations[-1]) or 0
            for gather in site.gathers:
                node = gather.inputs[0].site.node
                if walkthrough.shape.parents[node] == site.node:
                    self._flow[node] = np.hypot(self._flow[node], np.linalg.norm(gather.gradient))
                    self._reached_at[node] = walkthrough.first(Act.SEND, site)
        self._flow /= self._flow.max() or 1

    def at(self, number: int) -> Colouring:
        phase, act, _, _ = self._walkthrough.moments[number]
        colouring = self._after if act is Act.PREDICT_AGAIN else self._before
        if isinstance(self._walkthrough.shape, Chain):
            steps = [site.node for site in self._walkthrough.sites if not site.output]
            colouring = replace(colouring, fills=colouring.fills.copy())
            colouring.fills[steps] = blend((self.theme.paper, self.theme.faint_ink), 0.5)
        known = self._computed_at <= number
        notes = [] if phase is Phase.FORWARD else [Key("", note="small disc: the label")]
        shows_flow = phase in (Phase.BACKWARD, Phase.UPDATE) and act is not Act.PREDICT_AGAIN
        return replace(
            colouring,
            fills=np.where(known, colouring.fills, np.uint32(NO_COLOUR)),
            signs=[sign if is_known else "" for sign, is_known in zip(colouring.signs, known.tolist(), strict=True)],
            flow=np.where(self._reached_at <= number, self._flow, 0).tolist() if shows_flow else None,
            legend=(*colouring.legend, *notes),
        )

    def _scene(self, reading: Reading) -> Scene:
        step = self._walkthrough.step
        inspection = Inspection(step.tree, reading.probabilities, self._walkthrough.shape, step.start.wording)
        return Scene(step.tree, step.start.classes, inspection, "prediction")


class StepPicture(TreePicture):
    def __init__(self, walkthrough: Walkthrough, outline: Outline, width: float, height: float) -> None:
        super().__init__(outline, width, height)
        self.walkthrough = walkthrough
        self.size = (width, height)

    def paint_moment(
        self, painter: QPainter, view: QRectF, colours: StepColours, number: int, travelled: float
    ) -> None:
        phase, act, site, _ = self.walkthrough.moments[number]
        theme = colours.theme
        is_about_one_node = act not in (Act.MOVE_WEIGHTS, Act.MOVE_WORDS, Act.PREDICT_AGAIN)
        self.paint(painter, view, colours.scene, colours.at(number), theme, site.node if is_about_one_node else -1)
        self._paint_labels(painter, number, theme)
        if act is Act.SEND or (phase is Phase.FORWARD and self.walkthrough.first(phase, site) == number):
            ways = [self._way(gather.inputs[0].site, site) for gather in site.gathers]
        elif act is Act.JOIN and self.walkthrough.moments[number].operation in site.state:
            readers = (reader.site for part in site.state for reader, _ in part.readers)
            ways = [self._way(site, reader) for reader in readers if reader is not site]
        else:
            ways = []
        for way in ways:
            painter.strokePath(way, QPen(QColor(theme.accent), 2))
            draw_pulse(painter, way, travelled, phase is Phase.BACKWARD, theme)

    def _paint_labels(self, painter: QPainter, number: int, theme: Theme) -> None:
        classes = self.walkthrough.step.start.classes
        radius = self.geometry.radius
        for site in self.walkthrough.labelled:
            if self.walkthrough.has_passed(number, Act.SCORE, site):
                centre = self.centre(site.node) + QPointF(0.95 * radius, -0.95 * radius)
                draw_node(painter, centre, _LABEL_SIZE * radius + 1.2, NO_COLOUR, "", theme)
                colour = class_colour(theme, site.target, classes)
                draw_node(painter, centre, _LABEL_SIZE * radius, colour, class_signs(classes)[site.target], theme)

    def _way(self, source: Site, reader: Site) -> QPainterPath:
        """From the rim of one node to that of the other."""
        start, end = (self.centre(site.node) for site in (source, reader))
        radius = self.geometry.radius + 2
        if isinstance(self.shape, Chain):
            along = (end - start) / np.hypot((end - start).x(), (end - start).y())
            way = QPainterPath(start + along * radius)
            way.lineTo(end - along * radius)
            return way
        _, turn, corner, turned, _ = (QPointF(*point) for point in self.geometry.edge(source.node, reader.node))
        rim = end + QPointF(np.copysign(radius, start.x() - end.x()), 0)
        way = QPainterPath(start - QPointF(0, radius))
        way.lineTo(turned.x(), min(turned.y(), start.y() - radius))
        way.quadTo(corner, turn if abs(turn.x() - end.x()) > radius else rim)
        way.lineTo(rim)
        return way
