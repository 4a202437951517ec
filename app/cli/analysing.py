"""The commands that measure a model and look for its errors: eval and search."""

import csv
import json
from argparse import Namespace
from dataclasses import fields, replace

from ...engine import Predictions, Treebank, load_model
from ...engine.data.mapping import scale_map
from ...engine.evaluation.search import READY_MADE, Pattern, Query, Search
from ...engine.outputs import FileKind
from ...engine.sheets import csv_row
from ...engine.tasks.registry import task_of
from ...engine.tasks.requests import ScoringRequest
from ...engine.tasks.sentiment.predictor import SentimentPredictor
from ...engine.tasks.sentiment.scoring import comparable
from ...engine.tasks.sentiment.summary import chosen_split
from ...engine.tasks.sentiment.task import SentimentTask
from .console import chosen_model, progress_bar, read_data, results_stream, say

NODES = {"phrase": "", "child": "child_", "sibling": "sibling_"}  # a query's patterns, and how their options start


def evaluate_model(options: Namespace) -> None:
    model = chosen_model(options)
    task = task_of(model)
    data = read_data(options, task, options.data, like=model)
    with progress_bar("Scoring") as progress:
        request = ScoringRequest(
            split=options.split, mapping=options.map, device=options.device, threads=options.threads, progress=progress
        )
        evaluation = task.evaluate(model, data, request)
    print(json.dumps(evaluation.figures, ensure_ascii=False) if options.json else evaluation.text)


def search(options: Namespace) -> None:
    with results_stream(options, FileKind.TABLE) as out:
        models = [load_model(name, SentimentPredictor) for name in (options.model, options.against) if name]
        trees = chosen_split(read_data(options, SentimentTask(), options.data), options.split)
        found = Search(*(_predictions(options, model, trees) for model in models))
        nodes, accuracy = found.find(_query(options))
        table = csv.writer(out, lineterminator="\n")
        table.writerow(found.header)
        table.writerows(map(csv_row, found.rows(nodes)))
    if options.map:
        say(f"Mapping: {scale_map(options.map, models[0].classes, trees.classes).description}.")
    say(f"{len(nodes):,} found; {accuracy} right, of the {accuracy.total:,} that have a label.")


def _query(options: Namespace) -> Query:
    query = READY_MADE[options.ready_made][1] if options.ready_made else Query()
    for node, prefix in NODES.items():
        given = {one.name: value for one in fields(Pattern) if (value := getattr(options, prefix + one.name))}
        query = replace(query, **{node: replace(getattr(query, node), **given)})
    return replace(query, among=options.among or query.among, outcome=options.outcome or query.outcome)


def _predictions(options: Namespace, model: SentimentPredictor, trees: Treebank) -> Predictions:
    with progress_bar("Predicting") as progress:
        return comparable(model, trees, options.map, device=options.device, threads=options.threads, progress=progress)
