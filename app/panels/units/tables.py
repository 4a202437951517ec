"""The plain tables of the Units panel."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QLabel, QSizePolicy, QTreeWidget, QTreeWidgetItem

from ...drawing.marks import sized_font
from ...widgets.controls import plain_label, tooltip

ROW_HEIGHT = 20
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def heading(text: str = "") -> QLabel:
    label = plain_label(text)
    label.setFont(sized_font(12, bold=True))
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # a term's name must not widen the panel
    label.setMinimumHeight(20)
    return label


class FigureTable(QTreeWidget):
    """Its first column names each row, and the others hold figures."""

    def __init__(self, stretched: bool = True) -> None:
        """Unless its first column is `stretched`, every column is as wide as what it holds."""
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self._stretched = stretched
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setMinimumSectionSize(24)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(80, 70)

    def set_columns(self, columns: Sequence[tuple[str, str]]) -> None:
        """Each is a title and its tooltip."""
        self.setColumnCount(len(columns))
        for place, (title, tip) in enumerate(columns):
            self.headerItem().setText(place, title)
            self.headerItem().setToolTip(place, tooltip(tip))
            if place:
                self.headerItem().setTextAlignment(place, _RIGHT)
            stretches = self._stretched and place == 0
            mode = QHeaderView.ResizeMode.Stretch if stretches else QHeaderView.ResizeMode.ResizeToContents
            self.header().setSectionResizeMode(place, mode)

    def add_row(self, texts: Sequence[str], tip: str = "") -> QTreeWidgetItem:
        item = QTreeWidgetItem(self, list(texts))
        item.setSizeHint(0, QSize(0, ROW_HEIGHT))
        for place in range(len(texts)):
            item.setToolTip(place, tip and tooltip(tip))
            if place:
                item.setTextAlignment(place, _RIGHT)
        return item

    def fit_width(self) -> None:
        """To its columns, with room for a scroll bar."""
        self.header().resizeSections()
        self.setMinimumWidth(
            self.header().length() + self.verticalScrollBar().sizeHint().width() + 2 * self.frameWidth()
        )
