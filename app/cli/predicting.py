"""The commands that write text or trees: predict, generate and convert."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

from tqdm import tqdm

from ...engine import InputError, LanguageModel, Model, Predictor, load_model
from ...engine.data.writing import format_trees
from ...engine.outputs import FileKind
from ...engine.readers import streaming
from ...engine.readers.importing import Imported
from ...engine.sheets import table_kind, write_table
from ...engine.tasks.registry import task_of
from ...engine.tasks.requests import PredictionRequest
from ...engine.tasks.sentiment.formats import FILE_KINDS, predicted_rows
from ..memory import return_large_arrays
from .console import check_out, chosen_model, chosen_parser, progress_bar, read_options, results_stream

_FORMAT_BY_SUFFIX = {".csv": "rows", ".xlsx": "rows", ".jsonl": "jsonl"}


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
    wanted = _format_wanted(options)
    return_large_arrays()
    if options.out and table_kind(options.out) is FileKind.WORKBOOK:
        _predict_into_workbook(model, options, wanted)
        return
    with results_stream(options, FILE_KINDS[wanted]) as out, _request(options, wanted, out.isatty()) as request:
        task_of(model).write_predictions(model, request, out)


def _predict_into_workbook(model: Predictor, options: Namespace, wanted: str) -> None:
    if wanted != "rows" or options.states or options.beam is not None or not isinstance(model, Model):
        raise InputError(
            f"{options.out}: a workbook holds only a sentiment model's rows; write to another kind of file"
        )
    check_out(options, FileKind.WORKBOOK)
    with _request(options, wanted, to_terminal=False) as request:
        write_table(predicted_rows(model, request), options.out)


@contextmanager
def _request(options: Namespace, wanted: str, to_terminal: bool) -> Iterator[PredictionRequest]:
    # A bar would tangle with results on the same terminal, and short jobs need none.
    counter = tqdm(unit=" sentences", delay=2, leave=False, disable=to_terminal or None)
    with counter, ExitStack() as reading:

        def written(sentences: int) -> None:
            reading.close()
            counter.update(sentences)

        yield PredictionRequest(
            data=options.data,
            format=wanted,
            reading=read_options(options),
            parser=chosen_parser(options),
            split=options.split,
            whole_lines=options.whole_lines,
            reparse=options.reparse,
            states=options.states,
            beam=options.beam,
            device=options.device,
            threads=options.threads,
            progress=reading.enter_context(progress_bar("Reading")),
            written=written,
        )


def generate(options: Namespace) -> None:
    model = load_model(options.model, LanguageModel)
    with progress_bar("Sampling") as progress:
        text = model.sample(
            options.prompt, options.length, options.temperature, options.seed, device=options.device, progress=progress
        )
    print(model.continued(options.prompt, text))


def convert(options: Namespace) -> None:
    with results_stream(options, FileKind.TREES) as out:
        out.writelines(format_trees(batch.trees) for batch in read_batches(options))
