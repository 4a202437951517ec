"""The picked unit: the phrases that drive it highest and lowest, and what it adds to each class."""

from functools import partial

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QCheckBox, QTreeWidgetItem, QWidget

from ....engine.data.scales import class_names
from ....engine.inspection.states import VECTOR
from ....engine.numerals import signed
from ....engine.pictures.palette import class_colour
from ...state.focus import Focus
from ...state.units import LONGEST_PHRASE, Phrase, Profile, Units
from ...widgets.appearance import Appearance
from ...widgets.controls import button, outlined, plain_label, tooltip
from ...widgets.layouts import column, row
from .tables import FigureTable, heading

_VALUE = ("value", "The unit’s value at that phrase")
_WEIGHT = (
    "What the unit adds to the class’s score when it rises by 1: its weight in the classifier. "
    "Softmax turns the scores into probabilities."
)
_CLASS_WIDTH = 160


class ProfileView(QWidget):
    def __init__(self, units: Units, focus: Focus, appearance: Appearance) -> None:
        super().__init__()
        self._units = units
        self._focus = focus
        self._appearance = appearance
        self._profile: Profile | None = None
        self.title = heading()
        self.colouring = outlined(QCheckBox("Colour the tree by it"))
        self.colouring.setToolTip("Show this unit’s value at every node, in place of the predictions")
        self.back = button("Node vector", "Go back to the units of the node vector", units.back_to_vector)
        self.hint = plain_label(faint=True)
        self.hint.setSizePolicy(self.title.sizePolicy())
        self.highest = self._phrase_table("highest")
        self.lowest = self._phrase_table("lowest")
        self.classes = FigureTable()
        self.classes.set_columns([("adds to", _WEIGHT), ("score", _WEIGHT)])
        self.classes.setSelectionMode(FigureTable.SelectionMode.NoSelection)
        self.classes.setFixedWidth(_CLASS_WIDTH)
        tables = row((self.highest, 1), (self.lowest, 1), self.classes)
        self.setLayout(column(row((self.title, 1), self.back, self.colouring), tables, self.hint, spacing=3))
        self.colouring.clicked.connect(lambda on: focus.colour_by("unit" if on else "prediction"))
        units.changed.connect(self.show_progress)
        appearance.changed.connect(self._fill)

    def show_progress(self) -> None:
        unit = self._focus.unit
        self.title.setText(unit.title[0].upper() + unit.title[1:])
        self.colouring.setChecked(self._focus.colouring == "unit")
        self.back.setVisible(unit.term != VECTOR)
        self.classes.setVisible(unit.term == VECTOR)
        self.hint.setText(self._hint())
        self.hint.setToolTip(self._units.problem and tooltip(self._units.problem))
        if self._units.profile.value is not self._profile:
            self._profile = self._units.profile.value
            self._fill()

    def _hint(self) -> str:
        units = self._units
        if units.problem:
            return "This model has no phrases for that unit. Click another in the inspector."
        if units.index.value is None:
            return f"Still reading the treebank, {units.index.share:.0%}. Stronger phrases may follow."
        if units.is_training:
            return "These are from the run’s best epoch so far. Click a phrase to open it."
        return "Click a phrase to open it, or any patch in the inspector to follow another unit."

    def _phrase_table(self, end: str) -> FigureTable:
        table = FigureTable()
        table.setAccessibleName(f"Phrases that drive the unit {end}")
        tip = f"The treebank’s phrases of up to {LONGEST_PHRASE} words on which this unit is {end}"
        table.set_columns([(f"{end} on", tip), _VALUE])
        table.itemClicked.connect(partial(self._open, table))
        table.itemActivated.connect(partial(self._open, table))
        return table

    def _phrases_of(self, table: FigureTable) -> list[Phrase]:
        if self._profile is None:
            return []
        return self._profile.highest if table is self.highest else self._profile.lowest

    def _open(self, table: FigureTable, item: QTreeWidgetItem, _column: int) -> None:
        self._units.open_phrase(self._phrases_of(table)[table.indexOfTopLevelItem(item)])

    def _fill(self) -> None:
        for table in (self.highest, self.lowest):
            table.clear()
            for phrase in self._phrases_of(table):
                table.add_row([phrase.text, signed(phrase.value)], tip=phrase.text)
        self.classes.clear()
        if self._profile is None or (weights := self._profile.class_weights) is None:
            return
        for label, name in enumerate(class_names(len(weights))):
            swatch = QPixmap(10, 10)
            swatch.fill(QColor(class_colour(self._appearance.theme, label, len(weights))))
            self.classes.add_row([name, signed(weights[label])], tip=_WEIGHT).setIcon(0, QIcon(swatch))
