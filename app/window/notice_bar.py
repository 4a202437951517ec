"""The line above the tree that shows the current notice."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QPushButton, QToolButton, QWidget

from ..state.notices import Notice, Notices
from ..widgets.controls import plain_label, ticker
from ..widgets.layouts import row


class NoticeBar(QWidget):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self._shown: Notice | None = None
        self._waited_for: Notice | None = None
        self.text = plain_label(wrap=True)
        self.button = QPushButton()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedSize(120, 8)
        self._dismiss = QToolButton(autoRaise=True)
        self._dismiss.setText("✕")
        self._dismiss.setToolTip("Dismiss")
        self.setLayout(row((self.text, 1), self._progress, self.button, self._dismiss, margin=6))
        for button in (self.button, self._dismiss):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or a click would take the keyboard from the tree
        self._timer = ticker(self, 200, self._show)
        self.button.clicked.connect(lambda: self._shown and self._shown.act())
        self._dismiss.clicked.connect(notices.dismiss)
        notices.changed.connect(self._show)
        self.hide()

    def _show(self) -> None:
        notice = self._notices.current
        # Most work ends within a tick, and a bar that came and went would make the tree jump.
        if notice and notice.progress and notice is not self._waited_for:
            self._waited_for = notice
            self._timer.start()
            return
        self._shown = notice
        self.setVisible(notice is not None)
        self._timer.stop()
        if notice is None:
            return
        self.text.setText(notice.text)
        self.button.setText(notice.button)
        self.button.setVisible(bool(notice.button))
        self._progress.setVisible(notice.progress is not None)
        self._dismiss.setVisible(notice.progress is None)
        if notice.progress:
            share = notice.progress()
            self._progress.setMaximum(0 if share is None else 100)
            self._progress.setValue(round(100 * (share or 0)))
            self._timer.start()
