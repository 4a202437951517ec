"""Every unit, with how well it tracks sentiment, negation, length and the current search."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from ....engine.numerals import signed
from ....engine.pictures.palette import is_dark, signed_colours
from ...state.focus import Focus
from ...state.units import SEARCH, Units
from ...widgets.appearance import Appearance
from ...widgets.controls import plain_label
from ...widgets.layouts import column
from .tables import FigureTable, heading

_TRACKED = {
    "sentiment": "the phrase’s gold label, from negative to positive",
    "negation": "whether the phrase is a negation, such as “not” or “isn’t”",
    "length": "the number of words in the phrase",
    SEARCH: "whether the Search panel finds the phrase",
}
_SCALE = "At ±1 the unit follows it exactly, and at 0 not at all. Click to go to the unit that tracks it best."
_PALER = 1.6  # the correlation that would get the full colour, so that figures stay legible on it


class Ranking(QWidget):
    def __init__(self, units: Units, focus: Focus, appearance: Appearance) -> None:
        super().__init__()
        self._units = units
        self._focus = focus
        self._appearance = appearance
        self._shown: tuple[object, ...] = (None, None, None)
        self._order: list[int] = []
        self.columns = [""]  # what each is of; the first has the units' numbers
        self.table = FigureTable(stretched=False)
        self.table.setAccessibleName("What each unit tracks")
        self.table.header().setSectionsClickable(True)
        hint = plain_label("Correlations. Click a heading to rank.", faint=True)
        self.setLayout(column(heading("What each unit tracks"), (self.table, 1), hint, spacing=3))
        self.table.header().sectionClicked.connect(lambda place: units.rank_by(self.columns[place]))
        self.table.currentItemChanged.connect(self._pick)
        self.table.itemClicked.connect(self._pick)
        units.changed.connect(self._show)
        appearance.changed.connect(self._show)

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._units.pick(self._order[self.table.indexOfTopLevelItem(item)])

    def _show(self) -> None:
        units = self._units
        self.table.blockSignals(True)
        shown = (units.tracks.value, units.ranked_by, self._appearance.theme)
        refilled = shown[0] is not self._shown[0] or shown[1:] != self._shown[1:]
        if refilled:
            self._shown = shown
            self._fill()
        if self._focus.unit.number in self._order:
            item = self.table.topLevelItem(self._order.index(self._focus.unit.number))
            if item and item is not self.table.currentItem():
                self.table.setCurrentItem(item)
        self.table.blockSignals(False)

    def _fill(self) -> None:
        tracks = self._units.tracks.value or {}
        theme = self._appearance.theme
        self.columns = ["", *tracks]
        self._order = self._units.order() if tracks else []
        self.table.clear()
        columns = [("unit", "The unit’s number. Click to list the units in order.")]
        for quality in tracks:
            columns.append((quality, f"The correlation between the unit’s value and {_TRACKED[quality]}. {_SCALE}"))
        self.table.set_columns(columns)
        for place, quality in enumerate(self.columns):
            font = self.table.font()
            font.setUnderline(bool(quality) and quality == self._units.ranked_by)
            self.table.headerItem().setFont(place, font)
        colours = [signed_colours(theme, found, _PALER).tolist() for found in tracks.values()]
        for number in self._order:
            item = self.table.add_row([str(number), *(signed(found[number]) for found in tracks.values())])
            for place, fills in enumerate(colours, 1):
                item.setBackground(place, QColor(fills[number]))
                item.setForeground(place, Qt.GlobalColor.white if is_dark(fills[number]) else Qt.GlobalColor.black)
        if tracks:  # or the panel would shift each time that they are worked out afresh
            self.table.fit_width()
