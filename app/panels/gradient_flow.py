"""The panel that plots several models together: their gradient flow on this sentence, and their runs' curves."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import outlined
from ..widgets.layouts import row
from .panel import PaintPlots, Panel, PanelContext, Side
from .plot_row import PlotRow


class FlowWidget(QWidget):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._open_models = session.open_models
        self._overlay = session.overlay
        self._appearance = appearance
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
        session.training.advanced.connect(self.plot_row.redraw)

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


class GradientFlowPanel(Panel):
    id = "gradient-flow"
    title = "Gradient flow"
    place = Side.BOTTOM
    widget: FlowWidget

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        session = context.session
        self.state = session.overlay
        self.widget = FlowWidget(session, context.appearance)
        self._comparing = False
        session.open_models.changed.connect(self._show_comparison)
        session.training.started.connect(self._show_example)

    def plots(self) -> PaintPlots | None:
        return self.widget.painted if self.in_sight else None

    def _show_comparison(self) -> None:
        was_comparing = self._comparing
        self._comparing = self.context.session.open_models.compared is not None
        if self._comparing and not was_comparing:
            self.show()

    def _show_example(self) -> None:
        if self.context.session.training.is_example:
            self.show()
