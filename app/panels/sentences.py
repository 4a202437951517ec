"""The panel of sentences, with their gold and predicted marks and a filter."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ...engine.data.scales import class_names, class_signs
from ...engine.pictures.palette import class_colour
from ..drawing.colouring import NO_COLOUR
from ..drawing.marks import draw_node
from ..state.corpus import Corpus
from ..state.sentences import VIEWS, Sentences
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import compact_box, offer, outlined, plain_label, tooltip
from ..widgets.layouts import column, row
from ..widgets.menu_items import Action
from .panel import MenuSection, Panel, PanelContext, Side

Index = QModelIndex | QPersistentModelIndex

_ROW_HEIGHT = 24
_MARK_WIDTH = 18
_MOST_CHARACTERS = 400
_TOP = QModelIndex()


def _marks(sentences: Sentences, tree: int) -> dict[str, tuple[int, int]]:
    """(label, classes) for each mark beside a sentence."""
    if sentences.corpus.examples:
        return {}
    marks = {"gold": (int(sentences.corpus.gold(tree)), sentences.corpus.treebank.classes)}
    models = {"predicted": sentences.main}
    if sentences.other.model:
        models = {"left": sentences.main, "right": sentences.other}
    return marks | {name: (int(model.labels[tree]), model.classes) for name, model in models.items()}


def _text(corpus: Corpus, tree: int) -> str:
    return corpus.listed_text(tree)[:_MOST_CHARACTERS]


class _Rows(QAbstractListModel):
    def __init__(self, sentences: Sentences, parent: QWidget) -> None:
        super().__init__(parent)
        self._sentences = sentences

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._sentences.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        tree = int(self._sentences.rows[index.row()])
        corpus = self._sentences.corpus
        text = _text(corpus, tree)
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        marks = _marks(self._sentences, tree)
        titles = {}
        if marks:
            labelled = corpus.sentence(tree)
            titles["gold"] = corpus.label_owner(tree, labelled, labelled.root)
        told = ", ".join(
            f"{titles.get(name, name)}: {class_names(of)[label]}" for name, (label, of) in marks.items() if label >= 0
        )
        return tooltip(f"{text}\n{told}\n{corpus.split_of(tree)}".strip())


class _RowPainter(QStyledItemDelegate):
    def __init__(self, sentences: Sentences, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._sentences = sentences
        self._appearance = appearance

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme = self._appearance.theme
        box = option.rect
        tree = int(self._sentences.rows[index.row()])
        self._sentences.want_marks(index.row())
        marks = _marks(self._sentences, tree).values()
        indent = 9 + _MARK_WIDTH * len(marks)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            tint = QColor(theme.accent)
            tint.setAlpha(50)
            painter.fillRect(box, QColor(theme.paper))
            painter.fillRect(box, tint)
        painter.setPen(QColor(theme.ink))
        text = _text(self._sentences.corpus, tree)
        text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width() - indent - 3)
        painter.drawText(box.adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for place, (label, classes) in enumerate(marks):
            fill = class_colour(theme, label, classes) if label >= 0 else NO_COLOUR
            sign = class_signs(classes)[label] if label >= 0 else ""
            draw_node(
                painter,
                QPointF(box.left() + 12 + _MARK_WIDTH * place, box.top() + box.height() / 2),
                7.5,
                fill,
                sign,
                theme,
                place == 0 and self._sentences.corpus.is_accepted(tree),
            )
        painter.restore()


class SentenceList(QWidget):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._session = session
        self._sentences = session.sentences
        self.search = QLineEdit(placeholderText="Filter…", clearButtonEnabled=True)
        self.search.setToolTip("Show only the sentences that contain this text")
        self.split = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.split.setToolTip("Which part of the treebank to list")
        self.view = compact_box("Which sentences to list, and in what order", 8)
        self.column = compact_box("Which of the table’s columns to filter by", 6)
        self.group = compact_box("List only the rows that have this in that column", 6)
        self.disagreements = outlined(QCheckBox("Only where the two disagree"))
        self.disagreements.setToolTip("List the sentences that the compared models put in different classes")
        self.count = plain_label(faint=True, wrap=True)
        # A list view measures every row; a table with a fixed row height does not.
        self.table = QTableView(showGrid=False)
        self.table.setTabKeyNavigation(False)
        self._listed = self._sentences.rows
        self._rows = _Rows(self._sentences, self)
        self.table.setModel(self._rows)
        self.table.setItemDelegate(_RowPainter(self._sentences, appearance, self))
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().hide()
        self.setLayout(
            column(
                self.search,
                row((self.view, 1), self.split),
                row((self.column, 2), (self.group, 3)),
                self.disagreements,
                (self.table, 1),
                self.count,
                margin=6,
            )
        )

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self.move_by(0))
        self.disagreements.clicked.connect(self._filter)
        self.view.activated.connect(lambda: self._sentences.show_view(self.view.currentData()))
        self.split.activated.connect(self._filter)
        self.column.activated.connect(lambda: self._sentences.show_group(self.column.currentData(), ""))
        self.group.activated.connect(
            lambda: self._sentences.show_group(self._sentences.column, self.group.currentData())
        )
        self.table.selectionModel().selectionChanged.connect(self._pick)
        self.table.clicked.connect(self._restore)
        self._sentences.opened.connect(lambda: self.search.clear())
        self._sentences.rows_changed.connect(self._list)
        self._sentences.marks_changed.connect(lambda: self.table.viewport().update())
        self._sentences.marks_changed.connect(self._show_count)
        session.focus.tree_changed.connect(self._highlight)

    def sizeHint(self) -> QSize:
        return QSize(270, 400)

    def move_by(self, rows: int) -> None:
        if self._rows.rowCount():
            current = self._current_row()
            target = 0 if current is None else min(max(current + rows, 0), self._rows.rowCount() - 1)
            self.table.selectRow(target)

    def _shown_index(self) -> int:
        draft = self._session.focus.draft
        return draft.index if draft else -1

    def _current_row(self) -> int | None:
        found = np.flatnonzero(self._sentences.rows == self._shown_index())
        return int(found[0]) if len(found) else None

    def _filter(self) -> None:
        sentences = self._sentences
        wanted = (self.search.text(), self.split.currentData() or "", self.disagreements.isChecked())
        if wanted != (sentences.query, sentences.split, sentences.only_disagreements):
            sentences.filter(*wanted)

    def _list(self) -> None:
        sentences = self._sentences
        scroller = self.table.verticalScrollBar()
        # While disagreements are still being found the list only grows, and must not jump about.
        grown = np.array_equal(sentences.rows[: len(self._listed)], self._listed)
        place = scroller.value()
        self._rows.beginResetModel()
        self._rows.endResetModel()
        self._listed = sentences.rows
        self._highlight()
        if grown:
            scroller.setValue(place)
        splits = sentences.corpus.splits
        offer(self.split, {"": "all", **{name: name for name in splits}}, sentences.split)
        offer(self.view, VIEWS, sentences.view)
        self.view.setVisible(not sentences.corpus.examples)
        self.split.setVisible(bool(splits))
        self._show_groups()
        self._show_count()

    def _show_groups(self) -> None:
        sentences = self._sentences
        groupings = sentences.corpus.groupings
        sizes = groupings[sentences.column].sizes() if groupings else {}
        offer(self.column, {name: name for name in groupings}, sentences.column)
        offer(self.group, {"": "any", **{name: f"{name} ({size:,})" for name, size in sizes.items()}}, sentences.group)
        self.column.setVisible(bool(groupings))
        self.group.setVisible(bool(groupings))

    def _show_count(self) -> None:
        sentences = self._sentences
        self.disagreements.setVisible(sentences.other.model is not None)
        self.disagreements.setChecked(sentences.only_disagreements)
        found = len(sentences.rows)
        total = len(sentences.corpus.texts)
        amount = f"{found:,}" if found == total else f"{found:,} of {total:,}"
        if sentences.share_read < 1:
            self.count.setText(f"{amount} · reading, {sentences.share_read:.0%}")
        elif found and sentences.corpus.examples:
            self.count.setText(f"{amount} listed")
        elif found:
            accepted = sentences.corpus.treebank.accepted
            key = "\ndashed: an accepted suggestion" if accepted is not None and accepted.any() else ""
            self.count.setText(f"{amount} · marks: {', '.join(_marks(sentences, 0))}{key}")
        else:
            none_labelled = sentences.view == "mine" and not sentences.corpus.book.mine
            self.count.setText("Press Label to start labelling." if none_labelled else "No sentence matches.")

    def _pick(self) -> None:
        for index in self.table.selectedIndexes():
            if (tree := int(self._sentences.rows[index.row()])) != self._shown_index():
                self._session.show_sentence(tree)

    def _highlight(self) -> None:
        if (current := self._current_row()) is not None:
            self.table.selectRow(current)
        else:
            self.table.clearSelection()

    def _restore(self, index: QModelIndex) -> None:
        """A click on the row that an edited tree began as brings the original back."""
        draft = self._session.focus.draft
        if draft and draft.edited:
            self._session.show_sentence(int(self._sentences.rows[index.row()]))


class SentencesPanel(Panel):
    id = "sentences"
    title = "Sentences"
    place = Side.LEFT
    widget: SentenceList

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.widget = SentenceList(context.session, context.appearance)

    def actions(self) -> Mapping[MenuSection, Sequence[Action]]:
        move_by = self.widget.move_by
        export = Action(
            "export-scores",
            "Export s&cores…",
            "Save every row of the open data with its prediction and your label, as CSV or xlsx",
            self.context.files.export_scores,
            enabled=lambda: self.context.session.sentences.main.model,
        )
        return {
            MenuSection.EXPORT: [export],
            MenuSection.VIEW: [
                Action(
                    "next-sentence",
                    "&Next sentence",
                    "Show the next sentence in the list",
                    partial(move_by, 1),
                    "Ctrl+Down",
                ),
                Action(
                    "previous-sentence",
                    "&Previous sentence",
                    "Show the sentence before",
                    partial(move_by, -1),
                    "Ctrl+Up",
                ),
                Action(
                    "filter-sentences", "Filter &sentences", "Search the sentences", self._start_filtering, "Ctrl+F"
                ),
            ],
        }

    def _start_filtering(self) -> None:
        self.show()
        self.widget.search.setFocus()
        self.widget.search.selectAll()
