"""The two places to type: the bar above the tree, and the box that opens on a node."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolButton, QWidget

from ...engine.data.prose import prose
from ...engine.data.scales import class_names
from ...engine.numerals import signed
from ...engine.text.sentences import MOST_CHARACTERS
from ..drawing.marks import sized_font
from ..state.editor import Editor, Place
from ..state.session import Session
from ..widgets.controls import plain_label, tooltip
from ..widgets.layouts import column, row


class _Box(QLineEdit):
    """Each keystroke goes to the editor. Enter or leaving keeps the result; Escape takes it all back."""

    def __init__(self, editor: Editor, parent: QWidget) -> None:
        # One past the limit, so that too long a text is refused, not silently cut.
        super().__init__(parent, maxLength=MOST_CHARACTERS + 1)
        self._editor = editor
        self.place: Place = "sentence"
        self.after = parent  # what takes the keyboard when typing ends
        self.textEdited.connect(lambda text: editor.type(self.place, text))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._editor.abandon()
            self.after.setFocus()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.after.setFocus()
        elif event.matches(QKeySequence.StandardKey.Undo) and not self.isUndoAvailable():
            self._editor.undo()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self._editor.finish()
            self.setVisible(self.place == "sentence")


class PhraseEditor(_Box):
    def __init__(self, editor: Editor, parent: QWidget) -> None:
        super().__init__(editor, parent)
        self.hide()

    def open_at(self, view: QWidget, point: QPoint, place: Place, text: str) -> None:
        self._editor.finish()
        self.after = view
        self.place = place
        self.setText(text)
        self.setPlaceholderText({"before": "words before it", "after": "words after it"}.get(place, ""))
        self.selectAll()
        self.resize(
            min(max(self.fontMetrics().horizontalAdvance(text) + 80, 170), view.width()), self.sizeHint().height()
        )
        x = min(max(point.x() - self.width() // 2, 0), view.width() - self.width())
        y = min(max(point.y() + 44, 0), view.height() - self.height())
        self.move(view.mapTo(self.parentWidget() or view, QPoint(x, y)))
        self.show()
        self.raise_()
        self.setFocus()


class SentenceBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.box = _Box(session.editor, self)
        self.remark = plain_label(faint=True)
        self.box.setPlaceholderText("Type or paste a sentence")
        self.box.setToolTip("Type or paste any text, or a bracketed tree")
        self.box.setFont(sized_font(14))
        self.remark.setFont(sized_font(11))
        self.remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pin = QToolButton()
        self.setLayout(column(row((self.box, 1), self.pin), self.remark, margin=3, spacing=2))
        session.focus.tree_changed.connect(self._show_text)
        session.focus.changed.connect(self.show_remark)
        session.editor.changed.connect(self.show_remark)

    def begin(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def _show_text(self) -> None:
        tree = self._session.focus.tree
        if tree and self._session.editor.typing_in != "sentence":
            self.box.setText(tree.text if self._session.editor.verbatim else prose(tree.tokens))
            self.box.setCursorPosition(0)

    def show_remark(self) -> None:
        editor = self._session.editor
        inspection = self._session.focus.active.inspection
        text = "Type any sentence here."
        if self._session.labelling.tree_in_sight:
            text = "Type here, or double-click a node to change it."
        if editor.problem:
            text = f"Not done: {editor.problem}."
        elif inspection is None:
            return
        elif inspection.wording.summary:
            text = inspection.wording.summary
        elif change := inspection.change:
            before = change.before
            names = class_names(inspection.probabilities.shape[1])
            shift = signed(inspection.sentiment[-1] - before.sentiment[-1])
            was = before.tree.short_phrase(before.tree.root, 30)
            text = f"{names[before.label].capitalize()} → {names[inspection.label]} ({shift}). Before: “{was}”"
        if text != self.remark.text():
            self.remark.setText(text)
            self.remark.setToolTip(tooltip(text))
