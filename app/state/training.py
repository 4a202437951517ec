"""The window's side of a training run: starting it, following its snapshots, and rewinding."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from psygnal import Signal

from ...engine import (
    DivergedError,
    Examples,
    Model,
    Predictor,
    TrainingRun,
    Treebank,
    make_plan,
)
from ...engine.data.mapping import POLARITY
from ...engine.inspection.states import Amounts
from ...engine.networks.network import Network
from ...engine.networks.parameter_names import parameter_groups
from ...engine.networks.record import RunRecord
from ...engine.progress import Progress
from ...engine.tasks.registry import DEFAULT_TASK, task_named, task_of
from ...engine.tasks.requests import TrainingRequest
from ...engine.training.checkpoints import Summary
from ...engine.training.claims import Claim, forget_interrupted_runs
from ...engine.training.history import Curves
from ...engine.training.plan import AnyPlan, TrainingPlan
from ...engine.training.run import Snapshot, State
from ...engine.training.timeline import Frame, Timeline
from .corpus import Corpus
from .notices import Notice, Notices
from .open_models import Entry, OpenModels
from .progress_jobs import ProgressJobs

PACES = (1, 2, 5, 10, 20, 50, 100, 200, 500, math.inf)  # batches a second
_PREPARING = "Preparing the words and trees…"
_SHORT_RUN = 1000  # steps; at full speed such a run would be over before it is seen
_SHORT_RUN_SECONDS = 5


class RunFigures(NamedTuple):
    curves: Curves
    step: int
    steps_per_epoch: int
    epochs: int  # that the run is to take
    groups: Mapping[str, list[str]]  # of the parameters' names, under the headings that the plots give them
    baseline: dict[str, float | None]  # on dev, of always answering neutral
    cursor: float | None  # the epoch that the view is rewound to
    flow: Amounts | None  # the gradient by depth, in the sentence on screen


@dataclass
class RunOrigin:
    """What the window knows of a model that it trained, and the model itself does not."""

    start: Network
    resumed: bool  # if so, `start` has the checkpoint's weights and not the run's first
    learning_rate: float  # the latest, which the user may have retyped


class Training:
    started = Signal()
    changed = Signal()
    advanced = Signal(TrainingRun, Snapshot)

    def __init__(
        self,
        progress_jobs: ProgressJobs,
        open_models: OpenModels,
        notices: Notices,
        failed: Callable[[BaseException], object],
    ) -> None:
        self._progress_jobs = progress_jobs
        self._open_models = open_models
        self._notices = notices
        self._failed = failed
        self.task = DEFAULT_TASK  # of the next run
        self.choices: dict[str, Any] = {}  # its settings, where they differ from the defaults
        self.vectors = ""  # the source of its word vectors, if they are pretrained
        self.device = "auto"
        self.pace: float = math.inf
        self.run: TrainingRun | None = None  # the latest, kept after it ends for its plots and timeline
        self.entry: Entry | None = None
        self.snapshot: Snapshot | None = None
        self.rewound: Frame | None = None
        self.active = False
        self.diverged = False
        self.origins: WeakKeyDictionary[Entry, RunOrigin] = WeakKeyDictionary()
        self._groups: dict[str, list[str]] = {}
        self._pace_chosen = False
        self._runs = 0
        self._claim: Claim | None = None
        self._finished: Callable[[Entry], object] | None = None

    @property
    def busy(self) -> bool:
        return self.active or self._progress_jobs.running(_PREPARING)

    @property
    def paused(self) -> bool:
        return self.active and self.snapshot is not None and self.snapshot.state is State.PAUSED

    @property
    def is_example(self) -> bool:
        """Whether the latest run belongs to a guided example."""
        return self.entry is not None and self.entry.disposable

    @property
    def shown_step(self) -> int:
        """The latest, unless the view is rewound."""
        if self.rewound:
            return self.rewound.step
        return self.snapshot.step if self.snapshot else 0

    def live_run(self, entry: Entry | None) -> TrainingRun | None:
        """The run whose present weights `entry` stands for, if any."""
        return self.run if entry is self.entry and self.active and not self.rewound else None

    def shown_model(self, entry: Entry) -> Predictor:
        """What the entry's weights were a moment ago, or where its run is rewound to."""
        if entry is self.entry and self.rewound:
            return self.rewound.model
        return self.snapshot.frames[-1].model if self.snapshot and self.live_run(entry) else entry.model

    def record_of(self, entry: Entry) -> RunRecord:
        live = self.snapshot if entry is self.entry and self.active else None
        return live.curves.record() if live else entry.model.record

    def figures(self, flow: Amounts | None) -> RunFigures | None:
        if not (self.run and self.snapshot):
            return None
        plan = self.run.plan
        cursor = self.rewound.step / plan.steps_per_epoch if self.rewound else None
        return RunFigures(
            curves=self.snapshot.curves,
            step=self.snapshot.step,
            steps_per_epoch=plan.steps_per_epoch,
            epochs=plan.settings.epochs,
            groups=self._groups,
            baseline=plan.baseline,
            cursor=cursor,
            flow=flow,
        )

    def suit(self, examples: Examples | None) -> None:
        """Makes Train do the task that newly opened data is for."""
        task = task_named(examples.task if examples else None)
        level = {"level": examples.level} if examples else {}
        if task is not self.task or not level.items() <= self.choices.items():
            self.task = task
            self.choose_afresh(**level)

    def choose_afresh(self, **choices: Any) -> None:
        """Drops the settings that were chosen for another task or cell, which may not suit this one."""
        self.choices = choices | {name: value for name, value in self.choices.items() if name == "threads"}

    def start(self, corpus: Corpus, start: Predictor | None = None, one_step: bool = False) -> None:
        """With `one_step`, the run waits at step 0, so that the untrained model is the first thing seen."""
        task = task_of(start) if start else self.task
        choices = dict(self.choices)
        level = start.level if start else choices.get("level") or "word"
        vectors = None if start else self.vectors

        def prepare(progress: Progress) -> AnyPlan | Predictor:
            data = corpus.data_for(task, level, progress)
            request = TrainingRequest(data, start=start, vectors=vectors, choices=choices, progress=progress)
            return task.prepare(request)

        def begin(prepared: AnyPlan | Predictor) -> None:
            if isinstance(prepared, TrainingPlan):
                self._begin(prepared, Claim(), paused=one_step)
            else:
                self._open_models.add(Entry(prepared.title, prepared, unsaved=True))

        self._prepare(prepare, begin)

    def fine_tune(self, start: Entry, trees: Treebank, whole_file: bool, finished: Callable[[Entry], object]) -> None:
        """A run on part of a file gets no checkpoint, since it could not be resumed from that file."""
        model = Model.required(start.model)
        mapping = POLARITY if start.model.classes != trees.classes else None
        threads = self.choices.get("threads")

        def begin(plan: AnyPlan) -> None:
            self._begin(plan, Claim() if whole_file else None, name=f"{start.name.split(' (')[0]}, fine-tuned")
            self._finished = finished

        self._prepare(lambda progress: make_plan(trees, start=model, mapping=mapping, threads=threads), begin)

    def start_example(self, name: str, treebank: Treebank, choices: Mapping[str, Any], pace: float) -> None:
        """A run that is too quick to need a checkpoint, or its model saving."""
        self._prepare(
            lambda _: make_plan(treebank, **choices), lambda plan: self._begin(plan, None, example=name, pace=pace)
        )

    def resume_from(self, run: Summary, corpus: Corpus) -> None:
        def prepare(progress: Progress) -> AnyPlan:
            task = task_named(run.settings.task)
            return task.resumed_plan(run.path, TrainingRequest(corpus.data_for(task, run.settings.level, progress)))

        self._prepare(prepare, lambda plan: self._begin(plan, Claim(run.path), resume=True))

    def forget_interrupted(self) -> None:
        forget_interrupted_runs()
        self._notices.withdraw("resume")

    def set_pace(self, pace: float) -> None:
        self.pace = pace
        self._pace_chosen = True
        if self.run:
            self.run.set_pace(pace)
        self.changed.emit()

    def rewind(self, frame: Frame | None) -> None:
        """Changes only what is shown; None returns to the present."""
        self.rewound = frame
        if self.entry and self._open_models.current is not self.entry:
            self._open_models.choose(self.entry)
        self.changed.emit()

    def let_go(self, entry: Entry) -> None:
        """Of a model that has been closed, and so of its run's plots and timeline."""
        if entry is self.entry:
            self.run = None
            self.entry = None
            self.snapshot = None
            self.rewound = None
            self.changed.emit()

    def pause(self) -> None:
        if self.run:
            self.run.pause()

    def stop(self, wait: bool = False) -> None:
        self._progress_jobs.cancel(_PREPARING)
        if self.run and self.active:
            self.run.stop()
            if wait:
                self.run.wait()
                self.poll()
        self.changed.emit()

    def poll(self) -> None:
        run = self.run
        entry = self.entry
        if not (self.active and run and entry):
            return
        ended = run.wait(0)
        snapshot = run.latest
        if snapshot and snapshot is not self.snapshot:
            before = self.snapshot
            self.snapshot = snapshot
            self.origins[entry].learning_rate = snapshot.learning_rate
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
            if not entry.unsaved and not entry.disposable:
                entry.unsaved = True
                self._open_models.changed.emit()

    def _prepare[Prepared](self, plan: Callable[[Progress], Prepared], begin: Callable[[Prepared], None]) -> None:
        if not self.busy:
            self._progress_jobs.start(_PREPARING, plan, begin, ended=self.changed.emit)
            self.changed.emit()

    def _begin(
        self,
        plan: AnyPlan,
        claim: Claim | None,
        resume: bool = False,
        paused: bool = False,
        example: str = "",
        name: str = "",
        pace: float | None = None,
    ) -> None:
        if not self._pace_chosen:
            watchable = min(PACES, key=lambda pace: abs(pace - plan.steps / _SHORT_RUN_SECONDS))
            self.pace = pace or (watchable if plan.steps < _SHORT_RUN else math.inf)
        self._claim = claim
        self.run = TrainingRun(
            plan,
            device=self.device,
            checkpoint=claim.path if claim else None,
            resume=resume,
            paused=paused,
            pace=self.pace,
            timeline=Timeline(),
        )
        if not example:
            self._runs += 1
        self.entry = Entry(
            example or f"Run {self._runs}: {name or plan.start.title}", plan.start, disposable=bool(example)
        )
        self.origins[self.entry] = RunOrigin(plan.start, resume, plan.settings.learning_rate)
        self._groups = parameter_groups(plan.start.program)
        self.snapshot = None
        self.rewound = None
        self.active = True
        self.diverged = False
        self._finished = None
        self._notices.withdraw("training")
        self._notices.withdraw("resume")
        self._notices.withdraw("cell")
        if not plan.start.reads_trees:
            self._notices.withdraw("treebank")
        if plan.notes:
            self._notices.post("training", Notice(" ".join(plan.notes)))
        self._open_models.add(self.entry)
        self.started.emit()
        self.changed.emit()

    def _end(self, run: TrainingRun, entry: Entry) -> None:
        self.active = False
        try:
            entry.model = run.result()
        except DivergedError as error:
            # An example that diverges is there to show why, and its first weights show that best.
            first = replace(run.plan.start, record=error.model.record)
            entry.model = first if entry.disposable else error.model
            self.diverged = True
            self._tell(entry, str(error))
        except Exception as error:
            self._failed(error)
        else:
            if self.snapshot and self.snapshot.state is State.FINISHED:
                entry.backup = self._claim
                self._claim = None
                epoch, scores = self.snapshot.curves.dev[self.snapshot.best_epoch]
                accuracy = f". On dev: {scores.summary}" if scores.summary else ""
                self._tell(entry, f"Finished. Kept epoch {epoch}{accuracy}.")
                if self._finished:
                    self._finished(entry)
        if self._claim:
            self._claim.release()
        self._open_models.changed.emit()
        self.changed.emit()

    def _tell(self, entry: Entry, news: str) -> None:
        if not entry.disposable:  # an example has its own commentary on screen
            self._notices.post("training", Notice(news))
