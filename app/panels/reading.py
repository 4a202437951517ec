"""The panel that shows the text as it was written, tinted by sentiment and tied to the tree's selection."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...engine.pictures.palette import Theme, blend
from ..state.reading import WrittenText
from ..widgets.controls import button, plain_label, tooltip
from ..widgets.layouts import column, row
from ..widgets.tinted_text import TintedText
from .panel import Panel, PanelContext, Side

_STRONGEST_TINT = 0.42  # of the full colour, behind which the text can still be read
_GAPS = 40  # in the top row, all together
_HINT = (
    "Red is negative and blue is positive, as the model predicts.\n"
    "Click a sentence, and again for a word. Drag for a phrase. Click beside the text for all of it."
)


def _tint(theme: Theme, sentiment: float) -> int:
    """Neutral is the paper's own colour."""
    full = theme.diverging[0] if sentiment < 0 else theme.diverging[-1]
    return int(blend((theme.paper, full), _STRONGEST_TINT * abs(sentiment) / 2))


class ReadingPane(QWidget):
    def __init__(self, written: WrittenText, context: PanelContext) -> None:
        super().__init__()
        self._written = written
        self._focus = context.session.focus
        self._appearance = context.appearance
        self._scrolled_to: object = None
        self.text = TintedText()
        self.text.setAccessibleName("The text as it was written")
        self.text.setPlaceholderText("Open a table or text, or type a sentence above the tree.")
        self.verdict = plain_label()
        self.verdict.setToolTip(tooltip(_HINT))
        self.verdict.setMinimumWidth(1)
        self.cells = plain_label(faint=True)
        self.cells.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.cells.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.whole = button("Whole text", "Select all of it again, at the root of its tree", written.select_whole)
        self.whole.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or a click would take the keyboard from the tree
        self.setLayout(column(row(self.whole, self.verdict, (self.cells, 1)), (self.text, 1), margin=4, spacing=3))
        self.text.clicked.connect(written.click)
        self.text.dragged.connect(written.drag)
        self.text.clicked_beside.connect(written.select_whole)
        written.changed.connect(self._show)
        context.appearance.changed.connect(written.refresh)

    def sizeHint(self) -> QSize:
        return QSize(900, 150)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._show_cells()

    def _show(self) -> None:
        written = self._written
        theme = self._appearance.theme
        tree = self._focus.tree
        selected = self._focus.selected
        marked = written.stretch_of(selected) if tree and selected != tree.root else None
        self.text.show_text(written.text)
        self.text.show_tints([(one.stretch, _tint(theme, one.sentiment)) for one in written.tints()], marked, theme)
        if marked and self._scrolled_to != (written.text, marked):
            self.text.scroll_to(marked)
        self._scrolled_to = (written.text, marked)
        self.whole.setEnabled(marked is not None)
        self.verdict.setText(written.verdict())
        self._show_cells()

    def _show_cells(self) -> None:
        cells = self._written.other_cells()
        room = self.width() - self.whole.sizeHint().width() - self.verdict.sizeHint().width() - _GAPS
        self.cells.setText(self.fontMetrics().elidedText(cells, Qt.TextElideMode.ElideRight, room))
        self.cells.setToolTip(tooltip(cells) if cells else "")


class ReadingPanel(Panel):
    id = "reading"
    title = "Reading"
    place = Side.BOTTOM
    comes_and_goes = True
    widget: ReadingPane

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = WrittenText(context.session.focus)
        self.widget = ReadingPane(self.state, context)
        context.session.sentences.opened.connect(self._show_for_written_text)

    def _show_for_written_text(self) -> None:
        if self.context.session.sentences.corpus.treebank.written:
            self.show()
