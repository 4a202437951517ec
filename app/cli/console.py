"""What commands share: reading the trees they are given, and talking on standard error."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from typing import Any

from tqdm import tqdm

from ...engine import InputError, Treebank, load_model, load_parser, read_treebank
from ...engine.progress import Progress
from ...engine.reading.options import ReadOptions
from ...engine.text.parser import Parser
from ...engine.treebank.overlap import overlap_note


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
