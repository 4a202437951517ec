"""A table of results whose rows are made only as they come into sight."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from ...engine.sheets import SheetValue, shown
from .controls import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Tint = Callable[[int, int], QColor | None]

_TOP = QModelIndex()
_MOST_CHARACTERS = 300
_ROW_HEIGHT = 21
_LONGEST_TITLE = 40
_ROLES = frozenset(
    int(role) for role in (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole, Role.BackgroundRole)
)


def literal(text: str) -> str:
    """For a user's words on a tab or a button, where "R&D" would otherwise underline its D."""
    short = text if len(text) <= _LONGEST_TITLE else f"{text[:_LONGEST_TITLE]}…"
    return short.replace("&", "&&")


class _SheetModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.fill((), 0, lambda _: (), None)

    def fill(
        self, header: Sequence[str], count: int, row: Callable[[int], Sequence[SheetValue]], tint: Tint | None
    ) -> None:
        self.header = header
        self._count = count
        self.row = lru_cache(200)(row)
        self._tint = tint

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.TextAlignmentRole and self._count:
            return self.data(self.index(0, section), role)
        return self.header[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        if role == Role.BackgroundRole:
            return self._tint(index.row(), index.column()) if self._tint else None
        value = self.row(index.row())[index.column()]
        if role == Role.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignLeft if isinstance(value, str) else Qt.AlignmentFlag.AlignRight
            return side | Qt.AlignmentFlag.AlignVCenter
        text = shown(value)[:_MOST_CHARACTERS]
        if role == Role.DisplayRole:
            return text
        return tooltip(text) if len(text) > 20 else None


class SheetView(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.sheet_model = _SheetModel(self)
        self.wanted_width = 256
        self.setModel(self.sheet_model)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)

    def sizeHint(self) -> QSize:
        return QSize(self.wanted_width, super().sizeHint().height())

    def show_rows(
        self,
        header: Sequence[str],
        count: int,
        row: Callable[[int], Sequence[SheetValue]],
        wide: Sequence[int] = (),
        tint: Tint | None = None,
    ) -> None:
        """The `wide` columns share the spare width. The rest fit their first rows, as Qt would measure them all."""
        self.sheet_model.beginResetModel()
        self.sheet_model.fill(header, count, row, tint)
        self.sheet_model.endResetModel()
        top = [self.sheet_model.row(place) for place in range(min(count, 12))]
        for column, name in enumerate(header):
            mode = QHeaderView.ResizeMode.Stretch if column in wide else QHeaderView.ResizeMode.Interactive
            self.horizontalHeader().setSectionResizeMode(column, mode)
            if column not in wide:
                texts = (name, *(shown(values[column])[:30] for values in top))
                self.setColumnWidth(column, max(map(self.fontMetrics().horizontalAdvance, texts)) + 16)

    def show_nothing(self) -> None:
        self.show_rows((), 0, lambda _: ())
