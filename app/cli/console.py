"""What commands share: reading the trees they are given, and talking on standard error."""

import os
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from ...engine import InputError, Predictor, load_model, load_parser
from ...engine.outputs import FileKind, check_output, text_output
from ...engine.progress import Progress
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import STANDARD_INPUT, files_of
from ...engine.tasks.model_files import bundled_models
from ...engine.tasks.registry import task_named
from ...engine.tasks.task import Task
from ...engine.text.parser import Parser
from ...engine.training.plan import Dataset

_INPUT_OPTIONS = ("data", "dev", "extra", "vectors", "parser", "model", "start", "against", "arch")

tqdm.set_lock(threading.RLock())  # its own lock works across processes, and starts one to look after it


def say(message: str) -> None:
    tqdm.write(message, sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Yields a function to call with the share that is done."""
    shape = "{l_bar}{bar}| {remaining}"
    with tqdm(total=1.0, desc=title, leave=False, bar_format=shape, delay=0.5, disable=None) as bar:

        def progress(share: float) -> None:
            bar.update(share - bar.n)

        yield progress


def read_options(options: Namespace) -> ReadOptions:
    return ReadOptions(**{one.name: getattr(options, one.name) for one in fields(ReadOptions)})


def chosen_model(options: Namespace) -> Predictor:
    """A model knows its own task and level, so naming them only checks them."""
    model: Predictor = load_model(options.model)
    if options.task not in (None, model.task_name):
        raise model.wrong_task(task_named(options.task).model_class)
    if options.level not in (None, model.level):
        raise InputError(f"{options.model}: this model reads by {model.level}, not by {options.level}")
    return model


def chosen_parser(options: Namespace) -> Parser | None:
    return load_parser(options.parser) if options.parser else None


def read_data[Data: Dataset](
    options: Namespace, task: Task[Data, Any], path: str, level: str | None = None, like: Data | Predictor | None = None
) -> Data:
    with progress_bar("Reading") as progress:
        parser = chosen_parser(options)
        return task.read(path, read_options(options), level=level, like=like, parser=parser, progress=progress)


def check_out(options: Namespace, kind: FileKind) -> None:
    """Before any work: `--out` can be written, and nothing that the command reads would be lost to it."""
    inputs: list[Path] = []
    for name in _INPUT_OPTIONS:
        given = getattr(options, name, None) or []
        for one in given if isinstance(given, list) else [given]:
            inputs += files_of(bundled_models().get(one) or str(one))
    check_output(options.out, kind, inputs)
    if getattr(options, "data", None) == STANDARD_INPUT and _is_standard_input(options.out):
        raise InputError(f"{options.out}: this is an input, and would be lost; write to another name")


def _is_standard_input(path: str) -> bool:
    try:
        return Path(path).is_file() and os.path.samestat(os.fstat(sys.stdin.fileno()), Path(path).stat())
    except OSError:
        return False


@contextmanager
def results_stream(options: Namespace, kind: FileKind) -> Iterator[TextIO]:
    """The file that `--out` names, or else standard output."""
    if options.out in (None, "-"):
        yield sys.stdout
        return
    check_out(options, kind)
    with text_output(options.out, kind) as out:
        yield out
