"""The ways that `predict` writes its results."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple, TextIO

import numpy as np

from ...data.predictions import Prediction, Predictions
from ...data.scales import class_names, class_signs
from ...data.trees import UNLABELLED, Treebank, check_scale
from ...data.writing import format_trees
from ...errors import InputError, Message, Option
from ...inspection.inspection import Inspection
from ...outputs import FileKind
from ...progress import Progress
from ...readers.importing import Imported
from ...readers.options import ReadOptions
from ...readers.records import Record
from ...readers.streaming import read_batches
from ...sheets import Sheet, as_text_cell, csv_row
from ...storage import PathLike
from ...text.parser import Parser
from ..requests import PredictionRequest
from .model import Model
from .scored_tables import scored_table

_DEEPEST_INDENT = 40


class Result(NamedTuple):
    prediction: Prediction
    unknown: list[int]
    record: Record | None  # the line or row that it came from; None in a file of trees


class Batch(NamedTuple):
    trees: Treebank
    predictions: Iterable[Prediction]
    results: Iterable[Result]  # the same, a sentence at a time


def _each(batches: Iterable[Batch]) -> Iterator[Result]:
    return chain.from_iterable(batch.results for batch in batches)


def _rounded(prediction: Prediction) -> list[list[float]]:
    return prediction.probabilities.astype(np.float64).round(7).tolist()  # type: ignore[no-any-return]


def _write_text(batches: Iterable[Batch], classes: int, out: TextIO) -> None:
    """Each sentence, with its phrases indented below it."""
    signs = class_signs(classes)
    names = class_names(classes)
    for prediction, unknown, _ in _each(batches):
        tree = prediction.tree
        labels = prediction.labels.tolist()
        chances = prediction.probabilities.max(1).tolist()
        for node in sorted(range(len(tree)), key=lambda node: (tree.spans[node][0], -node)):
            phrase = tree.text if node == tree.root else tree.short_phrase(node, 12)
            if not tree.children(node) and tree.spans[node][0] in unknown:
                phrase += "  (unknown word)"
            indent = "  " * min(tree.depths[node], _DEEPEST_INDENT)
            out.write(f"{signs[labels[node]]:>2} {names[labels[node]]:<13} {chances[node]:4.0%}  {indent}{phrase}\n")
        out.write("\n")


def _write_jsonl(batches: Iterable[Batch], _classes: int, out: TextIO) -> None:
    for prediction, unknown, source in _each(batches):
        tree = prediction.tree
        columns = zip(tree.spans, tree.labels, prediction.labels.tolist(), _rounded(prediction), strict=True)
        nodes: list[dict[str, Any]] = [
            {"span": span, "gold": None if gold == UNLABELLED else gold, "label": label, "probabilities": shares}
            for span, gold, label, shares in columns
        ]
        if isinstance(prediction, Inspection):
            states = zip(nodes, prediction.activations.tolist(), prediction.gradients.tolist(), strict=True)
            for node, activation, gradient in states:
                node.update(activation=activation, gradient=gradient)
        record: dict[str, Any] = {"tokens": tree.tokens, "label": prediction.label, "nodes": nodes, "unknown": unknown}
        if source:
            record["line"] = source.line
        out.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")


def _write_ptb(batches: Iterable[Batch], _classes: int, out: TextIO) -> None:
    for trees, predictions, _ in batches:
        assert isinstance(predictions, Predictions)  # inspections are written only as JSON
        out.write(format_trees(replace(trees, labels=predictions.labels.astype(np.int32))))


def _write_csv(batches: Iterable[Batch], classes: int, out: TextIO) -> None:
    table = csv.writer(out, lineterminator="\n")
    table.writerow(["sentence", "start", "end", "phrase", "gold", "label", *(f"p{label}" for label in range(classes))])
    for number, (prediction, *_) in enumerate(_each(batches), 1):
        tree = prediction.tree
        for node, (label, shares) in enumerate(zip(prediction.labels.tolist(), _rounded(prediction), strict=True)):
            gold = "" if tree.labels[node] == UNLABELLED else tree.labels[node]
            table.writerow([number, *tree.spans[node], as_text_cell(tree.phrase(node)), gold, label, *shares])


_NODE_WRITERS: dict[str, Callable[[Iterable[Batch], int, TextIO], None]] = {
    "text": _write_text,
    "jsonl": _write_jsonl,
    "ptb": _write_ptb,
    "csv": _write_csv,
}
FILE_KINDS = {
    "text": FileKind.TEXT,
    "jsonl": FileKind.JSON_LINES,
    "ptb": FileKind.TREES,
    "csv": FileKind.TABLE,
    "rows": FileKind.TABLE,
}
FORMATS = tuple(FILE_KINDS)
_SHOWING_GOLD = ("jsonl", "csv")


def write_predictions(
    model: Model,
    data: PathLike,
    out: TextIO,
    *,
    format: str,
    reading: ReadOptions,
    parser: Parser | None,
    split: str | None,
    whole_lines: bool,
    reparse: bool,
    states: bool,
    device: str,
    threads: int | None,
    progress: Progress,
    written: Callable[[int], None],
) -> None:
    """`progress` hears the reading, and `written` the number of sentences in each batch once it is in `out`."""
    if states and format != "jsonl":
        raise InputError(Message(Option("states"), " needs ", Option("format", "jsonl")))
    text_only = format not in _SHOWING_GOLD

    def batches() -> Iterator[Imported]:
        for batch in read_batches(data, reading, split, parser, whole_lines, reparse, progress, text_only):
            yield batch
            out.flush()
            written(len(batch.trees))

    if format == "rows":
        _write_rows((scored_table(model, batch, device=device, threads=threads) for batch in batches()), out)
        return
    predicted = (_predicted(model, batch, states, device, threads) for batch in batches())
    first = list(islice(predicted, 1))  # so that bad input is refused before even a header is written
    _NODE_WRITERS[format](chain(first, predicted), model.classes, out)


def predicted_rows(model: Model, request: PredictionRequest) -> Sheet:
    """All that the format `rows` writes, as one sheet."""
    batches = read_batches(
        request.data,
        request.reading,
        request.split,
        request.parser,
        request.whole_lines,
        request.reparse,
        request.progress,
        text_only=True,
    )
    sheets = []
    for batch in batches:
        sheets.append(scored_table(model, batch, device=request.device, threads=request.threads))
        request.written(len(batch.trees))
    header = sheets[0].header if sheets else []
    return Sheet("Scores", header, [row for sheet in sheets for row in sheet.rows])


def _write_rows(sheets: Iterable[Sheet], out: TextIO) -> None:
    table = csv.writer(out, lineterminator="\n")
    for number, sheet in enumerate(sheets):
        if number == 0:
            table.writerow(csv_row(sheet.header))
        table.writerows(map(csv_row, sheet.rows))


def _predicted(model: Model, batch: Imported, states: bool, device: str, threads: int | None) -> Batch:
    trees = batch.trees
    found: Iterable[Prediction]
    if states:
        if trees.labels.max(initial=-1) >= 0:
            check_scale(trees, model.classes)
        found = model.inspect_each(trees, device=device)
    else:
        found = model.predict(trees, device=device, threads=threads)
    sources = zip_longest(found, batch.records)
    results = (Result(one, model.unknown_words(one.tree), row) for one, row in sources)
    return Batch(trees, found, results)
