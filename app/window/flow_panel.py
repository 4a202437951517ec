"""The panel that plots several models together: their gradient flow on this sentence, and their runs' curves."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ..state.session import Session
from .appearance import Appearance
from .plot_row import PlotRow
from .widgets import outlined, row


class FlowPanel(QWidget):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._open_models, self._overlay, self._appearance = session.open_models, session.overlay, appearance
        self.models = outlined(QListWidget())
        self.models.setToolTip("Tick the models to plot")
        self.models.setFixedWidth(190)
        self.models.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.models.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.plot_row = PlotRow("overlay", self._overlay.series, "", appearance)
        self.setLayout(row(self.models, (self.plot_row, 1), margin=4))
        self.models.itemChanged.connect(self._tick)
        for event in (self._overlay.changed, self._open_models.changed, appearance.changed):
            event.connect(self._show)
        session.training.advanced.connect(lambda *_: self.plot_row.redraw())

    def sizeHint(self) -> QSize:
        return QSize(900, 185)

    def painted(self, path: Path) -> Callable[[], None]:
        colour = self._appearance.theme.series_colour
        return self.plot_row.painted(path, [(series.name, colour(series.number)) for series in self._overlay.series()])

    def _show(self) -> None:
        self.models.blockSignals(True)
        for number, entry in enumerate(self._open_models.entries):
            if number == self.models.count():
                self.models.addItem(QListWidgetItem())
                self.models.scrollToBottom()
            item = self.models.item(number)
            item.setText(entry.name)
            item.setForeground(QColor(self._appearance.theme.series_colour(number)))
            item.setCheckState(Qt.CheckState.Checked if entry in self._overlay.ticked else Qt.CheckState.Unchecked)
        while self.models.count() > len(self._open_models.entries):
            self.models.takeItem(self.models.count() - 1)
        self.models.blockSignals(False)
        self.plot_row.redraw()

    def _tick(self, item: QListWidgetItem) -> None:
        entry = {self._open_models.entries[self.models.row(item)]}
        ticked = self._overlay.ticked
        self._overlay.tick(ticked | entry if item.checkState() == Qt.CheckState.Checked else ticked - entry)
