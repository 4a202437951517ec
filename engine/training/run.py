"""A training run in a worker thread, which owns the weights and the device.

Other threads send it commands and read `latest`, an immutable snapshot. The newest snapshot replaces the last, so a
slow reader builds no backlog, and nobody but `wait` and `result` ever waits for the worker.
"""

import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from ...kernels.work import Work
from ..errors import InputError
from ..inspection.inspection import Inspection
from ..inspection.questions import Question
from ..networks.network import Network
from ..networks.settings import check_setting
from ..storage import PathLike
from .checkpoints import identity, restore, save_checkpoint, summarise
from .history import Curves
from .plan import AnyPlan
from .timeline import Frame, Timeline
from .trainer import Trainer

BURST_SECONDS = 0.03  # of steps between snapshots
CHECKPOINT_SECONDS = 1.0
RECENT_WEIGHTS_SECONDS = 0.4
_WORK_PER_COPY = 30  # a large model's weights are copied less often
_WORK_PER_SAVE = 50  # a slow disk gets fewer checkpoints, so saving takes about a fiftieth of the time


class State(Enum):
    RUNNING = "running"
    PAUSED = "paused"
    STOPPED = "stopped"
    FINISHED = "finished"


@dataclass(frozen=True, eq=False)
class Snapshot:
    state: State
    step: int
    learning_rate: float
    trees_per_second: float  # lately, pauses left out
    device: str
    curves: Curves
    best: Network
    best_epoch: int
    frames: tuple[Frame, ...]
    recent: Frame | None  # while `share_weights` is on: the weights of a moment ago or, in a pause, of this step
    watched: Question | None
    inspection: Inspection | None  # of `watched`, with the weights of this step
    warning: str


class TrainingRun:
    """Starts at once. With `resume`, it goes on from `checkpoint`, which must have been saved from the same plan."""

    def __init__(
        self,
        plan: AnyPlan,
        *,
        device: str = "auto",
        checkpoint: PathLike | None = None,
        resume: bool = False,
        paused: bool = False,
        pace: float = math.inf,
        timeline: Timeline | None = None,
    ) -> None:
        self.plan = plan
        self.checkpoint = Path(checkpoint) if checkpoint else None
        self.latest: Snapshot | None = None
        self._commands: queue.SimpleQueue[Callable[[Trainer], None]] = queue.SimpleQueue()
        self._outcome: Future[Network] = Future()
        # From here on, only the worker touches these.
        self._state = State.PAUSED if paused else State.RUNNING
        self._pace = pace
        self._timeline = timeline
        self._watched: Question | None = None
        self._sharing_weights = False
        self._shared_weights: Frame | None = None
        self._next_copy_at = 0.0
        self._recent_steps = self._recent_seconds = 0.0
        self._next_step_at = self._next_save_at = 0.0
        self._identity = self._warning = ""
        self._thread = threading.Thread(target=self._work, args=(device, resume), name="sentree-training")
        self._thread.start()

    def pause(self) -> None:
        self._send(lambda _: self._change_state(State.PAUSED))

    def resume(self) -> None:
        self._send(lambda _: self._change_state(State.RUNNING))

    def stop(self) -> None:
        """Ends the run, leaving a checkpoint if it has a place for one."""
        self._send(lambda _: self._change_state(State.STOPPED))

    def step(self) -> None:
        """Pauses, and takes one batch."""
        self.pause()
        self._send(lambda trainer: trainer.advance(1))

    def set_learning_rate(self, rate: float) -> None:
        check_setting("learning_rate", rate)
        self._send(lambda trainer: setattr(trainer, "learning_rate", rate))

    def set_pace(self, steps_per_second: float) -> None:
        def apply(_: Trainer) -> None:
            self._pace = steps_per_second
            self._next_step_at = 0.0

        self._send(apply)

    def watch(self, question: Question) -> None:
        """Has every snapshot carry the node states that this asks for."""
        self._send(lambda _: setattr(self, "_watched", question))

    def share_weights(self, sharing: bool) -> None:
        """Has snapshots carry a recent copy of the weights. The timeline's newest can be many steps old."""
        self._send(lambda _: setattr(self, "_sharing_weights", sharing))

    def wait(self, timeout: float | None = None) -> bool:
        """Whether the run has ended and its thread is gone."""
        if not wait([self._outcome], timeout).done:
            return False
        self._thread.join()
        return True

    def result(self) -> Network:
        """The best model on dev. Raises what the worker raised, such as `DivergedError`."""
        self.wait()
        return self._outcome.result()

    def _send(self, command: Callable[[Trainer], None]) -> None:
        self._commands.put(command)
        if self._outcome.done():
            self._drop_commands()

    def _drop_commands(self) -> None:
        """They refer to this run, and the cycle would keep its timeline in memory until a full collection."""
        self._commands = queue.SimpleQueue()

    def _change_state(self, state: State) -> None:
        self._state = state
        self._next_step_at = 0.0

    def _work(self, device: str, resume: bool) -> None:
        try:
            work = Work(self.plan.train.rows, self.plan.settings.epochs)
            with self.plan.start.open(device, self.plan.settings.threads, work=work) as executor:
                trainer = Trainer(self.plan, executor)
                if self.checkpoint:
                    self._identity = summarise(self.checkpoint).identity if resume else identity(self.plan)
                    if resume:
                        restore(trainer, self.checkpoint)
                self._train(trainer)
            self._outcome.set_result(trainer.result())
        except BaseException as error:
            self._outcome.set_exception(error)
        self._drop_commands()

    def _train(self, trainer: Trainer) -> None:
        self._next_save_at = time.monotonic() + CHECKPOINT_SECONDS
        saved_step = trainer.step
        # A script that fails or forgets to stop its run must still be able to exit.
        while self._state is not State.STOPPED and not trainer.finished and threading.main_thread().is_alive():
            self._publish(trainer)
            if not self._obey(trainer) and self._state is State.RUNNING:
                self._burst(trainer)
            if trainer.step != saved_step and time.monotonic() >= self._next_save_at:
                self._save(trainer)
                saved_step = trainer.step
        self._state = State.FINISHED if trainer.finished else State.STOPPED
        if self._state is State.STOPPED:
            self._save(trainer)
        self._publish(trainer)

    def _obey(self, trainer: Trainer) -> bool:
        """Carries out commands until a step is due. Returns whether there were any, to show their effect first."""
        idle = CHECKPOINT_SECONDS if self._state is State.PAUSED else max(0.0, self._next_step_at - time.monotonic())
        try:
            self._commands.get(timeout=idle)(trainer)
        except queue.Empty:
            return False
        while not self._commands.empty() and self._state is not State.STOPPED and not trainer.finished:
            self._commands.get()(trainer)
        return True

    def _burst(self, trainer: Trainer) -> None:
        speed = self._recent_steps / self._recent_seconds if self._recent_seconds else 0.0
        began = time.monotonic()
        first = trainer.step
        wanted = first + max(1, int(BURST_SECONDS * min(speed, self._pace)))
        while trainer.step < min(wanted, self.plan.steps) and time.monotonic() < began + BURST_SECONDS:
            trainer.advance(wanted - trainer.step)
        self._recent_steps = 0.8 * self._recent_steps + trainer.step - first
        self._recent_seconds = 0.8 * self._recent_seconds + time.monotonic() - began
        self._next_step_at = began + (trainer.step - first) / self._pace

    def _save(self, trainer: Trainer) -> None:
        began = time.monotonic()
        if self.checkpoint:
            try:
                save_checkpoint(trainer, self._identity, self.checkpoint)
                self._warning = ""
            except Exception as error:
                # The run itself is sound, and worth more than its checkpoint.
                cause = error.strerror if isinstance(error, OSError) else error
                self._warning = f"Could not save a checkpoint to {self.checkpoint}: {cause}"
        self._next_save_at = began + max(CHECKPOINT_SECONDS, _WORK_PER_SAVE * (time.monotonic() - began))

    def _copy_weights(self, trainer: Trainer) -> None:
        if not self._sharing_weights or self._state in (State.STOPPED, State.FINISHED):
            self._shared_weights = None
            return
        began = time.monotonic()
        stale = self._shared_weights is None or self._shared_weights.step != trainer.step
        if stale and (self._state is State.PAUSED or began >= self._next_copy_at):
            self._shared_weights = Frame(trainer.step, trainer.model())
            self._next_copy_at = began + max(RECENT_WEIGHTS_SECONDS, _WORK_PER_COPY * (time.monotonic() - began))

    def _publish(self, trainer: Trainer) -> None:
        self._copy_weights(trainer)
        if self._timeline and self._timeline.wants(trainer.step):
            self._timeline.add(Frame(trainer.step, trainer.model()))
        inspection = None
        if self._watched:
            # A tree too large for this network is the viewer's problem, and no reason to end the run.
            with suppress(InputError, MemoryError):
                inspection = self.plan.start.inspect_on(trainer.executor, self._watched)
        speed = min(self._pace, self._recent_steps / self._recent_seconds) if self._recent_seconds else 0.0
        self.latest = Snapshot(
            state=self._state,
            step=trainer.step,
            learning_rate=trainer.learning_rate,
            trees_per_second=speed * self.plan.examples_per_epoch / self.plan.steps_per_epoch,
            device=trainer.executor.description,
            curves=trainer.history.curves(),
            best=trainer.best,
            best_epoch=trainer.best_epoch,
            frames=self._timeline.frames if self._timeline else (),
            recent=self._shared_weights,
            watched=self._watched,
            inspection=inspection,
            warning=self._warning,
        )
