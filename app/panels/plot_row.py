"""A row of plots that are made and redrawn one at a time, so that together they never hold up the tree."""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..widgets.appearance import Appearance
from ..widgets.controls import centred_hint, ticker
from ..widgets.layouts import row

if TYPE_CHECKING:
    from .plots.plot import Plot

_TURN_MS = 70


def plot_kinds(family: str) -> Sequence[type[Plot]]:
    """`family` is a module under plots/."""
    kinds: Sequence[type[Plot]] = importlib.import_module(f".plots.{family}", __package__).PLOTS
    return kinds


class PlotRow(QWidget):
    def __init__(self, family: str, figures: Callable[[], object], hint: str, appearance: Appearance) -> None:
        super().__init__()
        self._family = family
        self.figures = figures
        self._appearance = appearance
        self.plots: list[Plot] = []
        self._turn = 0
        self._turns_since_change = 0
        self._hint = centred_hint(hint)
        self._row = row(self._hint)
        self.setLayout(self._row)
        self._timer = ticker(self, _TURN_MS, self._draw_next)
        appearance.changed.connect(self.reset)

    def showEvent(self, _event: QShowEvent) -> None:
        self.redraw()

    def redraw(self) -> None:
        self._turns_since_change = 0
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def reset(self) -> None:
        for plot in self.plots:
            self._row.removeWidget(plot)
            plot.deleteLater()
        self.plots = []
        self._turn = 0
        self._hint.show()
        self.redraw()

    def painted(self, path: Path, key: Sequence[tuple[str, int]] = ()) -> Callable[[], None]:
        from .plots.plot import painted_plots

        return painted_plots(path, plot_kinds(self._family), self.figures(), self._appearance.theme, key)

    def _draw_next(self) -> None:
        figures = self.figures() if self.isVisible() else None
        if figures is None or self._turns_since_change >= len(kinds := plot_kinds(self._family)):
            self._timer.stop()
            return
        if self._turn == len(self.plots):
            self._hint.hide()
            self.plots.append(kinds[self._turn](self._appearance.theme))
            self._row.addWidget(self.plots[-1], 1)
        self.plots[self._turn].draw(figures)
        self._turn = (self._turn + 1) % len(kinds)
        self._turns_since_change = self._turns_since_change + 1
