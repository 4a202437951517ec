"""All the state of a run in one file, from which it goes on to the very same result."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...kernels.executor import Bank
from ..analysis.metrics import Accuracy, Scores
from ..errors import InputError
from ..models.files import describe_model, rebuild_model
from ..models.model import Model
from ..reading.places import lasting_name
from ..storage import PathLike
from ..tensor_files import Tensors, from_group, in_group, opened, write_file
from ..treebank.trees import Treebank
from .history import DevResult
from .plan import Plan, divide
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


def identity(plan: Plan) -> str:
    """Equal for plans that end in the same model."""
    digest = hashlib.sha256(json.dumps([asdict(plan.settings), plan.start.data_hash, plan.dev.fingerprint]).encode())
    for _, tensor in sorted(plan.start.weights.items()):
        digest.update(tensor.tobytes())
    return digest.hexdigest()


def summarise(path: PathLike) -> Summary:
    with opened(path, "checkpoint", with_tensors=False) as (description, _):
        run = description["run"]
        return Summary(Path(path), run["source"], description["classes"], run["step"], run["steps"], run["identity"])


def save_checkpoint(trainer: Trainer, run_identity: str, path: PathLike) -> None:
    plan, history = trainer.plan, trainer.history
    groups: dict[str, Tensors] = {bank.name.lower(): trainer.executor.read(bank) for bank in _banks(plan)}
    groups |= {"best": trainer.best.weights, "history": {"sums": history.sums, "weight_norms": history.weight_norms}}
    groups["spelling"] = plan.start.spelling.weights if plan.start.spelling else {}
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
    write_file(path, "checkpoint", {**describe_model(plan.start), "run": run}, tensors)


def resumed_plan(path: PathLike, data: Treebank, dev: Treebank | None = None, extra: Treebank | None = None) -> Plan:
    """The checkpoint's own settings, on trees that must be the ones it began with."""
    with opened(path, "checkpoint") as (description, tensors):
        train, dev, notes = divide(data, dev, extra, hold_out=description["run"]["dev_hash"] != data[:0].fingerprint)
        if (description["data_hash"], description["run"]["dev_hash"]) != (train.fingerprint, dev.fingerprint):
            raise InputError(f"this run was started on other trees than those now in {data.source}")
        return Plan(train, dev, _model(description, tensors, "weights"), notes)


def restore(trainer: Trainer, path: PathLike) -> None:
    with opened(path, "checkpoint") as (description, tensors):
        for bank in _banks(trainer.plan):
            trainer.executor.write(bank, _model(description, tensors, bank.name.lower()).weights)
        run, history = description["run"], trainer.history
        trainer.step, trainer.best_epoch = int(run["step"]), int(run["best_epoch"])
        trainer.learning_rate = float(run["learning_rate"])
        trainer.best = replace(trainer.plan.start, weights=_model(description, tensors, "best").weights)
        history.stride = int(run["stride"])
        np.copyto(history.sums, tensors["history/sums"])
        np.copyto(history.weight_norms, tensors["history/weight_norms"])
        history.dev = [DevResult(epoch, Scores(*(Accuracy(*pair) for pair in scores))) for epoch, scores in run["dev"]]


def _banks(plan: Plan) -> tuple[Bank, ...]:
    return Bank.WEIGHTS, Bank.AVERAGE, *_BANKS[plan.settings.optimizer]


def _model(description: Mapping[str, Any], tensors: Tensors, group: str) -> Model:
    return rebuild_model(description, {**tensors, **from_group(group, tensors)})
