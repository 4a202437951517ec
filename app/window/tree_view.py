"""The tree in the middle of the window."""

import math
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from ...engine.data.chains import Chain, Shape
from ...engine.data.scales import class_names
from ...engine.pictures.geometry import Outline
from ...kernels.graph import Floats
from ..drawing.colouring import colour_nodes
from ..drawing.layers import Layer
from ..drawing.legend import LEGEND_ROW, draw_legend, fitted_legend
from ..drawing.marks import draw_banner, figure
from ..drawing.tree_picture import TreePicture, outline_of
from ..state.model_view import ModelView
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import ticker, tooltip

ZOOM_FACTOR = 1.25
_PATIENCE_MS = 100
_LEGEND_GAP = 4
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class TreeView(QWidget):
    """Zooming lays the tree out again in a larger space, so words stay sharp and turn upright once they fit."""

    retype_asked = Signal()

    def __init__(self, session: Session, model_view: ModelView, appearance: Appearance) -> None:
        super().__init__()
        self._session = session
        self._focus = session.focus
        self.model_view = model_view
        self._appearance = appearance
        self._legend_height = float(LEGEND_ROW)
        self._legend = Layer()
        self.zoom = 1.0
        self._corner = QPointF()  # of the view, within the zoomed space
        self._outline: Outline | None = None
        self._outlined: tuple[Shape, frozenset[int]] | None = None
        self._picture: TreePicture | None = None
        self._picture_size = (0.0, 0.0)
        self._pressed: QPointF | None = None
        self._dragging = False
        self._carried: int | None = None  # a node being dragged to another
        self._patience = ticker(self, _PATIENCE_MS, self.update)
        self._patience.setSingleShot(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Parse tree")
        session.focus.tree_changed.connect(self._take_tree)
        session.focus.changed.connect(self._redraw)
        session.explainer.changed.connect(lambda: self.update())
        session.training.changed.connect(lambda: self.update())
        appearance.changed.connect(lambda: self.update())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 140)

    def picture(self) -> TreePicture | None:
        if (shown := self._focus.shown_shape(self.model_view)) is None:
            return None
        if self._outline is None or self._outlined != (shown.shape, self._focus.folded):
            self._outlined = (shown.shape, self._focus.folded)
            self._outline = outline_of(*self._outlined)
            self._picture = None
        size = (self.width() * self.zoom, self._tree_height() * self.zoom)
        if self._picture is None or size != self._picture_size:
            self._picture = TreePicture(self._outline, *size)
            self._picture_size = size
            self._pan_to(self._corner)
        return self._picture

    def position_of(self, node: int) -> QPoint:
        picture = self.picture()
        return (picture.centre(node) - self._corner).toPoint() if picture else QPoint()

    def fit(self) -> None:
        self.zoom = 1.0
        self._corner = QPointF()
        self.update()

    def zoom_by(self, factor: float, anchor: QPointF | None = None) -> None:
        """Keeps `anchor` where it is; by default, the selected node."""
        if (picture := self.picture()) is None or self._outline is None:
            return
        anchor = picture.centre(self._selected()) - self._corner if anchor is None else anchor
        # A new layout is not the old one enlarged, so the view is pinned to a node rather than to a point.
        node = picture.geometry.nearest(anchor.x() + self._corner.x(), anchor.y() + self._corner.y())
        from_node = anchor + self._corner - picture.centre(node)
        width, height = self._outline.natural_size
        closest = max(1.5, 1.5 * width / self.width(), height / self._tree_height())
        before = self.zoom
        self.zoom = min(max(self.zoom * factor, 1.0), closest)
        if picture := self.picture():
            self._pan_to(picture.centre(node) + from_node * (self.zoom / before) - anchor)

    @property
    def banner(self) -> str:
        rewound = self._session.training.rewound
        if rewound is None or rewound.model is not self.model_view.weights:
            return ""
        return f"Rewound to step {rewound.step:,}"

    def describe(self, node: int) -> str:
        if (shown := self._focus.shown_shape(self.model_view)) is None:
            return ""
        if shown.inspection and shown.shape.captioned:
            likeliest = shown.inspection.likeliest(shown.shape.output_at(node))
            return "\n".join(f"{text}: {chance:.1%}" for text, chance in likeliest)
        lines = [shown.shape.short_phrase(node, 60)]
        if shown.inspection and (shares := shown.inspection.probabilities_at(node)) is not None:
            lines.append(f"Predicted: {_likeliest_class(shares)}")
        if (gold := shown.shape.labels[node]) >= 0:
            lines.append(f"Gold: {class_names(self._focus.gold_classes)[gold]}")
        rival = self._focus.rival_of(self.model_view)
        if rival and rival.tree == shown.shape:
            lines.append(f"The other model: {_likeliest_class(rival.probabilities[node])}")
        unit = self._focus.coloured_unit
        if unit and shown.inspection and shown.inspection.states:
            value = shown.inspection.states.unit_values(unit)[node]
            if math.isfinite(value):
                lines.append(f"{unit.caption}: {figure(value)}")
        return "\n".join(lines)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = self._appearance.theme
        scene = self._session.scene(self.model_view)
        with self._session.progress_jobs.right_of_way, QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            if scene is None or self.model_view.problem:
                text = "Open trees, a table or text, or drop a file here."
                if scene:
                    text = f"No prediction: {self.model_view.problem}."
                painter.setPen(QColor(theme.faint_ink))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
                return
            colouring = colour_nodes(scene, theme)
            legend = fitted_legend(colouring, self.width(), self.height() / 4, theme)  # the tree comes first
            self._legend_height = draw_legend(None, legend, self.width(), theme) if legend else -_LEGEND_GAP
            if picture := self.picture():
                view = QRectF(self._corner.x(), self._corner.y(), self.width(), self._tree_height())
                painter.translate(-self._corner)
                picture.paint(painter, view, scene, colouring, theme, self._selected())
                if self._dragging and self._carried is not None and self._pressed is not None:
                    painter.setPen(QPen(QColor(theme.accent), 2, Qt.PenStyle.DashLine))
                    painter.drawLine(picture.centre(self._carried), self._pressed + self._corner)
            if problem := self._session.explainer.contributions[self.model_view].problem:
                painter.setPen(QColor(theme.faint_ink))
                painter.drawText(self._corner + QPointF(10, 18), f"No colours: {problem}.")
            painter.resetTransform()
            if self.banner:
                draw_banner(painter, self.banner, theme)
            painter.translate(0, self._tree_height())
            painter.fillRect(self.rect(), QColor(theme.paper))
            if legend:
                area = QRect(0, 0, self.width(), self.height() - self._tree_height())
                paint_legend = partial(draw_legend, colouring=legend, width=self.width(), theme=theme)
                self._legend.draw(painter, area, (legend.legend, bool(legend.flow), theme), paint_legend)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            node = self._node_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), "" if node is None else tooltip(self.describe(node)), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        self._dragging = False
        on_tree = self._select_at(event.position()) and not self._focus.chain_of(self.model_view)
        self._carried = self._focus.selected if on_tree and event.button() == Qt.MouseButton.LeftButton else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            moved = event.position() - self._pressed
            if moved.manhattanLength() >= QApplication.startDragDistance():
                self._dragging = True
            if self._dragging:
                self._pressed = event.position()
                self.setCursor(Qt.CursorShape.ClosedHandCursor)
                self._pan_to(self._corner - moved if self._carried is None else self._corner)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        carried = self._carried
        target = self._node_at(event.position())
        self._pressed = None
        self._carried = None
        self.unsetCursor()
        self.update()
        if self._dragging and carried is not None and target is not None:
            self._session.editor.group(carried, target)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._select_at(event.position()):
            self.retype_asked.emit()
        else:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._pan_to(self._corner - QPointF(event.angleDelta().x() / 2, 0))
        self.zoom_by(ZOOM_FACTOR ** (event.angleDelta().y() / 120), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.retype_asked.emit()
            return
        if event.key() not in _ARROWS:
            super().keyPressEvent(event)
            return
        self._focus.activate(self.model_view)
        self._focus.move(*_ARROWS[event.key()])
        at = self.position_of(self._selected())
        inside = QPoint(min(max(at.x(), 40), self.width() - 40), min(max(at.y(), 40), self._tree_height() - 60))
        self._pan_to(self._corner + QPointF(at - inside))

    def _take_tree(self) -> None:
        """An edit keeps the zoom; another sentence starts fitted."""
        if not (self._focus.draft and self._focus.draft.before):
            self.zoom = 1.0
            self._corner = QPointF()

    def _redraw(self) -> None:
        """A new tree waits a moment for its predictions, or it would flash in gold colours at every keystroke."""
        if self.model_view.model and not (self.model_view.inspection or self.model_view.problem):
            if not self._patience.isActive():
                self._patience.start()
        else:
            self._patience.stop()
            self.update()

    def _selected(self) -> int:
        shown = self._focus.shown_shape(self.model_view)
        return shown.selected if shown else 0

    def _select_at(self, position: QPointF) -> bool:
        node = self._node_at(position)
        shown = self._focus.shown_shape(self.model_view)
        self._focus.activate(self.model_view)
        if node is None or shown is None:
            return False
        if isinstance(shown.shape, Chain):
            self._focus.select_in(shown.shape, node)
        else:
            self._focus.select(node)
        return True

    def _tree_height(self) -> int:
        return max(1, self.height() - int(self._legend_height) - _LEGEND_GAP)

    def _pan_to(self, corner: QPointF) -> None:
        spare_x = self.width() * (self.zoom - 1)
        spare_y = self._tree_height() * (self.zoom - 1)
        self._corner = QPointF(min(max(corner.x(), 0), spare_x), min(max(corner.y(), 0), spare_y))
        self.update()

    def _node_at(self, position: QPointF) -> int | None:
        picture = self.picture()
        point = position + self._corner
        return picture.geometry.node_at(point.x(), point.y()) if picture else None


def _likeliest_class(shares: Floats) -> str:
    return f"{class_names(len(shares))[int(shares.argmax())]}, {shares.max():.0%}"
