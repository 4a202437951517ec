"""The panel with the map of phrase vectors."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from ..state.map_state import MapState
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import plain_label, ticker
from ..widgets.layouts import column
from .panel import Panel, PanelContext, Side

if TYPE_CHECKING:
    from .plots.phrase_map import MapPlot

_HINT = "Small dots are the treebank's phrases, in their predicted colours; large ones are this tree. Click either."
_EVERY_MS = 60


class MapWidget(QWidget):
    def __init__(self, map_state: MapState, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._session = session
        self._map_state = map_state
        self._appearance = appearance
        self.plot: MapPlot | None = None
        self._hint = plain_label(faint=True, wrap=True)
        self._column = column(self._hint, margin=6)
        self.setLayout(self._column)
        self._timer = ticker(self, _EVERY_MS, self._show)
        self._timer.setSingleShot(True)
        for event in (self._map_state.changed, session.focus.changed):
            event.connect(self._show_soon)
        appearance.changed.connect(self._drop_plot)

    def sizeHint(self) -> QSize:
        return QSize(340, 600)

    def _show_soon(self) -> None:
        if self._map_state.wanted and not self._timer.isActive():
            self._timer.start()

    def _drop_plot(self) -> None:
        if self.plot:
            self._column.removeWidget(self.plot)
            self.plot.deleteLater()
        self.plot = None
        self._show_soon()

    def _show(self) -> None:
        sample = self._map_state.sample.value
        projection = self._map_state.projection.value
        focus = self._session.focus
        waiting = "Choose a sentiment model to map its phrases."
        if focus.main.sentiment_weights:
            waiting = "Placing the phrases…"
        self._hint.setText(_HINT if projection else self._map_state.projection.problem or waiting)
        if self.plot:
            self.plot.setVisible(focus.main.sentiment_weights is not None)
        if not (sample and projection):
            return
        from .plots.phrase_map import MapFigures, MapPlot

        if self.plot is None:
            self.plot = MapPlot(self._appearance.theme)
            self.plot.node_picked.connect(self._select)
            self.plot.phrase_picked.connect(self._open)
            self._column.insertWidget(0, self.plot, 1)
        self.plot.draw(MapFigures(sample, projection, focus.main.tree_inspection, focus.selected))

    def _select(self, node: int) -> None:
        if (tree := self._session.focus.tree) and node < len(tree):
            self._session.focus.select(node)

    def _open(self, node: int) -> None:
        original = self._session.sentences.corpus.book.original
        if self._map_state.sample.is_about(original):
            self._session.show_sentence(*original.locate(node))


class MapPanel(Panel):
    id = "map"
    title = "Map"
    place = Side.RIGHT

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        session = context.session
        self.state = MapState(session.jobs, session.focus, session.sentences)
        self.widget = MapWidget(self.state, session, context.appearance)
