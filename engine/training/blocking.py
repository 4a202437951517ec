"""Training as one call that returns the model."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..model_files import load_model, save_model
from ..models.model import for_sentiment
from ..models.network import Network
from ..models.settings import TASKS
from ..reading.exercises import EXERCISES
from ..reading.importing import read_treebank
from ..sequences.examples import Examples
from ..sequences.model import SequenceModel
from ..sequences.ngram import NgramModel
from ..sequences.reading import read_examples
from ..storage import PathLike, check_writable
from ..treebank.trees import Tree, Treebank
from ..vectors.pretrained import Sources
from .checkpoints import SUFFIX, identity, resumed_plan, resumed_sequence_plan, summarise
from .course import Course
from .plan import make_plan
from .run import Snapshot, TrainingRun
from .sequence_plan import SequencePlan, make_sequence_plan
from .spelling import add_spelling

_log = logging.getLogger("sentree")
_REPORT_SECONDS = 0.1


Given = PathLike | Iterable[Tree] | Examples


def train(
    data: Given,
    dev: Given | None = None,
    *,
    out: PathLike | None = None,
    start: Network | PathLike | None = None,
    vectors: Sources | None = None,
    extra: PathLike | Iterable[Tree] | None = None,
    mapping: str | None = None,
    spelling: bool = False,
    compact: bool = False,
    resume: bool = False,
    device: str = "auto",
    progress: Callable[[Course, Snapshot], None] | None = None,
    **settings: Any,
) -> Any:
    """Trains on `data`'s train split, or all of it, and returns the model that did best on dev.

    `settings` are fields of `Settings`. With `out`, the model is saved there, and until then a checkpoint beside
    it, from which the same call goes on after an interruption. `resume` goes on with the checkpoint's own settings.
    """
    checkpoint = Path(f"{out}{SUFFIX}") if out else None
    resumed = checkpoint if resume and checkpoint and checkpoint.exists() else None
    first = start if start is None or isinstance(start, Network) else load_model(start)
    if out:
        check_writable(out)
    task, level = task_of(data, first, resumed, settings.get("task"), settings.get("level"))
    plan: Course
    if task == "sentiment":
        trees = _trees(data)
        dev_trees, more = (None if given is None else _trees(given, trees.classes) for given in (dev, extra))
        if resumed:
            plan = resumed_plan(resumed, trees, dev_trees, more)
        else:
            plan = make_plan(
                trees,
                dev_trees,
                for_sentiment(first) if first else None,
                vectors,
                extra=more,
                mapping=mapping,
                **settings,
            )
    elif extra is not None or mapping or spelling:
        raise InputError("extra trees, a mapping and a spelling model are for sentiment alone")
    else:
        examples = _examples(data, task, level)
        dev_examples = None if dev is None else _examples(dev, task, examples.level)
        if resumed:
            plan = resumed_sequence_plan(resumed, examples, dev_examples)
        else:
            assert first is None or isinstance(first, SequenceModel)
            plan = make_sequence_plan(examples, dev_examples, first, vectors, **settings)
    for name, value in settings.items() if resumed else ():
        if value not in (None, getattr(plan.settings, name)):
            raise InputError(f"{checkpoint}: this run has {name} {getattr(plan.settings, name)}, not {value}")
    model = _carry_out(plan, checkpoint, bool(resumed), device, progress)
    if spelling:
        model = add_spelling(for_sentiment(model), device=device)
    if out and checkpoint:
        save_model(model, out, compact=compact)
        checkpoint.unlink(missing_ok=True)
    return model


def task_of(
    data: object, start: Network | None, checkpoint: Path | None, task: str | None, level: str | None
) -> tuple[str, str | None]:
    """The task and the level, from whatever implies them."""
    if start and task not in (None, start.settings.task):
        raise start.wrong_task(str(task))
    implied = (
        summarise(checkpoint)
        if checkpoint
        else start.settings
        if start
        else data
        if isinstance(data, Examples)
        else None
    )
    if implied is not None:
        return task or implied.task, level or implied.level
    return task or ("seq2seq" if isinstance(data, str) and data in EXERCISES else "sentiment"), level


def _trees(data: Given, classes: int | None = None) -> Treebank:
    if isinstance(data, Examples):
        raise InputError(f"these examples are for {TASKS[data.task]}, not for sentiment")
    if isinstance(data, Iterable) and not isinstance(data, str):
        return Treebank.of(data, classes or 5)
    return read_treebank(data, classes=classes)


def _examples(data: Given, task: str, level: str | None) -> Examples:
    if not isinstance(data, Examples):
        return read_examples(data if isinstance(data, str | os.PathLike) else Treebank.of(data), task, level)
    if (data.task, data.level) != (task, level):
        raise InputError(f"these examples were read for {data.task} by {data.level}, not for {task} by {level}")
    return data


def _carry_out(
    plan: Course,
    checkpoint: Path | None,
    resume: bool,
    device: str,
    progress: Callable[[Course, Snapshot], None] | None,
) -> Network:
    for note in plan.notes:
        _log.warning(note)
    if isinstance(plan, SequencePlan) and isinstance(plan.start, NgramModel):
        return plan.start.counted_on(plan.train, plan.dev)
    resume = resume or bool(checkpoint and checkpoint.exists() and _continues(checkpoint, plan))
    if resume and checkpoint:
        _log.warning("Resuming from %s, at step %d of %d.", checkpoint, summarise(checkpoint).step, plan.steps)
    return _follow(TrainingRun(plan, device=device, checkpoint=checkpoint, resume=resume), progress)


def _continues(checkpoint: Path, plan: Course) -> bool:
    if summarise(checkpoint).identity == identity(plan):
        return True
    _log.warning("%s is from a run with other trees or settings; starting afresh.", checkpoint)
    return False


def _follow(run: TrainingRun, progress: Callable[[Course, Snapshot], None] | None) -> Network:
    try:
        ended = False
        while not ended:
            ended = run.wait(_REPORT_SECONDS)
            if progress and run.latest:
                progress(run.plan, run.latest)
    finally:
        run.stop()
        run.wait()
    return run.result()
