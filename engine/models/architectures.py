"""The kinds of network, by the names that `--arch` takes."""

from typing import Any

from ...kernels.devices import default_threads
from ..errors import InputError
from .architecture import Architecture
from .rntn import RNTN
from .settings import Settings, adjustable, check_setting

ARCHITECTURES: dict[str, Architecture] = {"rntn": RNTN}


def architecture_named(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(f"there is no architecture {name!r}; choose from {', '.join(ARCHITECTURES)}")
    return ARCHITECTURES[name]


def settings_for(arch: str | None = None, **choices: Any) -> Settings:
    """The architecture's defaults, except for the choices that are not None."""
    architecture = architecture_named(arch or "rntn")
    if unknown := choices.keys() - {setting.name for setting in adjustable()}:
        raise InputError(f"there is no setting {', '.join(sorted(unknown))}")
    chosen = {name: value for name, value in choices.items() if value is not None}
    values = {"optimizer": "adagrad", "seed": 0, "threads": default_threads(), **architecture.defaults, **chosen}
    check_setting("optimizer", values["optimizer"])
    values.setdefault("learning_rate", architecture.learning_rates[values["optimizer"]])
    values.setdefault("embed", values["dim"])
    settings = Settings(arch=arch or "rntn", **values)
    architecture.check(settings)
    return settings
