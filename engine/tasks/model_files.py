"""Model files, and the models that come with Sentree."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..networks.architectures import settings_for
from ..networks.network import Network
from ..networks.record import RunRecord
from ..networks.spelling import Spelling, spelling_program
from ..networks.vocabulary import Vocabulary
from ..storage import PathLike
from ..tensor_files import SUFFIX, Tensors, from_group, halved, in_group, opened, weights_for, write_file
from .sentiment.model import Model
from .sequences.kinds import describe_sequence_model, rebuild_sequence_model, stored_weights
from .sequences.model import SequenceModel

DEFAULT_MODEL = "rntn"


def bundled_models() -> dict[str, Path]:
    paths = Path(str(files("sentree.resources") / "models")).glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(paths, key=lambda path: (path.stem != DEFAULT_MODEL, path.stem))}


def load_model(model: PathLike = DEFAULT_MODEL) -> Any:
    """Opens a model file, or a bundled model by name. Its class depends on its task."""
    path = bundled_models().get(model, model) if isinstance(model, str) else model
    if not Path(path).exists():
        raise InputError(f"{path}: there is no such model file; the bundled models are {', '.join(bundled_models())}")
    with opened(path, "model") as (description, tensors):
        return rebuild_model(description, tensors)


def save_model(model: Network, path: PathLike, *, compact: bool = False) -> None:
    """`compact` stores the weights in float16, which halves the file."""
    tensors = {**stored_weights(model.weights), **spelling_tensors(model)}
    write_file(path, "model", describe_model(model), halved(tensors) if compact else tensors)


def spelling_tensors(model: Network) -> Tensors:
    return in_group("spelling", model.spelling.weights if isinstance(model, Model) and model.spelling else {})


def describe_model(model: Network) -> dict[str, Any]:
    return {
        "settings": asdict(model.settings),
        "classes": model.classes,
        "data_hash": model.data_hash,
        "vectors": model.vectors,
        "record": model.record._asdict(),
        "alphabet": model.spelling.alphabet if isinstance(model, Model) and model.spelling else None,
        "vocabulary": model.vocabulary.words,
        **(describe_sequence_model(model) if isinstance(model, SequenceModel) else {}),
    }


def rebuild_model(description: Mapping[str, Any], tensors: Tensors) -> Network:
    words = description["vocabulary"]
    classes = description["classes"]
    alphabet = description["alphabet"]
    if not words or not all(isinstance(word, str) for word in words) or not isinstance(classes, int) or classes < 2:
        raise ValueError("its vocabulary or classes make no sense")
    if not isinstance(description["record"], dict):
        raise ValueError("its record is not a table of curves")
    settings = settings_for(**description["settings"])
    spelling = None
    record = RunRecord(**{name: tuple(map(float, points)) for name, points in description["record"].items()})
    facts = {"data_hash": description["data_hash"], "vectors": str(description["vectors"]), "record": record}
    if settings.task != "sentiment":
        return rebuild_sequence_model(settings, description, tensors, **facts)
    if alphabet is not None:
        program = spelling_program(str(alphabet), settings.embed)
        spelling = Spelling(str(alphabet), settings.embed, weights_for(program, from_group("spelling", tensors)))
    model = Model(settings, Vocabulary(words), classes, {}, spelling=spelling, **facts)
    return replace(model, weights=weights_for(model.program, tensors))
