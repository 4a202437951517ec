"""Model files, and the models that come with Sentree."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..storage import PathLike
from ..tensor_files import SUFFIX, Tensors, from_group, halved, in_group, opened, weights_for, write_file
from .architectures import settings_for
from .model import Model
from .record import RunRecord
from .spelling import Spelling, spelling_program
from .vocabulary import Vocabulary

DEFAULT_MODEL = "rntn"


def bundled_models() -> dict[str, Path]:
    paths = Path(str(files("sentree.resources") / "models")).glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(paths, key=lambda path: (path.stem != DEFAULT_MODEL, path.stem))}


def load_model(model: PathLike = DEFAULT_MODEL) -> Model:
    """Opens a model file, or a bundled model by name."""
    path = bundled_models().get(model, model) if isinstance(model, str) else model
    if not Path(path).exists():
        raise InputError(f"{path}: there is no such model file; the bundled models are {', '.join(bundled_models())}")
    with opened(path, "model") as (description, tensors):
        return rebuild_model(description, tensors)


def save_model(model: Model, path: PathLike, *, compact: bool = False) -> None:
    """`compact` stores the weights in float16, which halves the file."""
    tensors = {**model.weights, **in_group("spelling", model.spelling.weights if model.spelling else {})}
    write_file(path, "model", describe_model(model), halved(tensors) if compact else tensors)


def describe_model(model: Model) -> dict[str, Any]:
    return {
        "settings": asdict(model.settings),
        "classes": model.classes,
        "data_hash": model.data_hash,
        "vectors": model.vectors,
        "record": model.record._asdict(),
        "alphabet": model.spelling.alphabet if model.spelling else None,
        "vocabulary": model.vocabulary.words,
    }


def rebuild_model(description: Mapping[str, Any], tensors: Tensors) -> Model:
    words, classes, alphabet = description["vocabulary"], description["classes"], description["alphabet"]
    if not words or not all(isinstance(word, str) for word in words) or not isinstance(classes, int) or classes < 2:
        raise ValueError("its vocabulary or classes make no sense")
    settings, spelling = settings_for(**description["settings"]), None
    record = RunRecord(**{name: tuple(map(float, points)) for name, points in description["record"].items()})
    if alphabet is not None:
        program = spelling_program(str(alphabet), settings.embed)
        spelling = Spelling(str(alphabet), settings.embed, weights_for(program, from_group("spelling", tensors)))
    model = Model(
        settings,
        Vocabulary(words),
        classes,
        {},
        description["data_hash"],
        str(description["vectors"]),
        record,
        spelling,
    )
    return replace(model, weights=weights_for(model.program, tensors))
