"""Everything that decides which model a training run yields. One table feeds the command line and the dialog."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

from ...kernels.devices import MAX_THREADS
from ..errors import InputError

TASKS = {"sentiment": "sentiment", "lm": "language modelling", "tag": "tagging", "seq2seq": "encoding and decoding"}
LEVELS = ("word", "char")
OPTIMIZERS = ("adagrad", "sgd", "adam")


def _setting(title: str, about: str, low: float = 0, high: float = 0, choices: tuple[str, ...] = ()) -> Any:
    return field(metadata={"title": title, "about": about, "low": low, "high": high, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """Complete and checked. `architectures.settings_for` fills in an architecture's defaults."""

    arch: str
    task: str = _setting("Task", "what the network learns to do", choices=tuple(TASKS))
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
OPTIONAL: dict[str, Any] = {"layers": 1, "bidirectional": False, "activation": "tanh", "init": "random", "gain": 1.0}
OPTIONAL |= {"level": "word", "order": 0, "discount": 0.0, "window": 50}
# Settings that fix what the weights mean, so training a model further cannot change them.
STRUCTURAL = ("arch", "task", "level", "dim", "embed", "layers", "bidirectional", "activation")


def adjustable() -> tuple[Field[Any], ...]:
    return tuple(setting for setting in fields(Settings) if setting.metadata)


def check_setting(name: str, value: object) -> None:
    setting = Settings.__dataclass_fields__[name]
    limits: Mapping[str, Any] = setting.metadata
    if choices := (False, True) if setting.type is bool else limits["choices"]:
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
    elif not isinstance(value, int if setting.type is int else int | float) or not (
        limits["low"] <= value <= limits["high"]
    ):
        kind = "a whole number" if setting.type is int else "a number"
        raise InputError(f"{name} must be {kind} from {limits['low']:,} to {limits['high']:,}, not {value!r}")
