"""Models and checkpoints as safetensors files: tensors, and one JSON description in the metadata."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..errors import InputError
from ..storage import PathLike, write_atomically
from .architecture import WORD_TABLE
from .architectures import settings_for
from .model import Model
from .record import RunRecord
from .vocabulary import Vocabulary

FORMAT_VERSIONS = {"model": 1, "checkpoint": 1}
DEFAULT_MODEL = "rntn"
SUFFIX = ".safetensors"
# safetensors writes its metadata keys in a random order, so only a single key makes equal models equal files.
_METADATA_KEY = "sentree"

Tensors = Mapping[str, NDArray[Any]]


def bundled_models() -> dict[str, Path]:
    paths = Path(str(files("sentree.resources") / "models")).glob(f"*{SUFFIX}")
    return {path.stem: path for path in sorted(paths, key=lambda path: (path.stem != DEFAULT_MODEL, path.stem))}


def load_model(model: PathLike = DEFAULT_MODEL) -> Model:
    """Opens a model file, or a bundled model by name."""
    path = bundled_models().get(model, model) if isinstance(model, str) else model
    with opened(path, "model") as (description, tensors):
        return rebuild_model(description, tensors)


def save_model(model: Model, path: PathLike, *, compact: bool = False) -> None:
    """`compact` stores the word vectors in float16, which about halves the file."""
    words = model.weights[WORD_TABLE].astype(np.float16 if compact else np.float32, copy=False)
    write_file(path, "model", describe_model(model), {**model.weights, WORD_TABLE: words})


def describe_model(model: Model) -> dict[str, Any]:
    return {
        "settings": asdict(model.settings),
        "classes": model.classes,
        "data_hash": model.data_hash,
        "vectors": model.vectors,
        "record": model.record._asdict(),
        "vocabulary": model.vocabulary.words,
    }


def rebuild_model(description: Mapping[str, Any], tensors: Tensors) -> Model:
    words, classes = description["vocabulary"], description["classes"]
    if not words or not all(isinstance(word, str) for word in words) or not isinstance(classes, int) or classes < 2:
        raise ValueError("its vocabulary or classes make no sense")
    record = RunRecord(**{name: tuple(map(float, points)) for name, points in description["record"].items()})
    weights = {name: tensor.astype(np.float32, copy=False) for name, tensor in tensors.items()}
    model = Model(
        settings_for(**description["settings"]),
        Vocabulary(words),
        classes,
        weights,
        description["data_hash"],
        str(description["vectors"]),
        record,
    )
    for parameter in model.program.parameters:
        tensor = weights[parameter.name]
        if tensor.shape != parameter.shape:
            raise ValueError(f"{parameter.name} has the shape {tensor.shape}, not {parameter.shape}")
        if not np.isfinite(tensor).all():
            raise ValueError(f"{parameter.name} holds numbers that are not finite")
    return model


def write_file(path: PathLike, kind: str, description: Mapping[str, Any], tensors: Tensors) -> None:
    metadata = json.dumps({"format": kind, "version": FORMAT_VERSIONS[kind], **description}, ensure_ascii=False)
    contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    write_atomically(path, save(contiguous, {_METADATA_KEY: metadata}))


@contextmanager
def opened(path: PathLike, kind: str, with_tensors: bool = True) -> Iterator[tuple[dict[str, Any], Tensors]]:
    """Yields a file's description and tensors. Anything missing or malformed in them becomes an `InputError`."""
    if not Path(path).is_file():
        bundled = f"; the bundled models are {', '.join(bundled_models())}" if kind == "model" else ""
        raise InputError(f"{path}: there is no such {kind} file{bundled}")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if _METADATA_KEY not in metadata:
                raise InputError(f"a safetensors file, but not a Sentree {kind}")
            description = json.loads(metadata[_METADATA_KEY])
            if description["format"] != kind:
                raise InputError(f"this is a Sentree {description['format']}, not a {kind}")
            if description["version"] > FORMAT_VERSIONS[kind]:
                raise InputError(f"written by a newer Sentree (format {description['version']}); upgrade to open it")
            names = file.keys() if with_tensors else []
            tensors = {name: file.get_tensor(name) for name in names}
        yield description, tensors
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {error}") from error
    except SafetensorError as error:
        raise InputError(f"{path}: not a Sentree {kind}, or cut short ({error})") from error
    except KeyError as error:
        raise InputError(f"{path}: a damaged {kind}: it lacks {error}") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: a damaged {kind}: {error}") from error
