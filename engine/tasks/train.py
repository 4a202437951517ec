"""Training as one call that returns the model."""

import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..data.examples import Examples
from ..data.scales import USUAL_CLASSES
from ..data.trees import Tree, Treebank, labelled_for
from ..errors import InputError
from ..networks.network import Network
from ..networks.settings import TASKS
from ..outputs import FileKind, check_output, check_replaceable
from ..readers.exercises import EXERCISES
from ..readers.importing import read_treebank, with_my_labels
from ..storage import PathLike
from ..training.checkpoints import SUFFIX, check_same_run, resumed_plan, resumed_sequence_plan, summarise
from ..training.plan import Course
from ..training.run import Snapshot, TrainingRun
from ..training.trainer import DivergedError
from ..vectors.pretrained import Sources
from .language.ngram import NgramModel
from .model_files import load_model, save_model
from .sentiment.model import for_sentiment
from .sentiment.plan import make_plan
from .sentiment.spelling import add_spelling
from .sequences.batches import SequencePlan, make_sequence_plan
from .sequences.model import SequenceModel
from .sequences.reading import read_examples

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
    restart: bool = False,
    my_labels: bool = False,
    device: str = "auto",
    progress: Callable[[Course, Snapshot], None] | None = None,
    **settings: Any,
) -> Any:
    """Trains on `data`'s train split, or all of it, and returns the model that did best on dev.

    `settings` are fields of `Settings`. With `out`, the model is saved there, and until then a checkpoint beside
    it, from which the same call goes on after an interruption. `resume` goes on with the checkpoint's own settings,
    and `restart` discards it.
    """
    checkpoint = Path(f"{out}{SUFFIX}") if out else None
    resumed = checkpoint_to_resume(out, restart) if resume else None
    first = start if start is None or isinstance(start, Network) else load_model(start)
    if out:
        check_output(out, FileKind.MODEL, [start] if isinstance(start, str | os.PathLike) else [])
    task, level = task_of(data, first, resumed, settings.get("task"), settings.get("level"))
    plan: Course
    if task == "sentiment":
        trees = _trees(data, start_classes=first.classes if first else None, my_labels=my_labels)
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
        examples = _examples(data, task, level, my_labels)
        dev_examples = None if dev is None else _examples(dev, task, examples.level)
        if resumed:
            plan = resumed_sequence_plan(resumed, examples, dev_examples)
        else:
            assert first is None or isinstance(first, SequenceModel)
            plan = make_sequence_plan(examples, dev_examples, first, vectors, **settings)
    for name, value in settings.items() if resumed else ():
        if value not in (None, getattr(plan.settings, name)):
            raise InputError(f"{checkpoint}: this run has {name} {getattr(plan.settings, name)}, not {value}")
    if checkpoint and restart:
        check_replaceable(checkpoint, FileKind.CHECKPOINT)
        checkpoint.unlink(missing_ok=True)
    try:
        model = _carry_out(plan, checkpoint, bool(resumed), device, progress)
    except DivergedError:
        if checkpoint:
            checkpoint.unlink(missing_ok=True)  # it could only diverge again, and would stand in the next run's way
        raise
    if spelling:
        model = add_spelling(for_sentiment(model), device=device)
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


def _trees(
    data: Given, classes: int | None = None, start_classes: int | None = None, my_labels: bool = False
) -> Treebank:
    if isinstance(data, Examples):
        raise InputError(f"these examples are for {TASKS[data.task]}, not for sentiment")
    if isinstance(data, Iterable) and not isinstance(data, str):
        trees = Treebank.of(data, classes) if classes else labelled_for(start_classes or USUAL_CLASSES, data)
        return with_my_labels(trees) if my_labels else trees
    return read_treebank(data, classes=classes, my_labels=my_labels)


def _examples(data: Given, task: str, level: str | None, my_labels: bool = False) -> Examples:
    if not isinstance(data, Examples):
        return read_examples(
            data if isinstance(data, str | os.PathLike) else Treebank.of(data), task, level, my_labels=my_labels
        )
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
    if checkpoint and checkpoint.exists() and not resume:
        check_same_run(checkpoint, plan)
        resume = True
    if isinstance(plan, SequencePlan) and isinstance(plan.start, NgramModel):
        return plan.start.counted_on(plan.train, plan.dev)
    if resume and checkpoint:
        _log.warning("Resuming from %s, at step %d of %d.", checkpoint, summarise(checkpoint).step, plan.steps)
    return _follow(TrainingRun(plan, device=device, checkpoint=checkpoint, resume=resume), progress)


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
