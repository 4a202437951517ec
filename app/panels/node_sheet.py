"""The drawn part of the inspector: a node's class probabilities, its vectors, and its cell term by term."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ...engine import Inspection
from ...engine.data.scales import class_names, class_signs
from ...engine.data.trees import UNLABELLED
from ...engine.inspection.states import NodeStates, Term
from ...engine.pictures.palette import class_colour, ramp_table
from ...kernels.graph import Floats
from ..drawing.marks import draw_node, sized_font
from ..state.focus import Focus
from ..widgets.appearance import Appearance
from ..widgets.controls import tooltip

_MARGIN = 8
_BAR_ROW = 18
_MOST_CLASSES = 11
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


def _norm(vector: Floats) -> float:
    return math.hypot(*vector.tolist())


class NodeSheet(QWidget):
    """Knows no model: it draws whatever values the cell gave a name."""

    def __init__(self, focus: Focus, appearance: Appearance) -> None:
        super().__init__()
        self._focus = focus
        self._appearance = appearance
        self._y = 0.0
        self.strips: list[tuple[QRectF, str, Floats]] = []  # as last drawn, for tooltips
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        focus.changed.connect(lambda: self.update())
        appearance.changed.connect(lambda: self.update())

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self._focus.shown_shape(self._focus.active)
        self._y = 2.0
        self.strips = []
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._appearance.theme.paper))
            if shown is None or shown.inspection is None:
                self._line(painter, "Node states appear once the model is ready.", faint=True)
                return
            inspection = shown.inspection
            if shown.shape.captioned:
                self._likeliest(painter, inspection, shown.shape.output_at(shown.selected))
            elif (shares := inspection.probabilities_at(shown.selected)) is not None:
                same_scale = len(shares) == self._focus.gold_classes
                self._probabilities(painter, shares, shown.shape.labels[shown.selected] if same_scale else UNLABELLED)
            if inspection.states:
                self._node(painter, inspection.states, shown.selected)
        self.setMinimumHeight(int(self._y) + _MARGIN)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = ""
            for box, name, vector in self.strips:
                if box.contains(QPointF(event.pos())):
                    unit = min(int((event.pos().x() - box.left()) / box.width() * len(vector)), len(vector) - 1)
                    text = tooltip(f"{name}\nunit {unit}: {vector[unit]:.4g}")
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def _node(self, painter: QPainter, states: NodeStates, node: int) -> None:
        _, activation, gradient = states.vector(node)
        self._heading(painter, "Node vector", "norm")
        self._strip(painter, "activation", activation, 14, 1.0)
        self._strip(painter, "gradient", gradient, 14, None)
        self._heading(painter, "Inside the cell", "value · gradient")
        for term in states.terms(node):
            self._term(painter, term)
        if (shares := states.slice_shares(node)) is not None:
            self._shares(painter, shares)

    def _likeliest(self, painter: QPainter, inspection: Inspection, output: int) -> None:
        theme = self._appearance.theme
        written = inspection.written[output]
        self._line(painter, inspection.wording.heading, bold=True)
        for text, chance in inspection.likeliest(output):
            box = self._take(_BAR_ROW)
            self._bar(
                painter,
                box,
                text,
                chance,
                theme.accent if inspection.known and text == written else theme.rule,
                indent=0,
            )
        if inspection.known:
            self._line(painter, f"“{written[:24]}”", f"surprisal {inspection.surprisals[output]:.1f} bits")

    def _bar(self, painter: QPainter, box: QRectF, name: str, share: float, colour: int, indent: int) -> QRectF:
        """Returns the track that the bar runs along."""
        track = box.adjusted(104, 3, -34, -3)
        painter.fillRect(track.adjusted(0, 0, -track.width() * (1 - np.nan_to_num(share)), 0), QColor(colour))
        painter.setFont(sized_font(11))
        painter.setPen(QColor(self._appearance.theme.ink))
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 102 - indent)
        painter.drawText(box.adjusted(indent, 0, 0, 0), _LEFT, name)
        painter.drawText(box, _RIGHT, f"{share:.0%}")
        return track

    def _take(self, height: float) -> QRectF:
        box = QRectF(_MARGIN, self._y, self.width() - 2 * _MARGIN, height)
        self._y += height
        return box

    def _line(self, painter: QPainter, text: str, figure: str = "", faint: bool = False, bold: bool = False) -> None:
        box = self._take(17)
        theme = self._appearance.theme
        painter.setFont(sized_font(11, bold))
        painter.setPen(QColor(theme.faint_ink if faint else theme.ink))
        painter.drawText(box, _LEFT, text)
        painter.setFont(sized_font(11))
        painter.setPen(QColor(theme.faint_ink))
        painter.drawText(box, _RIGHT, figure)

    def _heading(self, painter: QPainter, title: str, key: str = "") -> None:
        self._y += 7
        self._line(painter, title, key, bold=True)

    def _probabilities(self, painter: QPainter, shares: Floats, gold: int) -> None:
        classes = len(shares)
        theme = self._appearance.theme
        self._line(painter, "Class probabilities", bold=True)
        for label in sorted(np.argsort(-shares)[:_MOST_CLASSES].tolist()):
            box = self._take(_BAR_ROW)
            colour = class_colour(theme, label, classes)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_node(painter, QPointF(box.left() + 7, box.center().y()), 7, colour, class_signs(classes)[label], theme)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            track = self._bar(painter, box, class_names(classes)[label], shares[label], colour, indent=20)
            if label == gold:
                painter.setPen(QColor(theme.accent))
                painter.drawText(track.adjusted(0, -3, -2, 3), _RIGHT, "gold")

    def _strip(self, painter: QPainter, name: str, vector: Floats, height: int, full: float | None) -> None:
        self._line(painter, name, f"{_norm(vector):.3g}")
        self._units(painter, name, vector, height, full)

    def _term(self, painter: QPainter, term: Term) -> None:
        self._line(painter, term.name, f"{_norm(term.value):.2g} · {_norm(term.gradient):.2g}")
        self._units(painter, term.name, term.value, 10, 1.0)
        self._y += 1
        self._units(painter, f"gradient of {term.name}", term.gradient, 5, None)
        self._y += 1

    def _units(self, painter: QPainter, name: str, vector: Floats, height: int, full: float | None) -> None:
        """A patch for each unit, at full colour for ±`full`, or else for the vector's own largest entry."""
        table = ramp_table(self._appearance.theme.diverging)
        box = self._take(height)
        scaled = np.nan_to_num(vector / (full or np.abs(vector).max() or 1)).clip(-1, 1)
        pixels = table[((scaled + 1) * (len(table) // 2)).round().astype(np.intp)]
        painter.drawImage(box, QImage(pixels.data, len(pixels), 1, QImage.Format.Format_RGB32))
        self.strips.append((box, name, vector))

    def _shares(self, painter: QPainter, shares: Floats) -> None:
        theme = self._appearance.theme
        self._heading(painter, "Each slice’s share of its unit", f"mean {shares.mean():.0%}")
        box = self._take(30)
        width = box.width() / len(shares)
        painter.fillRect(box, QColor(theme.chrome))
        for unit, share in enumerate(np.nan_to_num(shares).tolist()):
            bar = QRectF(box.left() + unit * width, box.bottom(), max(width - 1, 1), -share * box.height())
            painter.fillRect(bar, QColor(theme.accent))
        self.strips.append((box, "|tensor term| ÷ (|tensor term| + |matrix term|)", shares))
