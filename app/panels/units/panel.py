"""The panel about what single units have learned."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QStackedLayout, QWidget

from ...state.units import Units
from ...widgets.controls import centred_hint, keep_running, ticker
from ...widgets.layouts import row
from ..panel import Panel, PanelContext, Side
from .profile import ProfileView
from .ranking import Ranking
from .switchboard import Switchboard

_PROGRESS_MS = 200


class UnitsWidget(QWidget):
    def __init__(self, units: Units, context: PanelContext) -> None:
        super().__init__()
        self._units = units
        self._session = context.session
        focus = context.session.focus
        self.ranking = Ranking(units, focus, context.appearance)
        self.profile = ProfileView(units, focus, context.appearance)
        self.switchboard = Switchboard(units, focus)
        self.switchboard.setFixedWidth(self.fontMetrics().horizontalAdvance("all phrases  100.0% → 100.0%"))
        self._parts = QWidget()
        layout = row(self.ranking, (self.profile, 1), self.switchboard, margin=6)
        layout.setSpacing(16)
        self._parts.setLayout(layout)
        self.hint = centred_hint("")
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.hint)
        self._pages.addWidget(self._parts)
        self._timer = ticker(self, _PROGRESS_MS, self.profile.show_progress)
        units.changed.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(1000, 230)

    def _show(self) -> None:
        hindrance = self._hindrance()
        self.hint.setText(hindrance)
        self._pages.setCurrentWidget(self.hint if hindrance else self._parts)
        index = self._units.index
        keep_running(self._timer, self._units.wanted and not (hindrance or index.value or index.problem))

    def _hindrance(self) -> str:
        if not self._session.ready:
            return "What each unit has learned is shown here once the model is ready."
        if self._units.model is None:
            return "Choose a sentiment network to see the phrases that drive its units."
        if not len(self._session.focus.corpus.treebank):
            return "Open a treebank or some text to find the phrases that drive each unit."
        return ""


class UnitsPanel(Panel):
    id = "units"
    title = "Units"
    place = Side.BOTTOM

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        units = Units(context.session)
        self.state = units
        self.widget = UnitsWidget(units, context)
        context.session.focus.unit_picked.connect(self._show_phrases)
        # A second model brings other panels to the front, over the accuracy that the user is waiting for.
        units.switches.switched.connect(self.show)

    def _show_phrases(self) -> None:
        if not self.in_sight and self.context.session.focus.active.sentiment_weights:
            self.show()
