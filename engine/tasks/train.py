"""Training as one call that returns the model."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, overload

from ..data.examples import Examples
from ..errors import InputError
from ..networks.network import Network, TrainedModel
from ..networks.predictor import Predictor
from ..outputs import FileKind, check_output, check_replaceable
from ..readers.options import ReadOptions
from ..storage import PathLike
from ..training.checkpoints import SUFFIX, check_same_run, identity, summarise
from ..training.plan import AnyPlan, TrainingPlan
from ..training.run import Snapshot, TrainingRun
from ..training.trainer import DivergedError
from ..vectors.pretrained import Sources
from .model_files import load_model, save_model
from .registry import DEFAULT_TASK, task_for_exercise, task_named, task_of
from .requests import GivenData, TrainingRequest
from .task import AnyTask, Task

_log = logging.getLogger("sentree")
_REPORT_SECONDS = 0.1

type Reporter = Callable[[AnyPlan, Snapshot], None]


@overload
def train[Trained: TrainedModel](
    data: GivenData, dev: GivenData | None = None, *, start: Trained, **options: Any
) -> Trained: ...
@overload
def train[Trained: TrainedModel](
    data: GivenData, dev: GivenData | None = None, *, task: Task[Any, Trained], **options: Any
) -> Trained: ...
@overload
def train(data: GivenData, dev: GivenData | None = None, **options: Any) -> TrainedModel: ...
def train(
    data: GivenData,
    dev: GivenData | None = None,
    *,
    task: str | AnyTask | None = None,
    out: PathLike | None = None,
    start: Predictor | PathLike | None = None,
    vectors: Sources | None = None,
    extra: GivenData | None = None,
    mapping: str | None = None,
    spelling: bool = False,
    compact: bool = False,
    resume: bool = False,
    restart: bool = False,
    my_labels: bool = False,
    device: str = "auto",
    progress: Reporter | None = None,
    **settings: Any,
) -> TrainedModel:
    """Trains on `data`'s train split, or all of it, and returns the model that did best on dev.

    `settings` are `arch` and the fields of `Settings`. With `out`, the model is saved there, and until then a
    checkpoint beside it, from which the same call goes on after an interruption. `resume` goes on with the
    checkpoint's own settings, and `restart` discards it.
    """
    checkpoint = Path(f"{out}{SUFFIX}") if out else None
    resumed = checkpoint_to_resume(out, restart) if resume else None
    if out:
        check_output(out, FileKind.MODEL, [start] if isinstance(start, str | os.PathLike) else [])
    first = load_model(start) if isinstance(start, str | os.PathLike) else start
    chosen, level = implied_task(data, first, resumed, task, settings.get("level"))
    for name, given in {"extra": extra is not None, "mapping": mapping, "spelling": spelling}.items():
        if given and name not in chosen.extras:
            raise InputError(f"{name} is not for {chosen.activity}")

    examples = chosen.read(data, ReadOptions(my_labels=my_labels), level=level, like=first)
    request = TrainingRequest(
        data=examples,
        dev=None if dev is None else chosen.read(dev, like=examples),
        extra=None if extra is None else chosen.read(extra, like=examples),
        start=first,
        vectors=vectors,
        mapping=mapping,
        choices=settings,
    )
    prepared = _resumed(chosen, resumed, request) if resumed else chosen.prepare(request)
    if checkpoint and checkpoint.exists() and not resume:
        _settle_earlier_run(checkpoint, prepared, restart)

    model: TrainedModel = (
        _run(prepared, checkpoint, device, progress) if isinstance(prepared, TrainingPlan) else prepared
    )
    if spelling:
        model = chosen.with_spelling(model, device)
    if out and checkpoint:
        save_model(model, out, compact=compact)
        checkpoint.unlink(missing_ok=True)
    return model


def checkpoint_to_resume(out: PathLike | None, restart: bool) -> Path:
    """Training afresh instead would replace a finished model with one of the default settings."""
    if restart:
        raise InputError("give --resume or --restart, not both")
    if out is None:
        raise InputError("there is nothing to resume without `out`, beside which the checkpoint lies")
    checkpoint = Path(f"{out}{SUFFIX}")
    if not checkpoint.exists():
        raise InputError(
            f"there is nothing to resume: {checkpoint} does not exist. To train afresh, leave out --resume"
        )
    return checkpoint


def implied_task(
    data: object, start: Predictor | None, checkpoint: Path | None, task: str | AnyTask | None, level: str | None
) -> tuple[AnyTask, str | None]:
    """The task and the level: those given, or else those of the checkpoint, the starting model or the data."""
    given = task_named(task) if isinstance(task, str) else task
    if checkpoint:
        stopped = summarise(checkpoint).settings
        if given not in (None, task_named(stopped.task)):
            raise InputError(f"{checkpoint}: this run is for {task_named(stopped.task).activity}")
        return task_named(stopped.task), level or stopped.level
    if start:
        if given and given is not task_of(start):
            raise start.wrong_task(given.model_class)
        return task_of(start), level or start.level
    if isinstance(data, Examples):
        return given or task_named(data.task), level or data.level
    return given or task_for_exercise(data) or DEFAULT_TASK, level


def _resumed(task: AnyTask, checkpoint: Path, request: TrainingRequest[Any]) -> AnyPlan:
    plan = task.resumed_plan(checkpoint, request)
    for name, value in request.choices.items():
        wanted = task.name_of(task.kind_named(value)) if name == "arch" and value else value
        if wanted not in (None, getattr(plan.settings, name)):
            raise InputError(f"{checkpoint}: this run has {name} {getattr(plan.settings, name)}, not {value}")
    return plan


def _settle_earlier_run(checkpoint: Path, prepared: AnyPlan | TrainedModel, restart: bool) -> None:
    """Afterwards the checkpoint is this very run's, or is gone."""
    if restart:
        check_replaceable(checkpoint, FileKind.CHECKPOINT)
        checkpoint.unlink()
    else:
        check_same_run(checkpoint, prepared.settings, identity(prepared) if isinstance(prepared, TrainingPlan) else "")


def _run(plan: AnyPlan, checkpoint: Path | None, device: str, progress: Reporter | None) -> Network:
    for note in plan.notes:
        _log.warning(note)
    resume = checkpoint is not None and checkpoint.exists()
    if checkpoint and resume:
        _log.warning("Resuming from %s, at step %d of %d.", checkpoint, summarise(checkpoint).step, plan.steps)
    run = TrainingRun(plan, device=device, checkpoint=checkpoint, resume=resume)
    try:
        ended = False
        while not ended:
            ended = run.wait(_REPORT_SECONDS)
            if progress and run.latest:
                progress(plan, run.latest)
        return run.result()
    except DivergedError:
        if checkpoint:
            checkpoint.unlink(missing_ok=True)  # it could only diverge again, and would stand in the next run's way
        raise
    finally:
        run.stop()
        run.wait()
