"""The ways that `predict` writes its results."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TextIO

import numpy as np

from ...engine import Inspection, Prediction, format_tree
from ...engine.storage import as_text_cell
from ...engine.treebank.scales import class_names, class_signs
from ...engine.treebank.trees import UNLABELLED

_DEEPEST_INDENT = 40


class Result(NamedTuple):
    prediction: Prediction
    line: int | None  # where in the text it came from; None for a bracketed tree
    unknown: list[int]


def _rounded(prediction: Prediction) -> list[list[float]]:
    return prediction.probabilities.astype(np.float64).round(7).tolist()  # type: ignore[no-any-return]


def _write_text(results: Iterable[Result], classes: int, out: TextIO) -> None:
    """Each sentence, with its phrases indented below it."""
    signs, names = class_signs(classes), class_names(classes)
    for prediction, _, unknown in results:
        tree, labels, chances = prediction.tree, prediction.labels.tolist(), prediction.probabilities.max(1).tolist()
        for node in sorted(range(len(tree)), key=lambda node: (tree.spans[node][0], -node)):
            phrase = tree.text if node == tree.root else tree.short_phrase(node, 12)
            phrase += "  (unknown word)" * (not tree.children(node) and tree.spans[node][0] in unknown)
            indent = "  " * min(tree.depths[node], _DEEPEST_INDENT)
            out.write(f"{signs[labels[node]]:>2} {names[labels[node]]:<13} {chances[node]:4.0%}  {indent}{phrase}\n")
        out.write("\n")


def _write_jsonl(results: Iterable[Result], _classes: int, out: TextIO) -> None:
    for prediction, line, unknown in results:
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
        if line is not None:
            record["line"] = line
        out.write(json.dumps(record, ensure_ascii=False) + "\n")


def _write_ptb(results: Iterable[Result], _classes: int, out: TextIO) -> None:
    out.writelines(f"{format_tree(one.tree, one.labels.tolist())}\n" for one, _, _ in results)


def _write_csv(results: Iterable[Result], classes: int, out: TextIO) -> None:
    table = csv.writer(out, lineterminator="\n")
    table.writerow(["sentence", "start", "end", "phrase", "gold", "label", *(f"p{label}" for label in range(classes))])
    for number, (prediction, _, _) in enumerate(results, 1):
        tree = prediction.tree
        for node, (label, shares) in enumerate(zip(prediction.labels.tolist(), _rounded(prediction), strict=True)):
            gold = "" if tree.labels[node] == UNLABELLED else tree.labels[node]
            table.writerow([number, *tree.spans[node], as_text_cell(tree.phrase(node)), gold, label, *shares])


FORMATS: dict[str, Callable[[Iterable[Result], int, TextIO], None]] = {
    "text": _write_text,
    "jsonl": _write_jsonl,
    "ptb": _write_ptb,
    "csv": _write_csv,
}
