"""The tree in the middle of the window while a learning step plays."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from ....engine.learning.walkthrough import Walkthrough
from ...drawing.learning.step_picture import StepColours, StepPicture
from ...drawing.legend import draw_legend
from ...drawing.tree_picture import outline_of
from ...state.learning import Learning
from ...widgets.appearance import Appearance

_NARROWEST_WORD = 22  # pixels; a longer sentence is drawn wider than the view, which follows the step along it
_ZOOM_FACTOR = 1.25
_EASING = 0.25  # of the way that the view moves in each frame
_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class StepView(QWidget):
    def __init__(self, learning: Learning, appearance: Appearance) -> None:
        super().__init__()
        self._learning = learning
        self._player = learning.player
        self._appearance = appearance
        self._picture: StepPicture | None = None
        self._colours: StepColours | None = None
        self._word_width = float(_NARROWEST_WORD)
        self._left = 0.0  # of the view, within the picture
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("The sentence, as it is learned from")
        for signal in (self._player.moved, self._player.animated, learning.changed, appearance.changed):
            signal.connect(lambda: self.update())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 140)

    def position_of(self, node: int) -> QPointF:
        return self._picture.centre(node) - QPointF(self._left, 0) if self._picture else QPointF()

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = self._appearance.theme
        player = self._player
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.paper))
            if not (player.walkthrough and player.moment):
                painter.setPen(QColor(theme.faint_ink))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self._learning.hindrance)
                return
            picture, colours = self._prepare(player.walkthrough)
            width, height = picture.size
            wanted = picture.centre(player.moment.site.node).x() - self.width() / 2
            self._left += (wanted - self._left) * (_EASING if player.in_motion else 1)
            self._left = min(max(self._left, 0), width - self.width())
            painter.translate(-self._left, 0)
            view = QRectF(self._left, 0, self.width(), height)
            picture.paint_moment(painter, view, colours, player.number, player.travelled)
            painter.translate(self._left, height)
            draw_legend(painter, colours.at(player.number), self.width(), theme)

    def event(self, event: QEvent) -> bool:
        # Elsewhere Space folds a phrase, through a menu's shortcut.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.text() == " ":
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._player.play(not self._player.playing)
        elif event.key() not in _STEPS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._player.step_by_node(_STEPS[event.key()])
        else:
            self._player.step(_STEPS[event.key()])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if picture := self._picture:
            node = picture.geometry.node_at(event.position().x() + self._left, event.position().y())
            for site in picture.walkthrough.sites:
                if site.node == node:
                    self._player.go_to_place(site)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._word_width = min(max(self._word_width * _ZOOM_FACTOR ** (event.angleDelta().y() / 120), 4), 80)
        self.update()

    def _prepare(self, walkthrough: Walkthrough) -> tuple[StepPicture, StepColours]:
        theme = self._appearance.theme
        is_new = self._picture is None or self._picture.walkthrough is not walkthrough
        if is_new or self._colours is None or self._colours.theme is not theme:
            self._colours = StepColours(walkthrough, theme)
        # The legend is longest near the end, and the tree must not jump when it grows.
        longest_legend = draw_legend(None, self._colours.at(self._player.last - 1), self.width(), theme)
        size = (max(self.width(), self._word_width * len(walkthrough.shape.tokens)), self.height() - longest_legend)
        if is_new or self._picture is None or self._picture.size != size:
            self._picture = StepPicture(walkthrough, outline_of(walkthrough.shape), *size)
        return self._picture, self._colours
