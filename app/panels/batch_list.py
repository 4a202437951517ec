"""The list of the examples that one step learned from."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ...engine.data.scales import class_names
from ...engine.data.trees import UNLABELLED
from ...engine.pictures.palette import class_colour
from ..state.batch import Batch, BatchExample, BatchState
from ..widgets.controls import centred_hint, plain_label, tooltip
from ..widgets.layouts import column
from .panel import PanelContext

_MOST_CHARACTERS = 300
_UNTRAINED = "The model has not learned from anything yet.\n\nPress Step to learn from the first batch."


class BatchList(QWidget):
    def __init__(self, state: BatchState, context: PanelContext) -> None:
        super().__init__()
        self._state = state
        self._training = context.session.training
        self._appearance = context.appearance
        self.heading = plain_label(wrap=True)
        self.heading.setToolTip("A step learns from one batch. A square is a sentence's gold label.")
        self.hint = centred_hint(_UNTRAINED)
        self.examples = QListWidget()
        self.examples.setUniformItemSizes(True)
        self.examples.setIconSize(QSize(10, 10))
        self.examples.setAccessibleName("This step's batch")
        self.examples.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.heading, (self.hint, 1), (self.examples, 1), spacing=2))
        self.setFixedWidth(290)
        self.examples.currentRowChanged.connect(self._open)
        state.changed.connect(self._show)
        context.appearance.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        batch = self._state.batch
        run = self._training.run
        self.setVisible(batch is not None)
        self.examples.blockSignals(True)
        self.examples.clear()
        if batch and run:
            self.heading.setText(_heading(batch, run.plan.unit))
            self.hint.setVisible(batch.step == 0)
            self.examples.setVisible(batch.step > 0)
            for example in batch.examples:
                self.examples.addItem(self._item(example, run.plan.start.classes))
        self.examples.blockSignals(False)

    def _item(self, example: BatchExample, classes: int) -> QListWidgetItem:
        text = example.text[:_MOST_CHARACTERS]
        item = QListWidgetItem(text)
        if example.label != UNLABELLED:
            colour = QColor(class_colour(self._appearance.theme, example.label, classes))
            item.setData(Qt.ItemDataRole.DecorationRole, colour)
            text += f"\nGold label: {class_names(classes)[example.label]}"
        item.setToolTip(tooltip(f"{text}\nClick to open it."))
        return item

    def _open(self, place: int) -> None:
        if (batch := self._state.batch) and 0 <= place < len(batch.examples):
            self._state.open(batch.examples[place])


def _heading(batch: Batch, unit: str) -> str:
    if not batch.step:
        return "Step 0: before any training"
    if batch.size == 1:
        return f"Step {batch.step:,} learned from this:"
    if len(batch.examples) < batch.size:
        return f"Step {batch.step:,} learned from {batch.size:,} {unit}, such as:"
    return f"Step {batch.step:,} learned from these {batch.size:,} {unit}:"
