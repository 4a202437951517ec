"""Training as one call that returns the model."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..models.files import load_model, save_model
from ..models.model import Model
from ..reading.importing import read_treebank
from ..storage import PathLike, check_writable
from ..treebank.trees import Tree, Treebank
from ..vectors.pretrained import Sources
from .checkpoints import SUFFIX, identity, resumed_plan, summarise
from .plan import Plan, make_plan
from .run import Snapshot, TrainingRun
from .spelling import add_spelling

_log = logging.getLogger("sentree")
_REPORT_SECONDS = 0.1


def train(
    data: PathLike | Iterable[Tree],
    dev: PathLike | Iterable[Tree] | None = None,
    *,
    out: PathLike | None = None,
    start: Model | PathLike | None = None,
    vectors: Sources | None = None,
    extra: PathLike | Iterable[Tree] | None = None,
    mapping: str | None = None,
    spelling: bool = False,
    compact: bool = False,
    resume: bool = False,
    device: str = "auto",
    progress: Callable[[Plan, Snapshot], None] | None = None,
    **settings: Any,
) -> Model:
    """Trains on `data`'s train split, or all of it, and returns the model that did best on dev.

    `settings` are fields of `Settings`. With `out`, the model is saved there, and until then a checkpoint beside
    it, from which the same call goes on after an interruption. `resume` goes on with the checkpoint's own settings.
    """
    trees = _trees(data)
    dev_trees, more = (None if given is None else _trees(given, trees.classes) for given in (dev, extra))
    checkpoint = Path(f"{out}{SUFFIX}") if out else None
    if out:
        check_writable(out)
    if resume and checkpoint and checkpoint.exists():
        plan = resumed_plan(checkpoint, trees, dev_trees, more)
        for name, value in settings.items():
            if value not in (None, getattr(plan.settings, name)):
                raise InputError(f"{checkpoint}: this run has {name} {getattr(plan.settings, name)}, not {value}")
    else:
        first = start if start is None or isinstance(start, Model) else load_model(start)
        plan = make_plan(trees, dev_trees, first, vectors, extra=more, mapping=mapping, **settings)
        resume = bool(checkpoint and checkpoint.exists() and _continues(checkpoint, plan))
    for note in plan.notes:
        _log.warning(note)
    if resume and checkpoint:
        _log.warning("Resuming from %s, at step %d of %d.", checkpoint, summarise(checkpoint).step, plan.steps)
    model = _follow(TrainingRun(plan, device=device, checkpoint=checkpoint, resume=resume), progress)
    if spelling:
        model = add_spelling(model, device=device)
    if out and checkpoint:
        save_model(model, out, compact=compact)
        checkpoint.unlink(missing_ok=True)
    return model


def _trees(data: PathLike | Iterable[Tree], classes: int | None = None) -> Treebank:
    if isinstance(data, Iterable) and not isinstance(data, str):
        return Treebank.of(data, classes or 5)
    return read_treebank(data, classes=classes)


def _continues(checkpoint: Path, plan: Plan) -> bool:
    if summarise(checkpoint).identity == identity(plan):
        return True
    _log.warning("%s is from a run with other trees or settings; starting afresh.", checkpoint)
    return False


def _follow(run: TrainingRun, progress: Callable[[Plan, Snapshot], None] | None) -> Model:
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
