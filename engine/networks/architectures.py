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
from .chains import RecurrentNetwork
from .settings import OPTIONAL, TASKS, Settings, adjustable, check_setting

ARCHITECTURES: dict[str, Architecture] = {
    "rntn": RNTN,
    "recursive": RECURSIVE,
    "treelstm": TREE_LSTM,
    "rnn": RNN,
    "gru": GRU,
    "lstm": LSTM,
}
NGRAM = "ngram"

_USUAL: dict[str, Any] = {
    **OPTIONAL,
    "task": "sentiment",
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
_SEQUENCES: dict[str, Any] = {
    "optimizer": "adam",
    "dim": 128,
    "embed": 128,
    "batch": 32,
    "gain": 1.0,
    "root_weight": 1.0,
}
_BY_TASK: dict[str, dict[str, Any]] = {
    "lm": {"dim": 192, "embed": 192, "epochs": 8, "dropout": 0.55, "cell_dropout": 0.1, "clip": 20.0},
    "tag": {"epochs": 5, "dropout": 0.4, "cell_dropout": 0.2, "clip": 20.0},
    "seq2seq": {"epochs": 20, "dropout": 0.1, "cell_dropout": 0.0, "clip": 5.0},
}
_BY_CHARACTER: dict[str, dict[str, Any]] = {
    "lm": {"embed": 32, "dropout": 0.05, "cell_dropout": 0.05},
    "tag": {"embed": 32, "epochs": 10, "dropout": 0.05, "cell_dropout": 0.1},
    "seq2seq": {"embed": 32, "dropout": 0.0},
}
_ADAM_RATES = {"lm": 0.004, "tag": 0.003, "seq2seq": 0.005}


def architecture_named(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(f"there is no architecture {name!r}; choose from {', '.join(ARCHITECTURES)}")
    return ARCHITECTURES[name]


def architectures_for(task: str) -> dict[str, str]:
    """Their names and titles, the default first."""
    titles = {
        name: one.title
        for name, one in ARCHITECTURES.items()
        if task == "sentiment" or isinstance(one, RecurrentNetwork)
    }
    return (
        titles
        if task == "sentiment"
        else {"lstm": "", **titles} | ({NGRAM: "Kneser-Ney n-gram"} if task == "lm" else {})
    )


def options_of(arch: str, task: str) -> set[str]:
    """Which of the optional settings it has. A model that predicts the next token may not read from the end."""
    if arch == NGRAM:
        return {"level", "order", "discount"}
    own = set(ARCHITECTURES[arch].options) | ({"level"} if task != "sentiment" else set())
    return own - {"bidirectional"} | {"window"} if task == "lm" else own


def settings_for(arch: str | None = None, *, pretrained: bool = False, **choices: Any) -> Settings:
    """The defaults of the architecture and the task, except for the choices that are not None."""
    if unknown := choices.keys() - {setting.name for setting in adjustable()}:
        raise InputError(f"there is no setting {', '.join(sorted(unknown))}")
    chosen = {name: value for name, value in choices.items() if value is not None}
    check_setting("task", task := chosen.get("task", "sentiment"))
    arch = arch or next(iter(architectures_for(task)))
    architecture = architecture_named("lstm" if arch == NGRAM else arch)
    if arch not in architectures_for(task):
        raise InputError(
            f"{arch} is not for {TASKS[task]} (--task {task}); choose from {', '.join(architectures_for(task))}"
        )
    values = {**_USUAL, "threads": default_threads(), **architecture.defaults}
    if task != "sentiment":
        values |= _SEQUENCES | _BY_TASK[task] | (_BY_CHARACTER[task] if chosen.get("level") == "char" else {})
        values["gain"] = values["gain"] if arch != NGRAM else OPTIONAL["gain"]
    values |= {**architecture.pretrained_defaults, **chosen} if pretrained and task == "sentiment" else chosen
    check_setting("optimizer", values["optimizer"])
    rates = {
        **_USUAL_RATES,
        **architecture.learning_rates,
        **({"adam": _ADAM_RATES[task]} if task in _ADAM_RATES else {}),
    }
    values.setdefault("learning_rate", rates[values["optimizer"]])
    if architecture.words_are_nodes:
        values["embed"] = chosen.get("embed", values["dim"])
    settings = Settings(arch=arch, **values)
    _check_fit(settings, architecture)
    return settings


def _check_fit(settings: Settings, architecture: Architecture) -> None:
    arch = settings.arch
    task = settings.task
    if (task, settings.level) == ("sentiment", "char"):
        raise InputError("sentiment is read by word, as its trees' leaves are; level char is for lm, tag and seq2seq")
    for name, plain in OPTIONAL.items():
        if name not in options_of(arch, task) and getattr(settings, name) != plain:
            takers = ", ".join(other for other in architectures_for(task) if name in options_of(other, task))
            raise InputError(
                f"{arch} has no setting {name}" + (f"; it is for {takers}" if takers else f" in {TASKS[task]}")
            )
    if settings.dim > architecture.largest_dim:
        raise InputError(f"dim must be at most {architecture.largest_dim} for {arch}")
    if architecture.words_are_nodes and settings.embed != settings.dim:
        raise InputError(f"in {arch}, words and phrases have vectors of one size, so embed must equal dim")
