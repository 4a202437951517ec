"""Alternatives to the selected phrase, each a click from being swapped in."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from ...engine import edits
from ...engine.numerals import signed
from ...engine.pictures.palette import class_colour
from ..drawing.marks import sized_font
from ..state.alternatives import Alternatives
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import keep_running, plain_label, ticker, tooltip
from ..widgets.layouts import column
from .panel import Panel, PanelContext, Side


class AlternativesList(QWidget):
    def __init__(self, alternatives: Alternatives, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._session = session
        self._alternatives = alternatives
        self._appearance = appearance
        self._edits: list[Callable[[], None] | None] = []  # for each row
        self._shown: object = None
        self.list = QTreeWidget(columnCount=2)
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.list.setIconSize(QSize(10, 10))
        hint = plain_label("Select a node, then click a row to swap it in.", faint=True, wrap=True)
        self.setLayout(column((self.list, 1), hint, margin=6))
        self._timer = ticker(self, 200, self._show)
        self.list.itemClicked.connect(self._swap_in)
        self._alternatives.changed.connect(self._show)

    def _swap_in(self, item: QTreeWidgetItem) -> None:
        if edit := self._edits[self.list.indexOfTopLevelItem(item)]:
            edit()

    def _show(self) -> None:
        alternatives = self._alternatives
        editor = self._session.editor
        tree = self._session.focus.tree
        swaps = alternatives.swaps
        neighbours = alternatives.neighbours
        model = self._session.focus.active.sentiment_weights
        self.setEnabled(model is not None)
        indexing = (
            alternatives.wanted and model is not None and not (alternatives.index.value or alternatives.index.problem)
        )
        keep_running(self._timer, indexing)
        shown = (id(swaps.value), swaps.problem, id(neighbours.value), indexing and alternatives.index.share, tree)
        if not (alternatives.wanted and tree and model) or shown == self._shown:
            return
        self._shown = shown
        self._edits = []
        self.list.clear()
        self._heading("Swaps that move the root most", "shift")
        for leaf, word, shift in swaps.value or ():
            act = partial(editor.graft, edits.word(word), leaf)
            self._row(f"{tree.phrase(leaf)} → {word}", signed(shift), act)
        if swaps.value is None:
            self._row(swaps.problem or "Trying words…")
        elif not swaps.value:
            self._row("No word in the open data could stand here.")
        self._heading("Nearest in the treebank", "cosine")
        for phrase, similarity, label in neighbours.value or ():
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(class_colour(self._appearance.theme, label, model.classes)))
            self._row(phrase.text, f"{similarity:.2f}", partial(editor.graft, phrase)).setIcon(0, QIcon(swatch))
        if neighbours.value is None:
            reading = f"Reading the treebank, {alternatives.index.share:.0%}…" if indexing else "Searching…"
            self._row(alternatives.index.problem or neighbours.problem or reading)

    def _row(self, text: str, figure: str = "", edit: Callable[[], None] | None = None) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.list, [text, figure])
        item.setSizeHint(0, QSize(0, 22))
        item.setToolTip(0, tooltip(text))
        if edit is None:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        self._edits.append(edit)
        return item

    def _heading(self, title: str, figure: str) -> None:
        item = self._row(title, figure)
        item.setFont(0, sized_font(11, bold=True))
        item.setForeground(0, QColor(self._appearance.theme.ink))


class AlternativesPanel(Panel):
    id = "alternatives"
    title = "Alternatives"
    place = Side.RIGHT

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = Alternatives(context.session.jobs, context.session.focus)
        self.widget = AlternativesList(self.state, context.session, context.appearance)
