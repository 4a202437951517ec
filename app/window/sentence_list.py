"""The panel of sentences, with their gold and predicted marks and a filter."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from ...engine.treebank.scales import class_names, class_signs
from ..drawing.colouring import NO_COLOUR
from ..drawing.marks import draw_node
from ..drawing.palette import class_colour
from ..state.sentences import Sentences
from ..state.session import Session
from .appearance import Appearance
from .widgets import column, offer, plain_label, row, tooltip

Index = QModelIndex | QPersistentModelIndex

_ROW_HEIGHT = 24
_MOST_CHARACTERS = 400
_TOP = QModelIndex()


def _marks(sentences: Sentences, tree: int) -> tuple[tuple[int, int], ...]:
    """(label, classes) for the gold mark and the predicted one."""
    gold = int(sentences.corpus.gold[tree]), sentences.corpus.treebank.classes
    return gold, (int(sentences.predicted[tree]), sentences.predicted_classes)


class _Rows(QAbstractListModel):
    def __init__(self, sentences: Sentences, parent: QWidget) -> None:
        super().__init__(parent)
        self._sentences = sentences

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self._sentences.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        tree, corpus = int(self._sentences.rows[index.row()]), self._sentences.corpus
        text = corpus.texts[tree][:_MOST_CHARACTERS]
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        gold, predicted = (
            class_names(of)[label] if label >= 0 else "none" for label, of in _marks(self._sentences, tree)
        )
        return tooltip(f"{text}\nGold: {gold}. Predicted: {predicted}. {corpus.treebank.split_of(tree)}")


class _RowPainter(QStyledItemDelegate):
    def __init__(self, sentences: Sentences, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._sentences, self._appearance = sentences, appearance

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, box, tree = self._appearance.theme, option.rect, int(self._sentences.rows[index.row()])
        self._sentences.want_mark(index.row())
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            tint = QColor(theme.accent)
            tint.setAlpha(50)
            painter.fillRect(box, QColor(theme.paper))
            painter.fillRect(box, tint)
        painter.setPen(QColor(theme.ink))
        text = self._sentences.corpus.texts[tree][:_MOST_CHARACTERS]
        text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width() - 48)
        painter.drawText(box.adjusted(45, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for x, (label, classes) in zip((12, 30), _marks(self._sentences, tree), strict=True):
            fill, sign = (
                (class_colour(theme, label, classes), class_signs(classes)[label]) if label >= 0 else (NO_COLOUR, "")
            )
            draw_node(painter, QPointF(box.left() + x, box.top() + box.height() / 2), 7.5, fill, sign, theme)
        painter.restore()


class SentenceList(QWidget):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._session, self._sentences = session, session.sentences
        self.search = QLineEdit(placeholderText="Filter…", clearButtonEnabled=True)
        self.search.setToolTip("Show only the sentences that contain this text")
        self.split = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.split.setToolTip("Which part of the treebank to list")
        self.count = plain_label(faint=True, wrap=True)
        # A list view measures every row; a table with a fixed row height does not.
        self.table = QTableView(showGrid=False)
        self.table.setTabKeyNavigation(False)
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
        self.setLayout(column(row((self.search, 1), self.split), (self.table, 1), self.count, margin=6))

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self.move_by(0))
        self.split.activated.connect(self._filter)
        self.table.selectionModel().selectionChanged.connect(self._pick)
        self._sentences.opened.connect(self.search.clear)
        self._sentences.rows_changed.connect(self._list)
        self._sentences.marks_changed.connect(self.table.viewport().update)
        session.focus.tree_changed.connect(self._highlight)

    def sizeHint(self) -> QSize:
        return QSize(270, 400)

    def move_by(self, rows: int) -> None:
        if self._rows.rowCount():
            current = self._current_row()
            target = 0 if current is None else min(max(current + rows, 0), self._rows.rowCount() - 1)
            self.table.selectRow(target)

    def _current_row(self) -> int | None:
        found = np.flatnonzero(self._sentences.rows == self._session.focus.index)
        return int(found[0]) if len(found) else None

    def _filter(self) -> None:
        if (self.search.text(), self.split.currentData() or "") != (self._sentences.query, self._sentences.split):
            self._sentences.filter(self.search.text(), self.split.currentData() or "")
            self._highlight()

    def _list(self) -> None:
        sentences = self._sentences
        self._rows.beginResetModel()
        self._rows.endResetModel()
        splits = sentences.corpus.treebank.splits
        offer(self.split, {"": "all", **{name: name for name in splits}}, sentences.split)
        self.split.setVisible(bool(splits))
        found, total = len(sentences.rows), len(sentences.corpus.texts)
        amount = f"{found:,}" if found == total else f"{found:,} of {total:,}"
        self.count.setText(f"{amount} · marks: gold, predicted" if found else "No sentence matches. Try fewer words.")

    def _pick(self) -> None:
        for index in self.table.selectedIndexes():
            if (tree := int(self._sentences.rows[index.row()])) != self._session.focus.index:
                self._session.show_sentence(tree)

    def _highlight(self) -> None:
        if (current := self._current_row()) is not None:
            self.table.selectRow(current)
