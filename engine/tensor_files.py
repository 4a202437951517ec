"""Sentree's safetensors files: tensors, and one versioned JSON description in the metadata."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..kernels.graph import Floats
from ..kernels.program import Program
from .errors import InputError
from .outputs import FileKind, write_output
from .storage import PathLike

FORMAT_VERSIONS = {"model": 2, "checkpoint": 2, "parser": 1}
SUFFIX = ".safetensors"
# safetensors writes its metadata keys in a random order, so only a single key makes equal models equal files.
_METADATA_KEY = "sentree"

Tensors = Mapping[str, NDArray[Any]]


def in_group(group: str, tensors: Tensors) -> Tensors:
    return {f"{group}/{name}": tensor for name, tensor in tensors.items()}


def from_group(group: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(f"{group}/"): one for name, one in tensors.items() if name.startswith(f"{group}/")}


def halved(tensors: Tensors) -> Tensors:
    """In float16, where that can hold them."""
    largest = np.finfo(np.float16).max
    fit = {name for name, one in tensors.items() if one.dtype.kind == "f" and np.abs(one).max() < largest}
    return {name: one.astype(np.float16) if name in fit else one for name, one in tensors.items()}


def weights_for(program: Program, tensors: Tensors) -> dict[str, Floats]:
    """The program's parameters, checked, for use within `opened`."""
    weights = {one.name: tensors[one.name].astype(np.float32, copy=False) for one in program.parameters}
    for parameter in program.parameters:
        if weights[parameter.name].shape != parameter.shape:
            raise ValueError(f"{parameter.name} has the shape {weights[parameter.name].shape}, not {parameter.shape}")
        if not np.isfinite(weights[parameter.name]).all():
            raise ValueError(f"{parameter.name} holds numbers that are not finite")
    return weights


def write_file(path: PathLike, kind: str, description: Mapping[str, Any], tensors: Tensors) -> None:
    metadata = json.dumps({"format": kind, "version": FORMAT_VERSIONS[kind], **description}, ensure_ascii=False)
    contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    write_output(path, FileKind[kind.upper()], save(contiguous, {_METADATA_KEY: metadata}))


@contextmanager
def opened(path: PathLike, kind: str, with_tensors: bool = True) -> Iterator[tuple[dict[str, Any], Tensors]]:
    """Yields a file's description and tensors. Anything missing or malformed in them becomes an `InputError`."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such {kind} file")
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
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path}: a damaged {kind}: {error}") from error
