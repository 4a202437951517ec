"""All the state of a run in one file, from which it goes on to the very same result."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...kernels.executor import Bank
from ..data.examples import Examples
from ..data.trees import Treebank
from ..errors import InputError
from ..networks.architectures import settings_for
from ..networks.network import Network
from ..networks.settings import Settings
from ..readers.places import lasting_name
from ..storage import PathLike
from ..tasks.model_files import describe_model, rebuild_model, spelling_tensors
from ..tasks.sentiment.model import for_sentiment
from ..tasks.sentiment.plan import Plan, divide
from ..tasks.sequences.batches import SequencePlan, divide_examples
from ..tasks.sequences.model import SequenceModel
from ..tensor_files import Tensors, from_group, in_group, opened, write_file
from .history import DevResult
from .plan import Course
from .trainer import Trainer

SUFFIX = ".checkpoint"
_BANKS = {"sgd": (), "adagrad": (Bank.SQUARES,), "adam": (Bank.MOMENTUM, Bank.SQUARES)}


@dataclass(frozen=True)
class Summary:
    """What can be told of a checkpoint without reading its weights."""

    path: Path
    source: str
    classes: int
    step: int
    steps: int
    identity: str
    settings: Settings

    @property
    def task(self) -> str:
        return self.settings.task

    @property
    def level(self) -> str:
        return self.settings.level


def identity(plan: Course) -> str:
    """Equal for plans that end in the same model."""
    digest = hashlib.sha256(json.dumps([asdict(plan.settings), plan.start.data_hash, plan.dev.fingerprint]).encode())
    for _, tensor in sorted(plan.start.weights.items()):
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def summarise(path: PathLike) -> Summary:
    with opened(path, "checkpoint", with_tensors=False) as (description, _):
        run = description["run"]
        return Summary(
            path=Path(path),
            source=str(run["source"]),
            classes=int(description["classes"]),
            step=int(run["step"]),
            steps=int(run["steps"]),
            identity=str(run["identity"]),
            settings=settings_for(**description["settings"]),
        )


def check_same_run(path: Path, plan: Course) -> None:
    """A slip in one option must not cost the hours that a checkpoint may hold."""
    try:
        stopped = summarise(path)
    except InputError as error:
        raise InputError(f"{error}. To train afresh, delete it") from error
    if stopped.identity == identity(plan):
        return
    theirs = asdict(stopped.settings)
    ours = asdict(plan.settings)
    changed = [f"{name} {theirs[name]}, not {ours[name]}" for name in ours if theirs[name] != ours[name]]
    difference = "; ".join(changed[:4]) or "other data, or another starting model"
    raise InputError(
        f"{path} holds a run that stopped at step {stopped.step:,} of {stopped.steps:,}, and had {difference}. "
        "Give --resume in place of the settings to go on with it, --restart to discard it, or another --out"
    )


def save_checkpoint(trainer: Trainer, run_identity: str, path: PathLike) -> None:
    plan = trainer.plan
    history = trainer.history
    groups: dict[str, Tensors] = {bank.name.lower(): trainer.executor.read(bank) for bank in _banks(plan)}
    groups |= {"best": trainer.best.weights, "history": {"sums": history.sums, "weight_norms": history.weight_norms}}
    run = {
        "identity": run_identity,
        "source": lasting_name(plan.train.source),
        "dev_hash": plan.dev.fingerprint,
        "step": trainer.step,
        "steps": plan.steps,
        "learning_rate": trainer.learning_rate,
        "best_epoch": trainer.best_epoch,
        "stride": history.stride,
        "dev": history.dev,
    }
    tensors = {name: one for group, members in groups.items() for name, one in in_group(group, members).items()}
    write_file(
        path, "checkpoint", {**describe_model(plan.start), "run": run}, {**tensors, **spelling_tensors(plan.start)}
    )


def resumed_plan(path: PathLike, data: Treebank, dev: Treebank | None = None, extra: Treebank | None = None) -> Plan:
    """The checkpoint's own settings, on trees that must be the ones it began with."""
    with opened(path, "checkpoint") as (description, tensors):
        train, dev, notes = divide(data, dev, extra, hold_out=description["run"]["dev_hash"] != data[:0].fingerprint)
        return _checked(Plan(train, dev, for_sentiment(_model(description, tensors, "weights")), notes), description)


def resumed_sequence_plan(path: PathLike, data: Examples, dev: Examples | None = None) -> SequencePlan:
    with opened(path, "checkpoint") as (description, tensors):
        train, dev, notes = divide_examples(data, dev)
        if not isinstance(model := _model(description, tensors, "weights"), SequenceModel):
            raise model.wrong_task(data.task)
        return _checked(SequencePlan(train, dev, model, notes), description)


def _checked[Resumed: Course](plan: Resumed, description: Mapping[str, Any]) -> Resumed:
    if (description["data_hash"], description["run"]["dev_hash"]) != (plan.train.fingerprint, plan.dev.fingerprint):
        raise InputError(f"this run was started on other {plan.unit} than those now in {plan.train.source}")
    return plan


def restore(trainer: Trainer, path: PathLike) -> None:
    with opened(path, "checkpoint") as (description, tensors):
        for bank in _banks(trainer.plan):
            trainer.executor.write(bank, _model(description, tensors, bank.name.lower()).weights)
        run = description["run"]
        history = trainer.history
        trainer.step = int(run["step"])
        trainer.best_epoch = int(run["best_epoch"])
        trainer.learning_rate = float(run["learning_rate"])
        trainer.best = replace(trainer.plan.start, weights=_model(description, tensors, "best").weights)
        history.stride = int(run["stride"])
        np.copyto(history.sums, tensors["history/sums"])
        np.copyto(history.weight_norms, tensors["history/weight_norms"])
        history.dev = [DevResult(epoch, trainer.plan.scores_from(scores)) for epoch, scores in run["dev"]]


def _banks(plan: Course) -> tuple[Bank, ...]:
    return Bank.WEIGHTS, Bank.AVERAGE, *_BANKS[plan.settings.optimizer]


def _model(description: Mapping[str, Any], tensors: Tensors, group: str) -> Network:
    return rebuild_model(description, {**tensors, **from_group(group, tensors)})
