"""A user's own cell: running its file, and keeping what it records as data.

Python is run only by `load_cell`, and only on a file that the user has named. A model holds the recording.
"""

import json
import runpy
import traceback
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from ...kernels.ops import ProgramError, Weights
from ..errors import InputError, Problem
from ..storage import PathLike
from .architecture import Architecture, ModelKind
from .recording import Recording
from .recurrent import RecurrentNetwork
from .settings import Settings
from .trees import TreeNetwork

OWN_CELL = "custom"  # the `arch` of a model with one
CELL_SUFFIX = ".py"


def load_cell(path: PathLike) -> Architecture:
    """Runs the file, and returns its `CELL`. A fault is raised as an `InputError` that names the user's line."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such cell file")
    try:
        names = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise _at_users_line(error, str(path)) from error
    cell = names.get("CELL")
    if not isinstance(cell, Architecture):
        raise InputError(f"{path}: it must set CELL to a TreeNetwork or a RecurrentNetwork")
    return cell


def recorded(architecture: Architecture, settings: Settings) -> Architecture:
    """The same network for these settings, with recordings in place of the user's functions."""
    try:
        # Through JSON, so that what cannot be saved is refused now, and not after training.
        return architecture_from(json.loads(json.dumps(architecture_as_data(architecture, settings))), settings)
    except Exception as error:
        function = next(filter(callable, (getattr(architecture, one.name) for one in fields(architecture))), None)
        code = getattr(function, "__code__", None)
        if code is None:
            raise InputError(f"the cell {architecture.title!r} cannot be used: {error}") from error
        raise _at_users_line(error, code.co_filename, code.co_firstlineno) from error


def architecture_as_data(architecture: Architecture, settings: Settings) -> dict[str, Any]:
    facts = {one.name: getattr(architecture, one.name) for one in fields(architecture)} | architecture.recordings(
        settings
    )
    return {name: asdict(fact) if isinstance(fact, Recording | Weights) else fact for name, fact in facts.items()}


def architecture_from(data: Mapping[str, Any], settings: Settings) -> Architecture:
    """Raises `ProgramError`, `KeyError` or `TypeError` unless the data is a sound network with these settings."""
    facts = {
        **data,
        "title": str(data["title"]),
        "word_table": Weights(**data["word_table"]),
        "classifier": Weights(**data["classifier"]),
        "options": [str(option) for option in data["options"]],
        "largest_dim": int(data["largest_dim"]),
        **{name: dict(data[name]) for name in ("defaults", "pretrained_defaults", "learning_rates")},
    }
    architecture = _recurrent_network(facts) if "step" in data else _tree_network(facts)
    architecture.program(settings, words=1, classes=2)
    return architecture


def _tree_network(facts: dict[str, Any]) -> TreeNetwork:
    phrase = Recording(**facts["phrase"])
    facts["phrase"] = lambda ops, _settings: phrase.play(ops)
    if facts["word"] is not None:
        word = Recording(**facts["word"])
        facts["word"] = lambda ops, vector, _settings: word.play(ops, vector)
    return TreeNetwork(**facts)


def _recurrent_network(facts: dict[str, Any]) -> RecurrentNetwork:
    recording = Recording(**facts["step"])
    facts["step"] = lambda ops, step: recording.play(ops, step.state)
    facts["keeping"] = {gate: int(sign) for gate, sign in dict(facts["keeping"]).items()}
    return RecurrentNetwork(**facts)


def _at_users_line(error: BaseException, path: str, otherwise: int = 1) -> InputError:
    if isinstance(error, SyntaxError):
        return InputError(problems=[Problem(error.filename or path, error.lineno or 1, error.msg)])
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == path]
    cause = str(error) if isinstance(error, ProgramError | InputError) else f"{type(error).__name__}: {error}"
    return InputError(problems=[Problem(path, (lines[-1] if lines else None) or otherwise, cause)])


def same_recording(first: ModelKind, second: Architecture, settings: Settings) -> bool:
    return isinstance(first, Architecture) and first.recordings(settings) == second.recordings(settings)
