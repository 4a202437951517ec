"""The panel with the table of runs, and one plot of the ticked ones."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy, QTableWidget, QTableWidgetItem, QWidget

from ..state.runs import RESULTS, RunColumn, RunRow, RunsState, RunTable
from ..widgets.controls import button, compact_box, outlined, plain_label, tooltip
from ..widgets.layouts import column, row
from .panel import PaintPlots, Panel, PanelContext, Side
from .plot_row import PlotRow, plot_kinds

if TYPE_CHECKING:
    from .plots.curves import CurvePlot

_NAME = RunColumn("Run", "Tick runs to compare them. Double-click a name, or press F2, to change it.")
_CURVES = ("Score on dev", "Dev loss", "Training loss", "Gradient size")  # in the order of plots/runs.py
_NAME_WIDTH = 165
_ROW_HEIGHT = 21
_FEWEST_ROWS = 3
_MOST_ROWS = 6
_MOST_NAMED = 3  # of the settings that differ, in the line under the table


class RunsWidget(QWidget):
    def __init__(self, state: RunsState, context: PanelContext) -> None:
        super().__init__()
        self._state = state
        self._session = context.session
        self._appearance = context.appearance
        self._columns: list[RunColumn] = []
        self.table = outlined(QTableWidget())
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setTabKeyNavigation(False)
        self.table.setIconSize(QSize(10, 10))
        self.table.setAccessibleName("Runs")
        self.table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.horizontalHeader().setHighlightSections(False)
        self.table.verticalHeader().setMinimumSectionSize(_ROW_HEIGHT)
        self.table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        self.table.verticalHeader().hide()
        self.summary = plain_label(faint=True)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.curve = compact_box("The curve to draw for each ticked run", 12)
        self.curve.addItems(_CURVES)
        self.export = button(
            "Export table…",
            "Save every run's results and settings as CSV",
            lambda: context.files.export_table("runs", state.export),
        )
        self.plot_row = PlotRow(context, self._chosen_plot, self._session.overlay.series, keyed=False)
        controls = row(plain_label("Plot"), (self.curve, 1), self.export)
        self.setLayout(column(self.table, self.summary, controls, (self.plot_row, 1), margin=6, spacing=4))

        self.table.itemChanged.connect(self._take_change)
        self.curve.currentIndexChanged.connect(lambda: self.plot_row.reset())
        state.changed.connect(self._show)
        context.appearance.changed.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(440, 400)

    def _chosen_plot(self) -> Sequence[type[CurvePlot]]:
        return [plot_kinds("runs")[self.curve.currentIndex()]]

    def _show(self) -> None:
        """In place, since a name may be half typed while a run goes on."""
        table = self._state.table()
        grew = len(table.rows) > self.table.rowCount()
        self.table.blockSignals(True)
        self.table.setRowCount(len(table.rows))
        self._show_header([_NAME, *RESULTS, *table.differing])
        for number, run in enumerate(table.rows):
            self._show_name(number, run)
            self._show_cells(number, run)
        self.table.blockSignals(False)
        self._fit_table(table.rows)
        if grew:
            self.table.scrollToBottom()
        self.summary.setText(_summary(table))
        self.summary.setToolTip(tooltip(self.summary.text()))
        self.plot_row.redraw()

    def _show_header(self, columns: list[RunColumn]) -> None:
        if columns == self._columns:
            return
        self._columns = columns
        self.table.setColumnCount(len(columns))
        for place, one in enumerate(columns):
            item = QTableWidgetItem(one.title)
            item.setToolTip(tooltip(one.about))
            self.table.setHorizontalHeaderItem(place, item)

    def _show_name(self, number: int, run: RunRow) -> None:
        item = self._item(number, 0)
        item.setText(run.entry.name)
        item.setToolTip(tooltip(f"{run.entry.name}\n{_NAME.about}"))
        item.setCheckState(Qt.CheckState.Checked if run.ticked else Qt.CheckState.Unchecked)
        item.setData(Qt.ItemDataRole.DecorationRole, QColor(self._appearance.theme.series_colour(number)))

    def _show_cells(self, number: int, run: RunRow) -> None:
        theme = self._appearance.theme
        for place, one in enumerate(self._columns[1:], 1):
            item = self._item(number, place)
            item.setText(run.cells.get(one, "–"))
            item.setToolTip(tooltip(f"{one.title}: {run.cells.get(one, 'not known, or not used')}\n{one.about}"))
            item.setForeground(QColor(theme.ink if run.ticked else theme.faint_ink))

    def _item(self, number: int, place: int) -> QTableWidgetItem:
        item: QTableWidgetItem | None = self.table.item(number, place)
        if item is None:
            item = QTableWidgetItem()
            if place:
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.table.setItem(number, place, item)
        return item

    def _fit_table(self, runs: list[RunRow]) -> None:
        width_of = self.fontMetrics().horizontalAdvance
        self.table.setColumnWidth(0, _NAME_WIDTH)
        for place, one in enumerate(self._columns[1:], 1):
            texts = [one.title, *(run.cells.get(one, "") for run in runs)]
            self.table.setColumnWidth(place, min(max(map(width_of, texts)) + 12, _NAME_WIDTH))
        rows = min(max(len(runs), _FEWEST_ROWS), _MOST_ROWS)
        bars = self.table.horizontalHeader().sizeHint().height() + self.table.horizontalScrollBar().sizeHint().height()
        self.table.setFixedHeight(rows * _ROW_HEIGHT + bars + 2 * self.table.frameWidth())

    def _take_change(self, item: QTableWidgetItem) -> None:
        entry = self._session.open_models.entries[item.row()]
        if item.text() != entry.name:
            self._state.rename(entry, item.text())
        else:
            self._session.overlay.set_ticked(entry, item.checkState() == Qt.CheckState.Checked)


def _summary(table: RunTable) -> str:
    if sum(run.ticked for run in table.rows) < 2:
        return "Tick two runs to compare them. Double-click to rename one."
    if not table.differing:
        return "The ticked runs have the same settings."
    titles = [one.title for one in table.differing]
    if len(titles) > _MOST_NAMED:
        return f"The ticked runs differ in {len(titles)} settings; scroll right to see them."
    return f"The ticked runs differ in: {', '.join(titles)}."


class RunsPanel(Panel):
    id = "runs"
    title = "Runs"
    place = Side.RIGHT
    widget: RunsWidget

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = RunsState(context.session)
        self.widget = RunsWidget(self.state, context)

    def plots(self) -> PaintPlots | None:
        return self.widget.plot_row.painted if self.in_sight else None
