"""All the state of a run in one file, from which it goes on to the very same result."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from ...kernels.executor import Bank
from ..errors import InputError
from ..networks.network import Network
from ..networks.settings import Settings, complete_settings
from ..readers.places import lasting_name
from ..storage import PathLike
from ..tensor_files import from_group, in_group, opened, weights_for, write_file
from .history import DevResult
from .plan import AnyPlan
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


def identity(plan: AnyPlan) -> str:
    """Equal for plans that end in the same model."""
    facts = [asdict(plan.settings), plan.start.data_hash, plan.dev.fingerprint]
    if own_cell := plan.start.file_description().get("cell"):
        facts.append(own_cell)
    digest = hashlib.sha256(json.dumps(facts).encode())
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
            settings=complete_settings(description["settings"]),
        )


def check_same_run(path: Path, settings: Settings, run_identity: str) -> None:
    """A slip in one option must not cost the hours that a checkpoint may hold."""
    try:
        stopped = summarise(path)
    except InputError as error:
        raise InputError(f"{error}. To train afresh, delete it") from error
    if stopped.identity == run_identity:
        return
    theirs = asdict(stopped.settings)
    ours = asdict(settings)
    changed = [f"{name} {theirs[name]}, not {ours[name]}" for name in ours if theirs[name] != ours[name]]
    difference = "; ".join(changed[:4]) or "other data, another cell or another starting model"
    raise InputError(
        f"{path} holds a run that stopped at step {stopped.step:,} of {stopped.steps:,}, and had {difference}. "
        "Give --resume in place of the settings to go on with it, --restart to discard it, or another --out"
    )


def save_checkpoint(trainer: Trainer, run_identity: str, path: PathLike) -> None:
    plan = trainer.plan
    history = trainer.history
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
        "dev_loss": history.dev_loss,
    }
    tensors = {
        **plan.start.helper_tensors(),
        **in_group("best", trainer.best.weights),
        **in_group("history", {"sums": history.sums, "weight_norms": history.weight_norms}),
    }
    for bank in _banks(plan):
        tensors.update(in_group(bank.name.lower(), trainer.executor.read(bank)))
    write_file(path, "checkpoint", {**plan.start.file_description(), "run": run}, tensors)


def restore(trainer: Trainer, path: PathLike) -> None:
    start: Network = trainer.plan.start
    history = trainer.history
    with opened(path, "checkpoint") as (description, tensors):
        for bank in _banks(trainer.plan):
            trainer.executor.write(bank, weights_for(start.program, from_group(bank.name.lower(), tensors)))
        run = description["run"]
        trainer.step = int(run["step"])
        trainer.best_epoch = int(run["best_epoch"])
        trainer.learning_rate = float(run["learning_rate"])
        trainer.best = start.with_weights(from_group("best", tensors))
        history.stride = int(run["stride"])
        np.copyto(history.sums, tensors["history/sums"])
        np.copyto(history.weight_norms, tensors["history/weight_norms"])
        history.dev = [DevResult(epoch, trainer.batch_source.scores_from(scores)) for epoch, scores in run["dev"]]
        history.dev_loss = [float(loss) for loss in run.get("dev_loss", ())]


def _banks(plan: AnyPlan) -> tuple[Bank, ...]:
    return Bank.WEIGHTS, Bank.AVERAGE, *_BANKS[plan.settings.optimizer]
