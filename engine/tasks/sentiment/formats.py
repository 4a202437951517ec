"""The ways that `predict` writes its results."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple, TextIO

import numpy as np

from ...data.predictions import Prediction, Predictions
from ...data.scales import class_names, class_signs
from ...data.trees import UNLABELLED, Treebank, check_scale
from ...data.writing import format_trees
from ...errors import InputError
from ...inspection.inspection import Inspection
from ...outputs import FileKind
from ...progress import Progress
from ...readers.importing import Imported
from ...readers.options import ReadOptions
from ...readers.records import Record
from ...readers.streaming import read_batches
from ...sheets import as_text_cell, csv_row
from ...storage import PathLike
from ...text.parser import Parser
from .model import Model

_DEEPEST_INDENT = 40


class Result(NamedTuple):
    prediction: Prediction
    unknown: list[int]
    record: Record | None  # the line or row that it came from; None in a file of trees
    columns: Sequence[str]  # of the table that it came from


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
    for prediction, unknown, *_ in _each(batches):
        tree = prediction.tree
        labels = prediction.labels.tolist()
        chances = prediction.probabilities.max(1).tolist()
        for node in sorted(range(len(tree)), key=lambda node: (tree.spans[node][0], -node)):
            phrase = tree.text if node == tree.root else tree.short_phrase(node, 12)
            phrase += "  (unknown word)" * (not tree.children(node) and tree.spans[node][0] in unknown)
            indent = "  " * min(tree.depths[node], _DEEPEST_INDENT)
            out.write(f"{signs[labels[node]]:>2} {names[labels[node]]:<13} {chances[node]:4.0%}  {indent}{phrase}\n")
        out.write("\n")


def _write_jsonl(batches: Iterable[Batch], _classes: int, out: TextIO) -> None:
    for prediction, unknown, source, _ in _each(batches):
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


def _write_rows(batches: Iterable[Batch], classes: int, out: TextIO) -> None:
    """Whole sentences only, after a table's own columns if they came from one."""
    table = csv.writer(out, lineterminator="\n")
    names = class_names(classes)
    written = None
    added = ["predicted", "predicted_name", "predicted_sentiment", *(f"p{label}" for label in range(classes))]
    for prediction, _, record, columns in _each(batches):
        if written is None:
            table.writerow(csv_row([*(written := columns or ["text"]), *added]))
        own = record.cells if record and len(record.cells) == len(written) else [prediction.tree.text]
        figures = np.append(prediction.sentiment[-1], prediction.probabilities[-1]).astype(np.float64).round(4).tolist()
        padding = [""] * (len(written) - len(own))
        table.writerow(csv_row([*own, *padding, prediction.label, names[prediction.label], *figures]))


FORMATS: dict[str, Callable[[Iterable[Batch], int, TextIO], None]] = {
    "text": _write_text,
    "jsonl": _write_jsonl,
    "ptb": _write_ptb,
    "csv": _write_csv,
    "rows": _write_rows,
}
FILE_KINDS = {
    "text": FileKind.TEXT,
    "jsonl": FileKind.JSON_LINES,
    "ptb": FileKind.TREES,
    "csv": FileKind.TABLE,
    "rows": FileKind.TABLE,
}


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
        raise InputError("--states needs --format jsonl")

    def batches() -> Iterator[Batch]:
        for imported in read_batches(data, reading, split, parser, whole_lines, reparse, progress):
            yield _predicted(model, imported, states, device, threads)
            out.flush()
            written(len(imported.trees))

    remaining = batches()
    first = list(islice(remaining, 1))  # so that bad input is refused before even a header is written
    FORMATS[format](chain(first, remaining), model.classes, out)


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
    results = (Result(one, model.unknown_words(one.tree), row, batch.columns) for one, row in sources)
    return Batch(trees, found, results)
