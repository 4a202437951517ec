"""Lists the stored labels that the open file has no place for."""

from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from ...engine.labelling.unplaced import describe_unplaced, unplaced_sheet
from ...engine.sheets import write_csv
from ..state.labelling import Labelling
from ..widgets.controls import button, plain_label
from ..widgets.files import Files
from ..widgets.layouts import column
from ..widgets.sheet_view import SheetView


class UnplacedDialog(QDialog):
    def __init__(self, labelling: Labelling, files: Files, parent: QWidget) -> None:
        super().__init__(parent)
        self._labelling = labelling
        title, header, rows = unplaced_sheet(labelling.book.unplaced)
        self.setWindowTitle(title)
        self.table = SheetView()
        self.table.show_rows(header[:-1], len(rows), rows.__getitem__, wide=(0,))

        export = partial(files.export_table, "unplaced labels", partial(write_csv, header, rows))
        self.export = button("Export…", "Save them as CSV, each with its bracketed tree", export)
        self.by_polarity = button("Use them by polarity", "Carry them over to the file's coarser scale", self._use)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.export, QDialogButtonBox.ButtonRole.ActionRole)
        if labelling.book.by_polarity():
            buttons.addButton(self.by_polarity, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)

        summary = plain_label(describe_unplaced(labelling.book.unplaced), wrap=True)
        self.setLayout(column(summary, (self.table, 1), buttons, margin=12))
        self.resize(720, 380)

    def _use(self) -> None:
        self._labelling.take_by_polarity()
        self.accept()
