"""The panel that plots several models together: their gradient flow on this sentence, and their runs' curves."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ..widgets.controls import outlined
from ..widgets.layouts import row
from .panel import PaintPlots, Panel, PanelContext, Side
from .plot_row import PlotRow, plot_kinds


class FlowWidget(QWidget):
    def __init__(self, context: PanelContext) -> None:
        super().__init__()
        session = context.session
        appearance = context.appearance
        self._open_models = session.open_models
        self._overlay = session.overlay
        self._appearance = appearance
        self.models = outlined(QListWidget())
        self.models.setIconSize(QSize(10, 10))
        self.models.setToolTip("Tick the models to plot")
        self.models.setFixedWidth(220)
        self.models.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.models.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.plot_row = PlotRow(context, lambda: plot_kinds("overlay"), self._overlay.series, keyed=False)
        self.setLayout(row(self.models, (self.plot_row, 1), margin=4))
        self.models.itemChanged.connect(self._tick)
        for event in (self._overlay.changed, self._open_models.changed, appearance.changed):
            event.connect(self._show)
        session.training.advanced.connect(self.plot_row.redraw)

    def sizeHint(self) -> QSize:
        return QSize(900, 185)

    def _show(self) -> None:
        self.models.blockSignals(True)
        for number, entry in enumerate(self._open_models.entries):
            if number == self.models.count():
                self.models.addItem(QListWidgetItem())
                self.models.scrollToBottom()
            item = self.models.item(number)
            item.setText(entry.name)
            item.setData(Qt.ItemDataRole.DecorationRole, QColor(self._appearance.theme.series_colour(number)))
            item.setCheckState(Qt.CheckState.Checked if entry in self._overlay.ticked else Qt.CheckState.Unchecked)
        while self.models.count() > len(self._open_models.entries):
            self.models.takeItem(self.models.count() - 1)
        self.models.blockSignals(False)
        self.plot_row.redraw()

    def _tick(self, item: QListWidgetItem) -> None:
        entry = self._open_models.entries[self.models.row(item)]
        self._overlay.set_ticked(entry, item.checkState() == Qt.CheckState.Checked)


class GradientFlowPanel(Panel):
    id = "gradient-flow"
    title = "Gradient flow"
    place = Side.BOTTOM
    widget: FlowWidget

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        session = context.session
        self.state = session.overlay
        self.widget = FlowWidget(context)
        session.training.started.connect(self._show_example)

    def plots(self) -> PaintPlots | None:
        return self.widget.plot_row.painted if self.in_sight else None

    def _show_example(self) -> None:
        if self.context.session.training.is_example:
            self.show()
