"""Tick boxes that switch off the picked unit or a term of the cell, and the accuracy that is left."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ....engine.inspection.states import VECTOR
from ....engine.networks.ablation import vector_width
from ....engine.networks.network import Network
from ...state.focus import Focus
from ...state.switches import Part
from ...state.units import Cost, Units
from ...widgets.controls import outlined, plain_label, tooltip
from ...widgets.layouts import column
from .tables import ROW_HEIGHT, heading

_ACCURACY = (
    "The share of predicted classes that match the gold label: in the whole model, and then with these parts off."
)


class Switchboard(QWidget):
    def __init__(self, units: Units, focus: Focus) -> None:
        super().__init__()
        self._units = units
        self._focus = focus
        self._network: Network | None = None
        self._terms: list[str] = []
        self._listed: tuple[list[Part], frozenset[Part]] = ([], frozenset())
        self.parts: list[Part] = []
        self.list = outlined(QListWidget())
        self.list.setAccessibleName("Parts to switch off")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(50)
        self.outcome = plain_label(wrap=True)
        self.outcome.setToolTip(tooltip(_ACCURACY))
        self.outcome.setFixedHeight(3 * self.outcome.fontMetrics().lineSpacing())
        self.setLayout(column(heading("Switch off"), (self.list, 1), self.outcome, spacing=3))
        # Queued, since switching lists the parts afresh, which would delete the item while Qt still uses it.
        self.list.itemChanged.connect(self._switch, Qt.ConnectionType.QueuedConnection)
        units.changed.connect(self._show)

    def _off(self) -> frozenset[Part]:
        switches = self._units.switches
        return switches.off if switches.whole is self._units.entry else frozenset()

    def _switch(self) -> None:
        states = [self.list.item(place).checkState() for place in range(len(self.parts))]
        ticked = {part for part, state in zip(self.parts, states, strict=True) if state == Qt.CheckState.Checked}
        if entry := self._units.entry:
            self._units.switches.switch_off(entry, ticked)

    def _show(self) -> None:
        if not self._units.wanted:
            return
        network = self._units.switches.network_of(self._units.entry)
        if network is not self._network:
            self._network = network
            self._terms = network.term_names if network else []
        off = self._off()
        numbers = {part for part in off if isinstance(part, int)}
        unit = self._focus.unit
        if network and unit.term == VECTOR and unit.number < vector_width(network.settings):
            numbers.add(unit.number)
        self._list([*sorted(numbers), *self._terms], off)
        self.outcome.setText(self._outcome())

    def _list(self, parts: list[Part], off: frozenset[Part]) -> None:
        if (parts, off) == self._listed:
            return
        self._listed = (parts, off)
        self.list.blockSignals(True)
        if parts != self.parts:
            self.parts = parts
            self.list.clear()
            for part in parts:
                name = f"unit {part}" if isinstance(part, int) else part
                item = QListWidgetItem(name, self.list)
                item.setSizeHint(QSize(0, ROW_HEIGHT))
                item.setToolTip(tooltip(f"Make “{name}” zero at every node"))
        for place, part in enumerate(parts):
            self.list.item(place).setCheckState(Qt.CheckState.Checked if part in off else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)

    def _outcome(self) -> str:
        cost = self._units.cost
        if self._units.is_training:
            return "Stop or rewind the run to switch parts off."
        if not self._off():
            return "Tick one to see the model without it, beside the whole one."
        return _told(cost.value) if cost.value else cost.problem or "Scoring…"


def _told(cost: Cost) -> str:
    title = "Dev accuracy, on → off" if cost.split else "Accuracy on this file"
    sentences = f"sentences  {cost.whole.root} → {cost.reduced.root}"
    phrases = f"all phrases  {cost.whole.all} → {cost.reduced.all}"
    return f"{title}\n{sentences}\n{phrases}"
