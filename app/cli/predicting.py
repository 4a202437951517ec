"""The commands that take text or trees, from a file or a pipe: predict and convert."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from tqdm import tqdm

from ...engine import InputError, Model, Prediction
from ...engine.analysis.inspection import inspect_each
from ...engine.readiness import prepare
from ...engine.reading.importing import Imported
from ...engine.reading.streaming import reparsed, stream
from ...engine.sequences.model import SequenceModel
from ...engine.treebank.writing import format_trees
from ..memory import return_large_arrays
from . import sequences
from .console import chosen_model, chosen_parser, progress_bar, read_options
from .formats import FORMATS, Batch, Result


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


def _shown(batches: Iterable[Batch]) -> Iterator[Batch]:
    # A bar would tangle with results on the same terminal, and short jobs need none.
    with tqdm(unit=" sentences", delay=2, leave=False, disable=sys.stdout.isatty() or None) as bar:
        for batch in batches:
            yield batch
            sys.stdout.flush()
            bar.update(len(batch.trees))


def predict(options: Namespace) -> None:
    if isinstance(model := chosen_model(options), SequenceModel):
        sequences.predict(options, model)
        return
    if options.beam is not None:
        raise model.wrong_task("seq2seq")
    if options.states and options.format not in (None, "jsonl"):
        raise InputError("--states needs --format jsonl")
    batches = (_predicted(options, model, batch) for batch in read_batches(options))
    first = list(islice(batches, 1))  # so that bad input is refused before even a header is written
    write = FORMATS[options.format or ("jsonl" if options.states else "text")]
    write(_shown(chain(first, batches)), model.classes, sys.stdout)


def convert(options: Namespace) -> None:
    sys.stdout.writelines(format_trees(batch.trees) for batch in read_batches(options))
