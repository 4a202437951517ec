"""The drawn part of the inspector: a node's class probabilities, its vectors, and its cell term by term."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from ...engine import Inspection
from ...engine.data.chains import Chain
from ...engine.data.scales import class_names, class_signs
from ...engine.data.trees import UNLABELLED
from ...engine.inspection.states import VECTOR, NodeStates, Term, Unit
from ...engine.pictures.palette import class_colour, signed_colours
from ...kernels.graph import Floats
from ..drawing.marks import draw_node, figure, sized_font
from ..state.focus import Focus, ShownShape
from ..widgets.appearance import Appearance
from ..widgets.controls import tooltip
from . import node_notes as notes

_MARGIN = 8
_BAR_ROW = 17
_STRIP_ROW = 13
_NAME_WIDTH = 50  # left of a strip
_FIGURE_WIDTH = 44  # right of it
_MOST_CLASSES = 11
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
_RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


class Strip(NamedTuple):
    box: QRectF
    name: str
    vector: Floats

    def number_at(self, x: float) -> int:
        return min(int((x - self.box.left()) / self.box.width() * len(self.vector)), len(self.vector) - 1)

    def patch(self, number: int) -> QRectF:
        width = self.box.width() / len(self.vector)
        return QRectF(self.box.left() + number * width, self.box.top(), width, self.box.height())


def _norm(vector: Floats) -> float:
    return math.hypot(*vector.tolist())


class NodeSheet(QWidget):
    """Knows no model: it draws whatever values the cell gave a name."""

    def __init__(self, focus: Focus, appearance: Appearance) -> None:
        super().__init__()
        self._focus = focus
        self._appearance = appearance
        self._y = 0.0
        # These three are as last drawn, for the mouse.
        self.strips: list[Strip] = []
        self._units_of: list[Callable[[int], Unit]] = []  # for each strip: the unit that a number in it stands for
        self._notes: list[tuple[QRectF, str]] = []
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        focus.changed.connect(lambda: self.update())
        appearance.changed.connect(lambda: self.update())

    def describe(self, point: QPointF) -> str:
        if found := self._strip_at(point):
            strip, unit = found
            hint = "go back to predictions" if unit == self._focus.coloured_unit else "colour the tree by it"
            return f"{strip.name}, unit {unit.number}: {figure(strip.vector[unit.number])}\nClick to {hint}."
        return next((note for box, note in reversed(self._notes) if box.contains(point)), "")

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self._focus.shown_shape(self._focus.active)
        self._y = 2.0
        self.strips = []
        self._units_of = []
        self._notes = []
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self._appearance.theme.paper))
            if shown is None or shown.inspection is None:
                self._paragraph(painter, self._why_empty())
                return
            inspection = shown.inspection
            if shown.shape.captioned:
                self._likeliest(painter, inspection, shown.shape.output_at(shown.selected))
            elif (shares := inspection.probabilities_at(shown.selected)) is not None:
                same_scale = len(shares) == self._focus.gold_classes
                self._probabilities(painter, shares, shown.shape.labels[shown.selected] if same_scale else UNLABELLED)
            if inspection.states:
                self._node(painter, inspection.states, shown)
            else:
                self._paragraph(painter, "This model has no vectors to show. Choose a network to look inside one.")
        self.setMinimumHeight(int(self._y) + _MARGIN)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = self.describe(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), text and tooltip(text), self)
            return True
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over_strip = self._strip_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if over_strip else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        found = self._strip_at(event.position())
        if found is None or event.button() != Qt.MouseButton.LeftButton:
            return
        _, unit = found
        if unit == self._focus.coloured_unit:
            self._focus.colour_by("prediction")
        else:
            self._focus.pick_unit(unit)

    def _strip_at(self, point: QPointF) -> tuple[Strip, Unit] | None:
        for strip, unit_of in zip(self.strips, self._units_of, strict=True):
            if strip.box.contains(point):
                return strip, unit_of(strip.number_at(point.x()))
        return None

    def _why_empty(self) -> str:
        if self._focus.tree is None:
            return "Open a file with Ctrl+O, or type a sentence above the tree. Then click a node to look inside it."
        if self._focus.active.problem:
            return "This model cannot read this text. Choose another sentence, or another model."
        return "The model is getting ready. What it computes at the selected node will be shown here."

    def _node(self, painter: QPainter, states: NodeStates, shown: ShownShape) -> None:
        node = shown.selected
        # Unit 3 of one layer or direction has nothing to do with unit 3 of another.
        own_stage = isinstance(shown.shape, Chain) and len(shown.shape.lanes) > 1 and node < shown.shape.first_output
        vector = states.shared_name(node, VECTOR, own_stage)
        self._heading(painter, "Node vector", notes.VECTOR, "norm", notes.NORM)
        self._value_and_gradient(painter, states.vector(node), vector, ("activation", "gradient"))
        self._key(painter)
        self._heading(painter, "Inside the cell", notes.CELL, "norm", notes.NORM)
        primitives = states.primitives(node)
        for term in states.terms(node):
            self._line(painter, term.name, notes.about_term(term.name, primitives[term.name]))
            shared = states.shared_name(node, term.name, own_stage)
            self._value_and_gradient(painter, term, shared, (term.name, f"gradient of {term.name}"))
        if (shares := states.slice_shares(node)) is not None:
            self._shares(painter, shares, partial(Unit, term=vector))

    def _likeliest(self, painter: QPainter, inspection: Inspection, output: int) -> None:
        theme = self._appearance.theme
        written = inspection.written[output]
        self._line(painter, inspection.wording.heading, notes.LIKELIEST, bold=True)
        for text, chance in inspection.likeliest(output):
            box = self._take(_BAR_ROW, notes.LIKELIEST)
            self._bar(
                painter,
                box,
                text,
                chance,
                theme.accent if inspection.known and text == written else theme.rule,
                indent=0,
            )
        if inspection.known:
            box = self._line(painter, f"“{written[:24]}”", notes.SURPRISAL)
            self._write(painter, box, f"surprisal {inspection.surprisals[output]:.1f} bits", _RIGHT)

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

    def _take(self, height: float, note: str = "") -> QRectF:
        box = QRectF(_MARGIN, self._y, self.width() - 2 * _MARGIN, height)
        self._y += height
        self._notes.append((box, note))
        return box

    def _write(self, painter: QPainter, box: QRectF, text: str, side: Qt.AlignmentFlag, note: str = "") -> None:
        """In the small, faint type of captions and figures."""
        painter.setFont(sized_font(10))
        painter.setPen(QColor(self._appearance.theme.faint_ink))
        painter.drawText(box, side | Qt.TextFlag.TextDontClip, text)
        if note:
            self._notes.append((box, note))

    def _line(self, painter: QPainter, text: str, note: str, bold: bool = False) -> QRectF:
        box = self._take(17, note)
        painter.setFont(sized_font(11, bold))
        painter.setPen(QColor(self._appearance.theme.ink))
        painter.drawText(box, _LEFT, text)
        return box

    def _paragraph(self, painter: QPainter, text: str) -> None:
        painter.setFont(sized_font(12))
        painter.setPen(QColor(self._appearance.theme.faint_ink))
        painter.drawText(self._take(90), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def _heading(self, painter: QPainter, title: str, note: str, column: str, column_note: str) -> None:
        self._y += 6
        box = self._line(painter, title, note, bold=True)
        self._write(painter, _figure_box(box), column, _RIGHT, column_note)

    def _probabilities(self, painter: QPainter, shares: Floats, gold: int) -> None:
        classes = len(shares)
        theme = self._appearance.theme
        self._line(painter, "Class probabilities", notes.PROBABILITIES, bold=True)
        for label in sorted(np.argsort(-shares)[:_MOST_CLASSES].tolist()):
            name = class_names(classes)[label]
            note = f"The model finds this phrase {shares[label]:.1%} likely to be {name}."
            box = self._take(_BAR_ROW, f"{note}\n{notes.GOLD}" if label == gold else note)
            colour = class_colour(theme, label, classes)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_node(painter, QPointF(box.left() + 7, box.center().y()), 7, colour, class_signs(classes)[label], theme)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            track = self._bar(painter, box, name, shares[label], colour, indent=20)
            if label == gold:
                self._tag(painter, track, shares[label], "gold label")

    def _tag(self, painter: QPainter, track: QRectF, share: float, text: str) -> None:
        """At the far end of a bar's track or, where it would hide the bar's end there, at the near one."""
        theme = self._appearance.theme
        painter.setFont(sized_font(10))
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        box = track.adjusted(track.width() - width, -1, 0, 1)
        if share * track.width() > track.width() - width:
            box.moveLeft(track.left())
        painter.setPen(QColor(theme.accent))
        painter.setBrush(QColor(theme.paper))
        painter.drawRect(box)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _key(self, painter: QPainter) -> None:
        self._y += 3
        row = self._take(_STRIP_ROW, notes.KEY)
        ramp = QRectF(row.center().x() - 40, row.top() + 3, 70, 7)
        self._patches(painter, ramp, np.linspace(-1, 1, 35, dtype=np.float32), 1.0)
        self._write(painter, QRectF(row.topLeft(), QPointF(ramp.left() - 5, row.bottom())), "below zero", _RIGHT)
        self._write(painter, QRectF(QPointF(ramp.right() + 5, row.top()), row.bottomRight()), "above zero", _LEFT)
        hint = "Each patch is a unit. Click one to follow it."
        self._write(painter, self._take(_STRIP_ROW, notes.KEY), hint, Qt.AlignmentFlag.AlignCenter)

    def _value_and_gradient(self, painter: QPainter, term: Term, shared_name: str, names: tuple[str, str]) -> None:
        rows = (("value", notes.VALUE, term.value, False), ("gradient", notes.GRADIENT, term.gradient, True))
        for name, (title, note, vector, is_gradient) in zip(names, rows, strict=True):
            row = self._take(_STRIP_ROW, note)
            self._write(painter, row, title, _LEFT)
            self._write(painter, _figure_box(row), figure(_norm(vector), 2), _RIGHT, notes.NORM)
            strip = Strip(row.adjusted(_NAME_WIDTH, 0, -_FIGURE_WIDTH, -1), name, vector)
            self._patches(painter, strip.box, vector, float(np.abs(vector).max()) if is_gradient else 1.0)
            self._offer(painter, strip, partial(Unit, term=shared_name, gradient=is_gradient))

    def _patches(self, painter: QPainter, box: QRectF, vector: Floats, full: float) -> None:
        pixels = signed_colours(self._appearance.theme, vector, full)
        painter.drawImage(box, QImage(pixels.data, len(pixels), 1, QImage.Format.Format_RGB32))

    def _offer(self, painter: QPainter, strip: Strip, unit_of: Callable[[int], Unit]) -> None:
        """Lets its units be clicked, and outlines the one that the tree is coloured by."""
        self.strips.append(strip)
        self._units_of.append(unit_of)
        picked = self._focus.coloured_unit
        if picked and picked == unit_of(picked.number) and picked.number < len(strip.vector):
            painter.setPen(QPen(QColor(self._appearance.theme.accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(strip.patch(picked.number).adjusted(-1, 0, 1, 0))

    def _shares(self, painter: QPainter, shares: Floats, unit_of: Callable[[int], Unit]) -> None:
        theme = self._appearance.theme
        self._heading(painter, "The tensor’s share of each unit", notes.SHARES, "mean", notes.SHARES)
        row = self._take(26, notes.SHARES)
        self._write(painter, row, "0–100%", _LEFT)
        self._write(painter, row, f"{shares.mean():.0%}", _RIGHT)
        strip = Strip(row.adjusted(_NAME_WIDTH, 0, -_FIGURE_WIDTH, 0), notes.SHARE_FORMULA, shares)
        painter.fillRect(strip.box, QColor(theme.chrome))
        for number, share in enumerate(np.nan_to_num(shares).tolist()):
            patch = strip.patch(number)
            bar = QRectF(patch.left(), patch.bottom(), max(patch.width() - 1, 1), -share * patch.height())
            painter.fillRect(bar, QColor(theme.faint_ink))
        self._offer(painter, strip, unit_of)


def _figure_box(row: QRectF) -> QRectF:
    return row.adjusted(row.width() - _FIGURE_WIDTH, 0, 0, 0)
