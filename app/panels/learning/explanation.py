"""Under the diagram: what is happening, as an equation, in words and in numbers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QSpinBox, QWidget

from ....engine.learning.updating import Choice
from ....engine.learning.walkthrough import Act, Phase
from ....engine.networks.parameter_names import describe_parameter
from ....kernels.ops import Kind
from ...drawing.learning.numbers import maths_font
from ...drawing.marks import sized_font
from ...state.player import Player
from ...widgets.controls import button, compact_box, offer, plain_label
from ...widgets.layouts import column, row


class Explanation(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.heading = plain_label()
        self.heading.setFont(sized_font(13, bold=True))
        self.equation = QLabel(textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignCenter)
        self.equation.setFont(maths_font(21))
        self.sentence = plain_label(wrap=True)
        self.numbers = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.checked = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        # Fixed, or the diagram above would jump at every moment.
        line = self.fontMetrics().lineSpacing()
        for label, height in (
            (self.heading, 1.6 * line),
            (self.equation, 40),
            (self.sentence, 2.2 * line),
            (self.numbers, 2.4 * line),
            (self.checked, 2.4 * line),
        ):
            label.setFixedHeight(round(height))
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.unit = QSpinBox(prefix="unit ")
        self.unit.setToolTip("The unit whose numbers are worked out below")
        self.unit.valueChanged.connect(player.follow_unit)
        self.parameter = compact_box("The weights to watch", 22)
        self.parameter.activated.connect(self._choose_parameter)
        self.check = button(
            "Check", "Nudge this number a little, and see whether the loss moves as δ says", player.check
        )
        self.check.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        top = row((self.heading, 1), self.parameter, self.unit)
        bottom = row(self.check, (self.checked, 1))
        self.setLayout(column(top, self.equation, self.sentence, self.numbers, bottom, spacing=2))
        player.moved.connect(self._show)
        self._show()

    def _choose_parameter(self, place: int) -> None:
        if self._player.walkthrough:
            self._player.follow_weight(Choice(self._player.walkthrough.parameters[place]))

    def _show(self) -> None:
        player = self._player
        labels = (self.heading, self.equation, self.sentence, self.numbers)
        for label, text in zip(labels, player.narration or ("",) * len(labels), strict=True):
            label.setText(text)
        self.checked.setText(player.checked)
        self.check.setEnabled(player.can_check)
        walkthrough = player.walkthrough
        moment = player.moment
        choice = player.choice
        if not (walkthrough and moment and choice):
            self.parameter.hide()
            self.unit.hide()
            return
        shows_weights = moment.act in (Act.SHARE, Act.MOVE_WEIGHTS)
        if shows_weights:
            program = walkthrough.step.before.model.program
            names = [f"{one.name}: {describe_parameter(program, one.name)}" for one in walkthrough.parameters]
            offer(self.parameter, dict(enumerate(names)), walkthrough.parameters.index(choice.parameter))
        self.parameter.setVisible(shows_weights)
        picks_slice = shows_weights and choice.parameter.kind is Kind.TENSOR
        self.unit.setVisible(picks_slice or moment.phase in (Phase.FORWARD, Phase.BACKWARD))
        self.unit.blockSignals(True)
        self.unit.setPrefix("slice " if picks_slice else "unit ")
        self.unit.setMaximum(max(player.unit, walkthrough.step.start.settings.dim - 1))
        self.unit.setValue(player.unit)
        self.unit.blockSignals(False)
