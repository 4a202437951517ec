"""Learn from this sentence: one real training step, played slowly."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from ....engine.data.scales import class_names
from ....engine.learning.notation import figure
from ...state.learning import RATES, SMALL_SIZES, Learning
from ...widgets.appearance import Appearance
from ...widgets.controls import button, compact_box, offer, plain_label
from ...widgets.layouts import column, row
from ...widgets.menu_items import Action
from ..panel import MenuSection, Panel, PanelContext, Side
from .cell_view import CellView
from .explanation import Explanation
from .step_view import StepView
from .transport import Transport


class LearningWidget(QWidget):
    def __init__(self, learning: Learning, appearance: Appearance) -> None:
        super().__init__()
        self._learning = learning
        self.network = compact_box("Which network learns. A small one has room to show every number", 14)
        self.aim = compact_box("What the network is taught", 18)
        self.rate = compact_box("How far each weight moves, for each unit of its gradient", 12)
        self.cell = CellView(learning, appearance)
        self.explanation = Explanation(learning.player)
        self.steps = plain_label(faint=True)
        self.again = button("Learn again", "Take this step, and work out the next one", learning.repeat)
        self.keep = button("Keep", "Add the network, as this step leaves it, to the list of models", learning.keep)
        self.discard = button("Discard", "Go back to the network as it was", learning.discard)
        choices: list[QWidget | tuple[QWidget, int]] = []
        for title, box in (("Network", self.network), ("Aim", self.aim), ("Rate", self.rate)):
            box.activated.connect(self._choose)
            choices += [plain_label(title), (box, 1)]
        for control in (self.network, self.aim, self.rate, self.again, self.keep, self.discard):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        outcome = row((self.steps, 1), self.again, self.keep, self.discard)
        self.setLayout(column(row(*choices), (self.cell, 1), self.explanation, outcome, margin=6, spacing=4))
        learning.changed.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(740, 560)

    def _choose(self) -> None:
        self._learning.choose(self.network.currentData(), self.aim.currentData(), self.rate.currentData())

    def _show(self) -> None:
        learning = self._learning
        walkthrough = learning.player.walkthrough
        sizes = {size: f"a small one: {size} units" for size in SMALL_SIZES}
        offer(self.network, {None: "the chosen model", **sizes}, learning.units)
        names = class_names(learning.classes)
        usual = "its labels" if learning.has_labels else f"it has no label, so {names[-1]}"
        offer(
            self.aim, {None: usual, **{label: f"sentence is {name}" for label, name in enumerate(names)}}, learning.aim
        )
        automatic = f"automatic: {figure(walkthrough.step.rate)}" if walkthrough and not learning.rate else "automatic"
        offer(self.rate, {None: automatic, **{rate: figure(rate) for rate in RATES}}, learning.rate)
        self.steps.setText(f"Step {learning.steps_taken + 1}, on a copy of the network")
        self.again.setEnabled(walkthrough is not None)
        self.keep.setEnabled(walkthrough is not None)
        self.discard.setEnabled(learning.steps_taken > 0)


class LearningPanel(Panel):
    id = "learning"
    title = "Learning step"
    place = Side.RIGHT

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        learning = Learning(context.session)
        self.state = learning
        self.widget = LearningWidget(learning, context.appearance)
        self.view = StepView(learning, context.appearance)
        self.transport = Transport(learning.player, context.appearance)
        self.centre = QWidget()
        self.centre.setLayout(column((self.view, 1), self.transport, spacing=0))
        self.centre.setFocusProxy(self.view)

    def actions(self) -> Mapping[MenuSection, Sequence[Action]]:
        tip = "Watch one step of backpropagation on the sentence on screen"
        return {
            MenuSection.MODEL: [Action("learn-from-this-sentence", "&Learn from this sentence", tip, self.show, "F4")]
        }
