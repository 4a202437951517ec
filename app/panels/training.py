"""The panel that follows a run: speed, learning rate, timeline, batch and plots."""

import math
from bisect import bisect_left

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QPushButton, QSlider, QWidget

from ...engine import InputError
from ...engine.training.timeline import Frame
from ..state.batch import BatchState
from ..state.training import PACES, RunFigures
from ..widgets.controls import parse_number, plain_label
from ..widgets.layouts import column, row
from .batch_list import BatchList
from .panel import PaintPlots, Panel, PanelContext, Side
from .plot_row import PlotRow, plot_kinds

_HINT = "Press Train to watch a new model learn, or Step to go one batch at a time. Its curves appear here."


class TrainingWidget(QWidget):
    def __init__(self, batch_state: BatchState, context: PanelContext) -> None:
        super().__init__()
        session = context.session
        self._session = session
        self._training = session.training
        self.plot_row = PlotRow(context, lambda: plot_kinds("run"), self._figures, _HINT)
        self.batch_list = BatchList(batch_state, context)
        self._frames: tuple[Frame, ...] = ()
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setMaximum(len(PACES) - 1)
        self.pace.setPageStep(1)
        self.pace.setToolTip("Slow the run down to watch it")
        self.pace.setFixedWidth(110)
        self._pace_text = plain_label(faint=True)
        self._position_text = plain_label(faint=True)
        self._position_text.setToolTip("How many batches the model on screen has learned from")
        self._pace_text.setFixedWidth(self.fontMetrics().horizontalAdvance("500 batches/s "))
        self._position_text.setFixedWidth(self.fontMetrics().horizontalAdvance("step 000,000 "))
        self.rate = QLineEdit()
        self.rate.setToolTip("The size of a step. Type a new one and press Enter; it applies from the next batch")
        self.rate.setFixedWidth(64)
        self.timeline = QSlider(Qt.Orientation.Horizontal)
        self.timeline.setToolTip("Show the model as it was earlier in the run; training goes on meanwhile")
        self.present = QPushButton("Latest")
        self.present.setToolTip("Return to the latest weights")
        controls = row(
            *(plain_label("Speed"), self.pace, self._pace_text, plain_label("Learning rate"), self.rate),
            *(plain_label("  Timeline"), (self.timeline, 1), self._position_text, self.present),
        )
        self.setLayout(column(controls, row(self.batch_list, (self.plot_row, 1)), margin=4, spacing=4))

        self.pace.valueChanged.connect(self._choose_pace)
        self.rate.editingFinished.connect(self._choose_rate)
        self.timeline.valueChanged.connect(self._rewind)
        self.present.clicked.connect(lambda: self._training.rewind(None))
        self._training.changed.connect(self._show_controls)
        self._training.advanced.connect(self._show_timeline)
        session.focus.changed.connect(self.plot_row.redraw)
        self._show_controls()

    def sizeHint(self) -> QSize:
        return QSize(900, 250)

    def _figures(self) -> RunFigures | None:
        return self._training.figures(self._session.focus.main.gradient_by_distance())

    def _show_controls(self) -> None:
        training = self._training
        self.pace.setValue(PACES.index(training.pace))
        self._pace_text.setText("full speed" if math.isinf(training.pace) else f"{training.pace:g} batches/s")
        self.rate.setEnabled(training.active)
        self.present.setEnabled(training.rewound is not None)
        self._show_timeline()

    def _show_timeline(self) -> None:
        training = self._training
        snapshot = self._training.snapshot
        self.timeline.setEnabled(snapshot is not None)
        if snapshot is None:
            self._frames = ()  # they were another run's
            self._position_text.clear()
            self.plot_row.reset()
            return
        if not self.rate.isModified():
            self.rate.setText(f"{snapshot.learning_rate:g}")
        step = training.shown_step
        self._position_text.setText(f"step {step:,}")
        if not self.timeline.isSliderDown():
            # The slider counts frames, with one place after the last for the present.
            steps = [frame.step for frame in snapshot.frames]
            place = bisect_left(steps, step) if training.rewound else len(steps)
            self._frames = snapshot.frames
            self.timeline.blockSignals(True)
            self.timeline.setMaximum(len(steps))
            self.timeline.setValue(place)
            self.timeline.blockSignals(False)
        self.plot_row.redraw()

    def _choose_pace(self, place: int) -> None:
        if PACES[place] != self._training.pace:
            self._training.set_pace(PACES[place])

    def _choose_rate(self) -> None:
        typed = self.rate.isModified()
        run = self._training.run
        self.rate.setModified(False)
        if typed and run:
            try:
                run.set_learning_rate(parse_number(self.rate.text()))
            except InputError as error:
                self._session.failed.emit(error)
                self._show_timeline()

    def _rewind(self, place: int) -> None:
        self._training.rewind(self._frames[place] if place < len(self._frames) else None)


class TrainingPanel(Panel):
    id = "training"
    title = "Training"
    place = Side.BOTTOM
    widget: TrainingWidget

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self._training = context.session.training
        self.state = BatchState(context.session)
        self.widget = TrainingWidget(self.state, context)
        self._training.started.connect(self._show_run)

    def plots(self) -> PaintPlots | None:
        return self.widget.plot_row.painted if self._training.snapshot else None

    def _show_run(self) -> None:
        if not self._training.is_example:
            self.show()
