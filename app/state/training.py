"""The window's side of a training run: starting it, following its snapshots, and rewinding."""

import math
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...engine import DivergedError, InputError, Model, TrainingRun, Treebank, make_plan
from ...engine.storage import home_folder
from ...engine.training.checkpoints import SUFFIX, Summary, resumed_plan, summarise
from ...engine.training.plan import Plan
from ...engine.training.run import Snapshot, State
from ...engine.training.timeline import Frame, Timeline
from .events import Event
from .jobs import Jobs
from .notices import Notice, Notices
from .shelf import Entry, Shelf

PACES = (1, 2, 5, 10, 20, 50, 100, 200, 500, math.inf)  # batches a second
_SHORT_RUN = 1000  # steps; at full speed such a run would be over before it is seen
_SHORT_RUN_SECONDS = 5


def runs_folder() -> Path:
    return home_folder() / "runs"


class Training:
    def __init__(self, jobs: Jobs, shelf: Shelf, notices: Notices, failed: Callable[[BaseException], object]) -> None:
        self._jobs, self._shelf, self._notices, self._failed = jobs, shelf, notices, failed
        self.choices: dict[str, Any] = {}  # settings for the next run, where they differ from the defaults
        self.device = "auto"
        self.pace: float = math.inf
        self.run: TrainingRun | None = None  # the latest, kept after it ends for its plots and timeline
        self.entry: Entry | None = None
        self.snapshot: Snapshot | None = None
        self.rewound: Frame | None = None
        self.active = False
        self._pace_chosen = False
        self._runs = 0
        self.started: Event[[]] = Event()
        self.changed: Event[[]] = Event()
        self.advanced: Event[[TrainingRun, Snapshot]] = Event()

    @property
    def busy(self) -> bool:
        return self.active or self._jobs.pending("plan")

    @property
    def paused(self) -> bool:
        return self.active and self.snapshot is not None and self.snapshot.state is State.PAUSED

    def start(self, treebank: Treebank, start: Model | None = None, one_step: bool = False) -> None:
        choices, checkpoint = dict(self.choices), runs_folder() / f"{secrets.token_hex(8)}{SUFFIX}"
        self._prepare(lambda: make_plan(treebank, start=start, **choices), checkpoint, False, one_step)

    def resume_from(self, checkpoint: Path, treebank: Treebank) -> None:
        self._prepare(lambda: resumed_plan(checkpoint, treebank), checkpoint, True, False)

    def resumable(self) -> list[Summary]:
        """Interrupted runs, newest first."""
        taken = {entry.backup for entry in self._shelf.entries} | {
            self.run.checkpoint if self.run and self.active else None
        }
        dated = []
        for path in set(runs_folder().glob(f"*{SUFFIX}")) - taken:
            # Another window may finish with its checkpoint meanwhile.
            with suppress(InputError, OSError):
                dated.append((path.stat().st_mtime, summarise(path)))
        return [summary for _, summary in sorted(dated, key=lambda pair: -pair[0])]

    def forget_interrupted(self) -> None:
        for summary in self.resumable():
            summary.path.unlink(missing_ok=True)
        self._notices.withdraw("resume")

    def set_pace(self, pace: float) -> None:
        self.pace, self._pace_chosen = pace, True
        if self.run:
            self.run.set_pace(pace)
        self.changed.emit()

    def rewind(self, frame: Frame | None) -> None:
        """Changes only what is shown; None returns to the present."""
        self.rewound = frame
        if self.entry and self._shelf.current is not self.entry:
            self._shelf.choose(self.entry)
        self.changed.emit()

    def pause(self) -> None:
        if self.run:
            self.run.pause()

    def stop(self, wait: bool = False) -> None:
        self._jobs.cancel("plan")
        if self.run and self.active:
            self.run.stop()
            if wait:
                self.run.wait()
                self.poll()
        self.changed.emit()

    def poll(self) -> None:
        run, entry = self.run, self.entry
        if not (self.active and run and entry):
            return
        ended, snapshot = run.wait(0), run.latest
        if snapshot and snapshot is not self.snapshot:
            before, self.snapshot = self.snapshot, snapshot
            self._follow_best(entry, snapshot)
            if snapshot.warning and not (before and before.warning):
                self._notices.post("training", Notice(snapshot.warning))
            self.advanced.emit(run, snapshot)
            if before is None or before.state is not snapshot.state:
                self.changed.emit()
        if ended:
            self._end(run, entry)

    def _follow_best(self, entry: Entry, snapshot: Snapshot) -> None:
        if snapshot.step and snapshot.best is not entry.model:
            entry.model = snapshot.best
            if not entry.unsaved:
                entry.unsaved = True
                self._shelf.changed.emit()

    def _prepare(self, plan: Callable[[], Plan], checkpoint: Path, resume: bool, one_step: bool) -> None:
        def failed(error: BaseException) -> None:
            self.changed.emit()
            self._failed(error)

        if not self.busy:
            self._jobs.submit("plan", plan, lambda made: self._begin(made, checkpoint, resume, one_step), failed)
            self.changed.emit()

    def _begin(self, plan: Plan, checkpoint: Path, resume: bool, one_step: bool) -> None:
        if not self._pace_chosen:
            watchable = min(PACES, key=lambda pace: abs(pace - plan.steps / _SHORT_RUN_SECONDS))
            self.pace = watchable if plan.steps < _SHORT_RUN else math.inf
        with suppress(OSError):  # the run warns when it cannot save
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
        self.run = TrainingRun(
            plan,
            device=self.device,
            checkpoint=checkpoint,
            resume=resume,
            paused=one_step,
            pace=self.pace,
            timeline=Timeline(),
        )
        if one_step:
            self.run.step()
        self._runs += 1
        self.entry = Entry(f"Run {self._runs}: {plan.start.architecture.title}", plan.start)
        self.snapshot, self.rewound, self.active = None, None, True
        for topic in ("training", "resume"):
            self._notices.withdraw(topic)
        if plan.notes:
            self._notices.post("training", Notice(" ".join(plan.notes)))
        self._shelf.add(self.entry)
        self.started.emit()
        self.changed.emit()

    def _end(self, run: TrainingRun, entry: Entry) -> None:
        self.active = False
        try:
            run.result()
        except DivergedError as error:
            entry.model = error.model
            self._notices.post("training", Notice(str(error)))
        except Exception as error:
            self._failed(error)
        else:
            if self.snapshot and self.snapshot.state is State.FINISHED:
                entry.backup = run.checkpoint
                epoch, scores = self.snapshot.curves.dev[self.snapshot.best_epoch]
                accuracy = f": {scores.all} of dev's nodes and {scores.root} of its roots" * bool(scores.all.total)
                self._notices.post("training", Notice(f"Finished. Kept epoch {epoch}{accuracy}."))
        self._shelf.changed.emit()
        self.changed.emit()
