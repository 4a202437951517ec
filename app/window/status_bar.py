"""The status bar: how the run is going, and on which device."""

import math
import time

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from ...engine.readiness import Device, default_threads
from ...engine.training.run import State
from ..state.session import Session
from ..widgets.controls import plain_label, tooltip

_STATUS_SECONDS = 0.25  # figures that change faster cannot be read


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._shown_at = 0.0
        self.run = plain_label()
        self.device = plain_label(faint=True)
        for label in (self.run, self.device):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            label.setIndent(4)
            self.addPermanentWidget(label, 1)
        self.device.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        session.changed.connect(self._show_device)
        session.training.changed.connect(self._show_run)
        session.training.advanced.connect(self._show_run_soon)

    def _show_device(self) -> None:
        if device := self._session.device:
            name = self._name_of(device)
            self.device.setText(" · ".join(filter(None, (name, device.note))))
            self.device.setToolTip(tooltip(self.device.text()))

    def _name_of(self, device: Device) -> str:
        training = self._session.training
        if device.backend != "cpu":
            return "GPU for large jobs" if training.device == "auto" else "GPU"
        threads = training.choices.get("threads") or default_threads()
        return "CPU, 1 thread" if threads == 1 else f"CPU, {threads} threads"

    def _show_run_soon(self) -> None:
        if self._session.training.paused or time.monotonic() > self._shown_at + _STATUS_SECONDS:
            self._show_run()

    def _show_run(self) -> None:
        training = self._session.training
        self._shown_at = time.monotonic()
        self._show_device()
        if not (training.run and (snapshot := training.snapshot)):
            self.run.setText("Starting…" if training.busy else "")
            return
        plan = training.run.plan
        state = snapshot.state
        if not training.active and state is not State.FINISHED:
            state = State.STOPPED
        epoch = max(1, math.ceil(snapshot.step / plan.steps_per_epoch))
        parts = [
            "Diverged" if training.diverged else state.value.capitalize(),
            f"epoch {epoch}/{plan.settings.epochs}",
            f"step {snapshot.step:,}/{plan.steps:,}",
        ]
        if state is State.RUNNING and snapshot.trees_per_second:
            trees_left = (plan.steps - snapshot.step) / plan.steps_per_epoch * plan.examples_per_epoch
            seconds = math.ceil(trees_left / snapshot.trees_per_second)
            parts += [f"{snapshot.trees_per_second:,.0f} {plan.unit}/s", f"{seconds // 60}:{seconds % 60:02} left"]
        self.run.setText(" · ".join(parts))
