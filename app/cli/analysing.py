"""The commands that measure a model and look for its errors: eval and search."""

import csv
import json
from argparse import Namespace
from dataclasses import fields, replace
from typing import TextIO

from ...engine import InputError, Model, Pattern, Predictions, Query, Report, Search, Treebank, load_model
from ...engine.data.mapping import scale_map
from ...engine.evaluation import contrasts
from ...engine.evaluation.metrics import BINARY_RULE, comparable
from ...engine.evaluation.search import READY_MADE
from ...engine.outputs import FileKind
from ...engine.readiness import prepare
from ...engine.sheets import Sheet, csv_row, shown
from ...engine.tasks.sentiment.model import for_sentiment
from ...engine.tasks.sequences.model import SequenceModel
from . import sequences
from .console import chosen_model, progress_bar, read_trees, results_stream, say

NODES = {"phrase": "", "child": "child_", "sibling": "sibling_"}  # a query's patterns, and how their options start


def print_sheet(sheet: Sheet) -> None:
    """Text is set to the left and numbers to the right."""
    lines = [sheet.header, *([shown(cell) for cell in row] for row in sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = ["<" if isinstance(cell, str) else ">" for cell in (sheet.rows[0] if sheet.rows else sheet.header)]
    print(f"\n{sheet.title}")
    for line in lines:
        print(
            "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True)).rstrip()
        )


def _predictions(options: Namespace, model: Model, trees: Treebank) -> Predictions:
    prepare(options.device)
    with progress_bar("Predicting") as progress:
        return comparable(model, trees, options.map, device=options.device, threads=options.threads, progress=progress)


def _mapping_used(options: Namespace, model: Model, trees: Treebank) -> str | None:
    return scale_map(options.map, model.classes, trees.classes).description if options.map else None


def evaluate_model(options: Namespace) -> None:
    if isinstance(model := chosen_model(options), SequenceModel):
        sequences.evaluate(options, model)
        return
    trees = read_trees(options, options.split, usual_split="test")
    if trees.labels.max() < 0:
        raise InputError(f"{trees.source}: no node has a label, so there is nothing to score")
    report, mapping = Report(_predictions(options, model, trees)), _mapping_used(options, model, trees)
    if options.json:
        print(json.dumps({**report.as_json(), "mapping": mapping}, ensure_ascii=False))
        return
    headline, *others = report.sheets().values()
    for (title, *_), accuracy in zip(headline.rows, (*report.scores, report.contrast), strict=True):
        print(f"{title:<18}{accuracy!s:>7}  {accuracy.correct:>7,} of {accuracy.total:,}")
    print(f"Binary: {BINARY_RULE}.\nX but Y: {contrasts.RULE}." + f"\nMapping: {mapping}." * bool(mapping))
    for sheet in others:
        print_sheet(sheet)


def search(options: Namespace) -> None:
    with results_stream(options, FileKind.TABLE) as out:
        _search(options, out)


def _search(options: Namespace, out: TextIO) -> None:
    query = READY_MADE[options.ready_made][1] if options.ready_made else Query()
    for node, prefix in NODES.items():
        given = {one.name: value for one in fields(Pattern) if (value := getattr(options, prefix + one.name))}
        query = replace(query, **{node: replace(getattr(query, node), **given)})
    query = replace(query, among=options.among or query.among, outcome=options.outcome or query.outcome)
    models, trees = (
        [for_sentiment(load_model(name)) for name in (options.model, options.against) if name],
        read_trees(options, options.split),
    )
    found = Search(*(_predictions(options, model, trees) for model in models))
    nodes, accuracy = found.find(query)
    table = csv.writer(out, lineterminator="\n")
    table.writerow(found.header)
    table.writerows(map(csv_row, found.rows(nodes)))
    if mapping := _mapping_used(options, models[0], trees):
        say(f"Mapping: {mapping}.")
    say(f"{len(nodes):,} found; {accuracy} right, of the {accuracy.total:,} that have a label.")
