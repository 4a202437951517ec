"""The toolbar and the status bar."""

import math
import time

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStatusBar, QToolBar, QWidget

from ...engine.readiness import default_threads
from ...engine.training.run import State
from ..drawing.colouring import COLOURINGS
from ..state.session import Session
from .menus import Menus
from .widgets import compact_box, offer, plain_label, tooltip

_STATUS_SECONDS = 0.25  # figures that change faster cannot be read
_ROOMY = 215  # characters, for the toolbar to have words beside its icons


class ToolBar(QToolBar):
    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(16, 16))
        self.setObjectName("Toolbar")
        self._session = session
        self.toggleViewAction().setVisible(False)
        self.model, self.compared = (
            compact_box("The model to show", 21),
            compact_box("A second model to show beside it", 13),
        )
        self.colouring = compact_box("What the nodes' colours show", 15)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for title, widget in {"Model": self.model, "beside": self.compared, "Colour": self.colouring}.items():
            self.addWidget(plain_label(f"  {title} "))
            self.addWidget(widget)
        self.addActions([menus.by_title[title] for title in ("Chain", "Fit", "Label")])
        self.addWidget(gap)
        self.addActions([menus.by_title[title] for title in ("Train", "Pause", "Step", "Stop", "Settings…")])
        self.model.activated.connect(lambda place: session.open_models.choose(session.open_models.entries[place]))
        self.compared.activated.connect(self._compare)
        self.colouring.activated.connect(lambda: session.focus.colour_by(self.colouring.currentData()))
        session.open_models.changed.connect(self._show_models)
        session.focus.changed.connect(self._show_colouring)
        self._show_colouring()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Whatever does not fit would go behind a chevron, and that would be Train."""
        roomy = self.width() > _ROOMY * self.fontMetrics().averageCharWidth()
        self.setToolButtonStyle(
            Qt.ToolButtonStyle.ToolButtonTextBesideIcon if roomy else Qt.ToolButtonStyle.ToolButtonIconOnly
        )
        super().resizeEvent(event)

    def _show_models(self) -> None:
        open_models = self._session.open_models
        if open_models.current:
            offer(
                self.model,
                {i: entry.title for i, entry in enumerate(open_models.entries)},
                open_models.entries.index(open_models.current),
            )
            self.model.setToolTip(tooltip(open_models.current.model.description))
            others = {i: entry.name for i, entry in enumerate(open_models.entries) if entry is not open_models.current}
            offer(
                self.compared,
                {-1: "nothing", **others},
                open_models.entries.index(open_models.compared) if open_models.compared else -1,
            )

    def _compare(self) -> None:
        open_models, place = self._session.open_models, self.compared.currentData()
        open_models.compare_with(open_models.entries[place] if place >= 0 else None)

    def _show_colouring(self) -> None:
        if self.colouring.currentData() != self._session.focus.colouring:
            offer(self.colouring, COLOURINGS, self._session.focus.colouring)


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._shown_at = 0.0
        self.run, self.device = plain_label(), plain_label(faint=True)
        for label in (self.run, self.device):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            label.setIndent(4)
            self.addPermanentWidget(label, 1)
        self.device.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        session.changed.connect(self._show_device)
        session.training.changed.connect(self._show_run)
        session.training.advanced.connect(lambda *_: self._show_run_soon())

    def _show_device(self) -> None:
        if device := self._session.device:
            threads = self._session.training.choices.get("threads") or default_threads()
            name = f"CPU, {threads} thread{'s' * (threads > 1)}" if device.backend == "cpu" else "GPU"
            self.device.setText(" · ".join(filter(None, (name, device.note))))
            self.device.setToolTip(tooltip(self.device.text()))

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
        plan, state = training.run.plan, snapshot.state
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
