"""The controls under the tree: play, step, scrub, and go to a phase."""

from functools import partial

from PySide6.QtCore import QElapsedTimer, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QToolButton, QWidget

from ....engine.learning.walkthrough import Phase
from ...state.player import SPEEDS, Player
from ...widgets.appearance import Appearance
from ...widgets.controls import keep_running, plain_label, tab_button, ticker
from ...widgets.layouts import column, row

_FRAME_MS = 16
_PHASE_TIPS = {
    Phase.FORWARD: "Each node's vector and prediction, from the words up",
    Phase.LOSS: "Each prediction against its label",
    Phase.BACKWARD: "The errors travel back down, and become gradients",
    Phase.UPDATE: "The weights move against their gradients",
}


class Transport(QWidget):
    def __init__(self, player: Player, appearance: Appearance) -> None:
        super().__init__()
        self._player = player
        self._appearance = appearance
        self._clock = QElapsedTimer()
        self._frames = ticker(self, _FRAME_MS, self._advance)
        self._frames.setTimerType(Qt.TimerType.PreciseTimer)
        self.buttons: dict[str, QToolButton] = {}
        for icon, tip, act in (
            ("previous-node", "Back to the node before (Shift+Left)", partial(player.step_by_node, -1)),
            ("previous", "Back one operation (Left)", partial(player.step, -1)),
            ("train", "Play or pause (Space)", lambda: player.play(not player.playing)),
            ("next", "On one operation (Right)", partial(player.step, 1)),
            ("next-node", "On to the next node (Shift+Right)", partial(player.step_by_node, 1)),
        ):
            self.buttons[icon] = QToolButton(autoRaise=True)
            self.buttons[icon].setToolTip(tip)
            self.buttons[icon].setAccessibleName(tip)
            self.buttons[icon].clicked.connect(lambda _=False, act=act: act())
        self.buttons["train"].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.buttons["train"].setFixedWidth(40 + self.fontMetrics().horizontalAdvance("Pause"))
        self.phases = {
            phase: tab_button(f"{number}. {phase.value}", _PHASE_TIPS[phase], partial(player.go_to_phase, phase))
            for number, phase in enumerate(Phase, 1)
        }
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setToolTip("Drag to go anywhere in the step")
        self.position.valueChanged.connect(lambda number: player.step(number - player.number))
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(SPEEDS) - 1)
        self.speed.setToolTip("How fast it plays")
        self.speed.setValue(SPEEDS.index(player.speed))
        self.speed.setFixedWidth(80)
        self.speed.valueChanged.connect(self._set_speed)
        for control in (*self.buttons.values(), self.position, self.speed):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or a click would take the arrow keys from the tree
        moving = row(*self.buttons.values(), (self.position, 1), plain_label("Speed", faint=True), self.speed)
        moving.setSpacing(3)
        self.setLayout(column(row(*((one, 1) for one in self.phases.values())), moving, margin=4, spacing=3))
        player.moved.connect(self._show)
        appearance.changed.connect(self._show)
        self._show()

    def hideEvent(self, _event: QHideEvent) -> None:
        self._player.playing = False
        self._frames.stop()

    def _set_speed(self, place: int) -> None:
        self._player.speed = SPEEDS[place]

    def _advance(self) -> None:
        self._player.advance(self._clock.restart() / 1000)
        keep_running(self._frames, self._player.in_motion)

    def _show(self) -> None:
        player = self._player
        self.setEnabled(player.walkthrough is not None)
        for icon, button in self.buttons.items():
            button.setIcon(self._appearance.icon("pause" if icon == "train" and player.playing else icon))
        self.buttons["train"].setText("Pause" if player.playing else "Play")
        for phase, button in self.phases.items():
            button.setChecked(player.moment is not None and player.moment.phase is phase)
        self.position.blockSignals(True)
        self.position.setMaximum(player.last)
        self.position.setValue(player.number)
        self.position.blockSignals(False)
        if not self._frames.isActive():
            self._clock.start()
        keep_running(self._frames, player.in_motion and self.isVisible())
