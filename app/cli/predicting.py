"""The commands that take text or trees, from a file or a pipe: predict and convert."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from ...engine import InputError, Model, Prediction
from ...engine.data.writing import format_trees
from ...engine.inspection.inspection import inspect_each
from ...engine.outputs import FileKind
from ...engine.readers.importing import Imported
from ...engine.readers.streaming import reparsed, stream
from ...engine.readiness import prepare
from ...engine.tasks.sentiment.formats import FILE_KINDS, Batch
from ...engine.tasks.sequences.model import SequenceModel
from ..drawing.export import FORMATS
from ..memory import return_large_arrays
from . import sequences
from .console import chosen_model, chosen_parser, progress_bar, read_options, results_stream
from .sequences import Result

_FORMAT_BY_SUFFIX = {".csv": "rows", ".jsonl": "jsonl"}


def read_batches(options: Namespace) -> Iterator[Imported]:
    return_large_arrays()
    parser, how = chosen_parser(options), read_options(options)
    with progress_bar("Reading") as progress:
        batches = stream(options.data, how, options.split, parser, options.whole_lines, progress)
        first = list(islice(batches, 1))
    for batch in chain(first, batches):
        batch.tell()
        yield batch._replace(trees=reparsed(batch.trees, parser)) if options.reparse else batch


def _predicted(options: Namespace, model: Model, batch: Imported) -> Batch:
    prepare(options.device)
    trees = batch.trees
    found: Iterable[Prediction]
    if options.states:
        if trees.labels.max(initial=-1) >= 0:
            model.check_scale(trees)
        found = inspect_each(model, trees, device=options.device)
    else:
        found = model.predict(trees, device=options.device, threads=options.threads)
    sources = zip_longest(found, batch.records)
    results = (Result(one, model.unknown_words(one.tree), row, batch.columns) for one, row in sources)
    return Batch(trees, found, results)


def _shown(batches: Iterable[Batch], out: TextIO) -> Iterator[Batch]:
    # A bar would tangle with results on the same terminal, and short jobs need none.
    with tqdm(unit=" sentences", delay=2, leave=False, disable=out.isatty() or None) as bar:
        for batch in batches:
            yield batch
            out.flush()
            bar.update(len(batch.trees))


def _format_wanted(options: Namespace) -> str:
    if options.format:
        return str(options.format)
    by_suffix = _FORMAT_BY_SUFFIX.get(Path(options.out or "").suffix.lower(), "text")
    return "jsonl" if options.states else by_suffix


def predict(options: Namespace) -> None:
    model = chosen_model(options)
    options.format = _format_wanted(options)
    with results_stream(options, FILE_KINDS[options.format]) as out:
        if isinstance(model, SequenceModel):
            sequences.predict(options, model, out)
        else:
            _predict_sentiment(options, model, out)


def _predict_sentiment(options: Namespace, model: Model, out: TextIO) -> None:
    if options.beam is not None:
        raise model.wrong_task("seq2seq")
    if options.states and options.format != "jsonl":
        raise InputError("--states needs --format jsonl")
    batches = (_predicted(options, model, batch) for batch in read_batches(options))
    first = list(islice(batches, 1))  # so that bad input is refused before even a header is written
    FORMATS[options.format](_shown(chain(first, batches), out), model.classes, out)


def convert(options: Namespace) -> None:
    with results_stream(options, FileKind.TREES) as out:
        out.writelines(format_trees(batch.trees) for batch in read_batches(options))
