"""What commands share: reading the trees they are given, and talking on standard error."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

from ...engine import InputError, Treebank, load_model, load_parser, read_treebank
from ...engine.data.overlap import overlap_note
from ...engine.outputs import FileKind, check_output, text_output
from ...engine.progress import Progress
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import STANDARD_INPUT, files_of
from ...engine.tasks.model_files import bundled_models
from ...engine.text.parser import Parser

_INPUT_OPTIONS = ("data", "dev", "extra", "vectors", "parser", "model", "start", "against")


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


def chosen_model(options: Namespace) -> Any:
    """A model knows its own task and level, so naming them only checks them."""
    model = load_model(options.model)
    if options.task not in (None, model.settings.task):
        raise model.wrong_task(options.task)
    if options.level not in (None, model.settings.level):
        raise InputError(f"{options.model}: this model reads by {model.settings.level}, not by {options.level}")
    return model


def chosen_parser(options: Namespace) -> Parser | None:
    return load_parser(options.parser) if options.parser else None


def read_file(options: Namespace, path: str, **changes: Any) -> Treebank:
    with progress_bar("Reading") as progress:
        return read_treebank(
            path, parser=chosen_parser(options), progress=progress, **asdict(read_options(options)) | changes
        )


def read_trees(options: Namespace, split: str | None = None, usual_split: str | None = None) -> Treebank:
    """Data that has no splits to choose among is taken whole."""
    trees = read_file(options, options.data)
    if not ((split := split or usual_split) and trees.splits):
        return trees
    if (
        split != "train"
        and "train" in trees.splits
        and (note := overlap_note(trees.split("train"), {split: trees.split(split)}))
    ):
        say(note)
    return trees.split(split)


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
