"""The commands that take text or trees, from a file or a pipe: predict and convert."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from ...engine import Model
from ...engine.data.writing import format_trees
from ...engine.outputs import FileKind
from ...engine.readers import streaming
from ...engine.readers.importing import Imported
from ...engine.tasks.sentiment.formats import FILE_KINDS, write_predictions
from ...engine.tasks.sequences.model import SequenceModel
from ..memory import return_large_arrays
from . import sequences
from .console import chosen_model, chosen_parser, progress_bar, read_options, results_stream

_FORMAT_BY_SUFFIX = {".csv": "rows", ".jsonl": "jsonl"}


def read_batches(options: Namespace) -> Iterator[Imported]:
    return_large_arrays()
    parser = chosen_parser(options)
    with progress_bar("Reading") as progress:
        batches = streaming.read_batches(
            options.data, read_options(options), options.split, parser, options.whole_lines, options.reparse, progress
        )
        first = list(islice(batches, 1))
    yield from chain(first, batches)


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
    return_large_arrays()
    # A bar would tangle with results on the same terminal, and short jobs need none.
    counter = tqdm(unit=" sentences", delay=2, leave=False, disable=out.isatty() or None)
    with counter, ExitStack() as reading:

        def written(sentences: int) -> None:
            reading.close()
            counter.update(sentences)

        write_predictions(
            model,
            options.data,
            out,
            format=options.format,
            reading=read_options(options),
            parser=chosen_parser(options),
            split=options.split,
            whole_lines=options.whole_lines,
            reparse=options.reparse,
            states=options.states,
            device=options.device,
            threads=options.threads,
            progress=reading.enter_context(progress_bar("Reading")),
            written=written,
        )


def convert(options: Namespace) -> None:
    with results_stream(options, FileKind.TREES) as out:
        out.writelines(format_trees(batch.trees) for batch in read_batches(options))
