"""The kinds of network, by the names that `--arch` takes, and their settings."""

from typing import Any

from ...kernels.devices import default_threads
from ..errors import InputError
from .architecture import Architecture
from .cells.gru import GRU
from .cells.lstm import LSTM
from .cells.recursive import RECURSIVE
from .cells.rnn import RNN
from .cells.rntn import RNTN
from .cells.treelstm import TREE_LSTM
from .settings import OPTIONAL, Settings, adjustable, check_setting

ARCHITECTURES: dict[str, Architecture] = {
    "rntn": RNTN,
    "recursive": RECURSIVE,
    "treelstm": TREE_LSTM,
    "rnn": RNN,
    "gru": GRU,
    "lstm": LSTM,
}
DEFAULT_ARCHITECTURE = "rntn"

_USUAL: dict[str, Any] = {
    **OPTIONAL,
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
_USUAL_RATES = {"adagrad": 0.05, "sgd": 0.01, "adam": 0.001}


def architecture_named(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(f"there is no architecture {name!r}; choose from {', '.join(ARCHITECTURES)}")
    return ARCHITECTURES[name]


def settings_for(arch: str | None = None, *, pretrained: bool = False, **choices: Any) -> Settings:
    """The architecture's defaults, except for the choices that are not None."""
    arch = arch or DEFAULT_ARCHITECTURE
    architecture = architecture_named(arch)
    if unknown := choices.keys() - {setting.name for setting in adjustable()}:
        raise InputError(f"there is no setting {', '.join(sorted(unknown))}")
    chosen = {name: value for name, value in choices.items() if value is not None}
    values = {**_USUAL, "threads": default_threads(), **architecture.defaults}
    values |= {**architecture.pretrained_defaults, **chosen} if pretrained else chosen
    check_setting("optimizer", values["optimizer"])
    values.setdefault("learning_rate", {**_USUAL_RATES, **architecture.learning_rates}[values["optimizer"]])
    if architecture.words_are_nodes:
        values["embed"] = chosen.get("embed", values["dim"])
    settings = Settings(arch=arch, **values)
    _check_fit(settings, architecture)
    return settings


def _check_fit(settings: Settings, architecture: Architecture) -> None:
    for name, plain in OPTIONAL.items():
        if name not in architecture.options and getattr(settings, name) != plain:
            takers = ", ".join(arch for arch, other in ARCHITECTURES.items() if name in other.options)
            raise InputError(f"{settings.arch} has no setting {name}; it is for {takers}")
    if settings.dim > architecture.largest_dim:
        raise InputError(f"dim must be at most {architecture.largest_dim} for {settings.arch}")
    if architecture.words_are_nodes and settings.embed != settings.dim:
        raise InputError(f"in {settings.arch}, words and phrases have vectors of one size, so embed must equal dim")
