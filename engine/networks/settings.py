"""Everything that decides which model a training run yields. One table feeds the command line and the dialog."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

from ...kernels.devices import MAX_THREADS, default_threads
from ..errors import InputError

LEVELS = ("word", "char")
OPTIMIZERS = ("adagrad", "sgd", "adam")


def _setting(title: str, about: str, low: float = 0, high: float = 0, choices: tuple[str, ...] = ()) -> Any:
    return field(metadata={"title": title, "about": about, "low": low, "high": high, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """Complete and checked. `Task.settings` fills in the defaults."""

    arch: str
    task: str
    level: str = _setting("Read by", "whether a token is a word or a character", choices=LEVELS)
    order: int = _setting("Order", "the n of an n-gram model; 0 for the best on dev", 0, 12)
    discount: float = _setting("Discount", "Kneser-Ney's one discount; 0 to estimate three", 0, 1)
    dim: int = _setting("Vector size", "units in each node's vector", 1, 1024)
    embed: int = _setting("Word vector size", "units in each word's vector", 1, 4096)
    layers: int = _setting("Layers", "recurrent layers, each reading the one below", 1, 4)
    bidirectional: bool = _setting("Bidirectional", "read each phrase from its end as well")
    activation: str = _setting("Activation", "the simple RNN's nonlinearity", choices=("tanh", "sigmoid", "relu"))
    init: str = _setting("Recurrent weights", "how the simple RNN's begin", choices=("random", "identity"))
    gain: float = _setting("Gain", "scales the first recurrent weights: below 1 gradients vanish sooner", 0, 100)
    window: int = _setting("Window", "tokens of running text that a gradient goes back through", 1, 1000)
    epochs: int = _setting("Epochs", "passes over the training data", 1, 1_000_000)
    batch: int = _setting("Batch", "examples for each step", 1, 1_000_000)
    optimizer: str = _setting("Optimiser", "how gradients become steps", choices=OPTIMIZERS)
    learning_rate: float = _setting("Learning rate", "the size of a step", 0, 1e30)
    word_rate: float = _setting("Word rate", "times the learning rate, for word vectors; 0 keeps them fixed", 0, 1000)
    l2: float = _setting("L2", "weight decay on the composition weights", 0, 1000)
    clip: float = _setting("Gradient clipping", "the largest gradient norm; 0 for no limit", 0, 1e30)
    dropout: float = _setting("Word dropout", "share of each word vector's units dropped in training", 0, 0.95)
    cell_dropout: float = _setting("Cell dropout", "the same for candidates and the classifier's input", 0, 0.95)
    root_weight: float = _setting("Root weight", "how many times a whole sentence's loss counts", 0, 1000)
    seed: int = _setting("Seed", "decides the first weights, the order of trees and dropout", 0, 2**31 - 1)
    threads: int = _setting("Threads", "CPU threads; the same count and seed give the same model", 1, MAX_THREADS)

    def __post_init__(self) -> None:
        for setting in adjustable():
            check_setting(setting.name, getattr(self, setting.name))


# Settings that only some architectures or tasks have, with the values they keep in the others.
OPTIONAL: dict[str, Any] = {
    "layers": 1,
    "bidirectional": False,
    "activation": "tanh",
    "init": "random",
    "gain": 1.0,
    "level": "word",
    "order": 0,
    "discount": 0.0,
    "window": 50,
}
# Settings that fix what the weights mean, so training a model further cannot change them.
STRUCTURAL = ("level", "dim", "embed", "layers", "bidirectional", "activation")


_USUAL: dict[str, Any] = {
    **OPTIONAL,
    "arch": "",
    "task": "",
    "dim": 150,
    "embed": 300,
    "epochs": 10,
    "batch": 25,
    "optimizer": "adagrad",
    "word_rate": 1.0,
    "l2": 0.0,
    "clip": 50.0,
    "dropout": 0.45,
    "cell_dropout": 0.15,
    "root_weight": 2.0,
    "seed": 0,
}
_USUAL_LEARNING_RATES = {"adagrad": 0.05, "sgd": 0.01, "adam": 0.001}


def complete_settings(values: Mapping[str, Any], learning_rates: Mapping[str, float] | None = None) -> Settings:
    """With the usual value for each that is not given. The learning rate follows the optimiser."""
    if unknown := values.keys() - Settings.__dataclass_fields__.keys():
        raise InputError(f"there is no setting {', '.join(sorted(unknown))}")
    complete = {**_USUAL, "threads": default_threads(), **values}
    check_setting("optimizer", complete["optimizer"])
    rates = {**_USUAL_LEARNING_RATES, **(learning_rates or {})}
    complete.setdefault("learning_rate", rates[complete["optimizer"]])
    return Settings(**complete)


def adjustable() -> tuple[Field[Any], ...]:
    return tuple(setting for setting in fields(Settings) if setting.metadata)


def check_setting(name: str, value: object) -> None:
    setting = Settings.__dataclass_fields__[name]
    limits: Mapping[str, Any] = setting.metadata
    choices = (False, True) if setting.type is bool else limits["choices"]
    if choices:
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
        return
    whole = setting.type is int
    if not isinstance(value, int if whole else int | float) or not limits["low"] <= value <= limits["high"]:
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {limits['low']:,} to {limits['high']:,}, not {value!r}")
