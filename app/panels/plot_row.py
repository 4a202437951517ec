"""A row of plots that are made and redrawn one at a time, so that together they never hold up the tree."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QToolButton, QWidget

from ..widgets.controls import button, centred_hint, plain_label, ticker
from ..widgets.layouts import column, row
from .panel import PanelContext

if TYPE_CHECKING:
    from .plots.curves import CurvePlot

type PlotKinds = Callable[[], Sequence[type[CurvePlot]]]  # called late, since importing pyqtgraph is slow

_TURN_MS = 70
_NARROWEST = 190  # of a plot that can still be read; a row of narrower ones scrolls instead


def plot_kinds(family: str) -> Sequence[type[CurvePlot]]:
    """`family` is a module under plots/."""
    kinds: Sequence[type[CurvePlot]] = importlib.import_module(f".plots.{family}", __package__).PLOTS
    return kinds


class PlotRow(QScrollArea):
    redraw_asked = Signal()

    def __init__(
        self,
        context: PanelContext,
        kinds: PlotKinds,
        figures: Callable[[], object],
        hint: str = "",
        *,
        keyed: bool = True,
        enlarges: bool = True,
    ) -> None:
        """`figures` gives None while there is nothing to plot. Without `keyed`, something else names the colours."""
        super().__init__(widgetResizable=True)
        self._context = context
        self._kinds = kinds
        self.figures = figures
        self._keyed = keyed
        self._enlarges = enlarges
        self.plots: list[CurvePlot] = []
        self._turn = 0
        self._turns_since_change = 0
        self._hint = centred_hint(hint)
        self._row = row(self._hint)
        content = QWidget()
        content.setLayout(self._row)
        self.setWidget(content)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(120)
        self._timer = ticker(self, _TURN_MS, self._draw_next)
        context.appearance.changed.connect(self.reset)

    def showEvent(self, _event: QShowEvent) -> None:
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.redraw()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonDblClick:
            for plot in self.plots:
                if watched is plot.viewport():
                    self.enlarge(type(plot))
                    return True
        return super().eventFilter(watched, event)

    def redraw(self) -> None:
        self._turns_since_change = 0
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()
        self.redraw_asked.emit()

    def reset(self) -> None:
        for plot in self.plots:
            self._row.removeWidget(plot)
            plot.deleteLater()
        self.plots = []
        self._turn = 0
        self._hint.show()
        self.redraw()

    def painted(self, path: Path, only: type[CurvePlot] | None = None) -> Callable[[], None]:
        from .plots.export import painted_plots

        kinds = [only] if only else self._kinds()
        return painted_plots(path, kinds, self.figures(), self._context.appearance.theme)

    def export(self, kind: type[CurvePlot]) -> None:
        if self.figures() is not None:
            self._context.files.export_plots(partial(self.painted, only=kind))

    def enlarge(self, kind: type[CurvePlot]) -> None:
        EnlargedPlot(self._context, kind, self).show()

    def _draw_next(self) -> None:
        figures = self.figures() if self.isVisible() else None
        if figures is None or self._turns_since_change >= len(kinds := self._kinds()):
            self._timer.stop()
            return
        if self._turn == len(self.plots):
            self._add(kinds[self._turn])
        self.plots[self._turn].draw(figures)
        if self._keyed:
            self.plots[self._turn].make_room_for_key()
        self._turn = (self._turn + 1) % len(kinds)
        self._turns_since_change += 1

    def _add(self, kind: type[CurvePlot]) -> None:
        plot = kind(self._context.appearance.theme)
        plot.setMinimumWidth(_NARROWEST)
        plot.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        if self._enlarges:
            self._offer_to_enlarge(plot)
        export = QAction("Export this plot…", plot)
        export.triggered.connect(lambda: self.export(kind))
        plot.addAction(export)
        self._hint.hide()
        self.plots.append(plot)
        self._row.addWidget(plot, 1)
        self._turns_since_change = 0  # it narrows the others, whose keys must wrap again

    def _offer_to_enlarge(self, plot: CurvePlot) -> None:
        kind = type(plot)
        enlarge = QAction(self._context.appearance.icon("fit"), "Enlarge", plot)
        enlarge.setToolTip("Enlarge this plot, to read or export it")
        enlarge.triggered.connect(lambda: self.enlarge(kind))
        plot.addAction(enlarge)
        plot.viewport().installEventFilter(self)
        corner = QToolButton(plot, autoRaise=True)
        corner.setDefaultAction(enlarge)
        corner.setFixedSize(20, 20)


class EnlargedPlot(QDialog):
    """One plot in a window of its own. It follows the run, as the row that it came from does."""

    def __init__(self, context: PanelContext, kind: type[CurvePlot], source: PlotRow) -> None:
        super().__init__(source)
        self.setWindowTitle(kind.title_text)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._context = context
        self._source = source
        self.plot_row = PlotRow(context, lambda: [kind], source.figures, "Press Train to start a run.", enlarges=False)
        self.export = button("Export…", "Save this plot as SVG, PDF or PNG", lambda: self.plot_row.export(kind))
        about = plain_label(kind.about, faint=True, wrap=True)
        self.setLayout(column((self.plot_row, 1), row((about, 1), self.export), margin=8))
        self.resize(820, 540)
        source.redraw_asked.connect(self._follow)

    def done(self, result: int) -> None:
        self._context.appearance.changed.disconnect(self.plot_row.reset)
        super().done(result)

    def _follow(self) -> None:
        if self._source.figures() is None:
            self.plot_row.reset()
        else:
            self.plot_row.redraw()
