"""The table of pinned variants, with each model's distribution over the classes."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ...engine.data.predictions import sentiment_of
from ...engine.data.scales import class_names
from ...engine.numerals import signed
from ...engine.pictures.palette import class_colour
from ...kernels.graph import Floats
from ..state.focus import Draft
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import button, outlined, plain_label, tooltip
from ..widgets.files import Files
from ..widgets.layouts import column, row
from ..widgets.menu_items import Action
from .panel import MenuSection, Panel, PanelContext, Side

_SHARES = Qt.ItemDataRole.UserRole
_FIGURE_WIDTH = 46


class _Distribution(QStyledItemDelegate):
    def __init__(self, appearance: Appearance, parent: QWidget) -> None:
        super().__init__(parent)
        self._appearance = appearance

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        shares = index.data(_SHARES) or ()
        bar = QRectF(option.rect).adjusted(_FIGURE_WIDTH, 4, -6, -4)
        left = bar.left()
        for label, share in enumerate(shares):
            colour = QColor(class_colour(self._appearance.theme, label, len(shares)))
            painter.fillRect(QRectF(left, bar.top(), share * bar.width(), bar.height()), colour)
            left += share * bar.width()


class PinTable(QWidget):
    def __init__(self, session: Session, files: Files, appearance: Appearance) -> None:
        super().__init__()
        self._session = session
        self._pins = session.pins
        self._files = files
        self.table = QTableWidget()
        self.table.setItemDelegate(_Distribution(appearance, self))
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.verticalHeader().hide()
        self.all_models = outlined(QCheckBox("All models"))
        self._hint = plain_label(faint=True, wrap=True)
        self.all_models.setToolTip("A column for every open model, not only those on screen")
        self.buttons = {
            "Unpin": button("Unpin", "Remove the selected rows", self._unpin),
            "Save…": button("Save…", "Save the variants, to open later", files.save_variants),
            "Export…": button("Export…", "Save the table as CSV", self.export),
        }
        side = column(self.all_models, *self.buttons.values(), spacing=3)
        side.addStretch()
        self.setLayout(row(column((self.table, 1), self._hint), side, margin=4))
        self.all_models.clicked.connect(self._pins.show_all_models)
        self.table.cellClicked.connect(self._open)
        self._pins.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(900, 185)

    def export(self) -> None:
        self._files.export_table("variants", self._pins.export)

    def _unpin(self) -> None:
        self._pins.unpin({index.row() for index in self.table.selectedIndexes()})

    def _open(self, line: int) -> None:
        tree = self._pins.trees[line]
        self._session.editor.open(Draft(tree, tree.root, gold_classes=tree.classes or 5))

    def _show(self) -> None:
        pins = self._pins
        table = self.table
        hint = pins.results.problem if pins.trees else "Edit a sentence and press Pin to keep each variant here."
        self._hint.setText(hint)
        self._hint.setVisible(bool(hint))
        for one in self.buttons.values():
            one.setEnabled(bool(pins.trees))
        table.setRowCount(len(pins.trees))
        table.setColumnCount(1 + len(pins.entries))
        table.setHorizontalHeaderLabels(["Variant", *(entry.name for entry in pins.entries)])
        for line, tree in enumerate(pins.trees):
            text = QTableWidgetItem(tree.short_phrase(tree.root, 40))
            text.setToolTip(tooltip(text.text()))
            table.setItem(line, 0, text)
            for place in range(len(pins.entries)):
                shares = pins.results.value[place][line] if pins.results.value else None
                table.setItem(line, 1 + place, QTableWidgetItem() if shares is None else _distribution_item(shares))


def _distribution_item(shares: Floats) -> QTableWidgetItem:
    item = QTableWidgetItem(signed(float(sentiment_of(shares))))
    item.setData(_SHARES, shares.tolist())
    item.setToolTip(
        tooltip("\n".join(f"{name}: {share:.0%}" for name, share in zip(class_names(len(shares)), shares, strict=True)))
    )
    return item


class VariantsPanel(Panel):
    id = "variants"
    title = "Variants"
    place = Side.BOTTOM
    comes_and_goes = True
    widget: PinTable

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = context.session.pins
        self.widget = PinTable(context.session, context.files, context.appearance)
        self.state.pinned.connect(self.show)

    def actions(self) -> Mapping[MenuSection, Sequence[Action]]:
        files = self.context.files
        pins = self.context.session.pins
        return {
            MenuSection.OPEN_AND_SAVE: [
                Action(
                    "open-variants", "Open &variants…", "Add saved variants to the pinned ones", files.open_variants
                ),
                Action(
                    "save-variants",
                    "Save varia&nts…",
                    "Save the pinned variants",
                    files.save_variants,
                    enabled=lambda: pins.trees,
                ),
            ],
            MenuSection.EXPORT: [
                Action(
                    "export-variants",
                    "Export varian&ts…",
                    "Save the table of pinned variants as CSV",
                    self.widget.export,
                    enabled=lambda: pins.trees,
                )
            ],
            MenuSection.EDIT: [Action("pin", "Pin", "Keep this variant in a table", self._pin, "Ctrl+D")],
        }

    def _pin(self) -> None:
        session = self.context.session
        if session.focus.tree:
            session.pins.pin(session.focus.tree)
