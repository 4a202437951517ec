"""Wrapped plain text with tinted stretches and one marked stretch, which reports where it is clicked."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QFrame, QTextEdit

from ...engine.data.prose import Stretch
from ...engine.pictures.palette import Theme, blend
from ..drawing.marks import sized_font

_FONT_PIXELS = 14
_FADING = 0.6  # any more, and text on a tint is hard to read
_LAST_SINGLE_UNIT = 0xFFFF


class TintedText(QTextEdit):
    """Its signals and arguments count characters as Python does. Qt counts an emoji as two."""

    clicked = Signal(int)
    dragged = Signal(int, int)
    clicked_beside = Signal()

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self._text = ""
        self._positions = [0]  # Qt's, of each character and of the end
        self._pressed: QPoint | None = None
        self._anchor = 0
        self._dragging = False
        self.setFont(sized_font(_FONT_PIXELS))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(6)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the arrow and number keys stay with the tree
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self._positions = [0, *accumulate(2 if ord(one) > _LAST_SINGLE_UNIT else 1 for one in text)]
            self.setPlainText(text)

    def show_tints(self, tints: Iterable[tuple[Stretch, int]], marked: Stretch | None, theme: Theme) -> None:
        """The marked stretch is underlined, and the rest then fades."""
        selections = []
        for stretch, colour in tints:
            look = QTextCharFormat()
            look.setBackground(QColor(colour))
            selections.append(self._selection(stretch, look))
        if marked:
            faded = QTextCharFormat()
            faded.setForeground(QColor(int(blend((theme.ink, theme.faint_ink), _FADING))))
            underlined = QTextCharFormat()
            underlined.setFontUnderline(True)
            underlined.setUnderlineColor(QColor(theme.accent))
            selections += [
                self._selection(Stretch(0, marked.start), faded),
                self._selection(marked, underlined),
                self._selection(Stretch(marked.end, len(self._text)), faded),
            ]
        self.setExtraSelections(selections)

    def scroll_to(self, stretch: Stretch) -> None:
        """Never under the mouse, where the text would slide away from a second click."""
        if self._pressed is not None:
            return
        scroller = self.verticalScrollBar()
        below = self.cursorRect(self._cursor_at(stretch.end)).bottom() - self.viewport().height()
        scroller.setValue(scroller.value() + max(0, below))
        above = self.cursorRect(self._cursor_at(stretch.start)).top()
        scroller.setValue(scroller.value() + min(0, above))

    def point_of(self, character: int) -> QPoint:
        return self.cursorRect(self._cursor_at(character)).center() + QPoint(2, 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self._text:
            return
        self._pressed = event.position().toPoint()
        self._anchor = self._character_at(self._pressed)
        self._dragging = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        point = event.position().toPoint()
        if self._dragging or (point - self._pressed).manhattanLength() >= QApplication.startDragDistance():
            self._dragging = True
            self.dragged.emit(self._anchor, self._character_at(point))

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        if self._pressed is not None and not self._dragging:
            nearest = self.cursorRect(self.cursorForPosition(self._pressed))
            if nearest.adjusted(-_FONT_PIXELS, -2, _FONT_PIXELS, 2).contains(self._pressed):
                self.clicked.emit(self._anchor)
            else:
                self.clicked_beside.emit()
        self._pressed = None

    def _character_at(self, point: QPoint) -> int:
        """Qt gives the nearest gap, which from a character's right half is the one after it."""
        cursor = self.cursorForPosition(point)
        position = cursor.position()
        if self.cursorRect(cursor).left() > point.x() and not cursor.atBlockStart():
            position -= 1
        return bisect_right(self._positions, position) - 1

    def _cursor_at(self, character: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._positions[character])
        return cursor

    def _selection(self, stretch: Stretch, look: QTextCharFormat) -> QTextEdit.ExtraSelection:
        cursor = self._cursor_at(stretch.start)
        cursor.setPosition(self._positions[stretch.end], QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format = look
        return selection
