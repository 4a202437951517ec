"""Model files, and the models that come with Sentree."""

from importlib.resources import files
from pathlib import Path
from typing import Literal, overload

from ..errors import InputError
from ..networks.network import TrainedModel
from ..networks.predictor import Predictor
from ..storage import PathLike
from ..tensor_files import SUFFIX, halved, opened, write_file
from .registry import task_named
from .sentiment.model import Model

DEFAULT_MODEL = "rntn"


def bundled_models() -> dict[str, Path]:
    paths = Path(str(files("sentree.resources") / "models")).glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(paths, key=lambda path: (path.stem != DEFAULT_MODEL, path.stem))}


@overload
def load_model(model: Literal["rntn", "treelstm", "lstm"] = ...) -> Model: ...
@overload
def load_model(model: PathLike) -> TrainedModel: ...
@overload
def load_model[Kind: Predictor](model: PathLike, kind: type[Kind]) -> Kind: ...
def load_model(model: PathLike = DEFAULT_MODEL, kind: type[Predictor] = TrainedModel) -> Predictor:
    """Opens a model file, or a bundled model by name. With `kind`, a model of any other class is refused."""
    path = bundled_models().get(model, model) if isinstance(model, str) else model
    if not Path(path).exists():
        raise InputError(f"{path}: there is no such model file; the bundled models are {', '.join(bundled_models())}")
    with opened(path, "model") as (description, tensors):
        loaded = task_named(description["settings"].get("task")).load(description, tensors)
    return kind.required(loaded)


def save_model(model: Predictor, path: PathLike, *, compact: bool = False) -> None:
    """`compact` stores the weights in float16, which halves the file."""
    if not isinstance(model, TrainedModel):
        raise InputError(f"the {model.title} is not Sentree's own, so there is nothing to save")
    tensors = model.file_tensors()
    write_file(path, "model", model.file_description(), halved(tensors) if compact else tensors)
