"""The ways that `predict` writes its results."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import numpy as np

from ...engine import Inspection, Prediction, format_tree
from ...engine.treebank.scales import class_names, class_signs
from ...engine.treebank.trees import UNLABELLED

_DEEPEST_INDENT = 40


def _rounded(prediction: Prediction) -> list[list[float]]:
    return prediction.probabilities.astype(np.float64).round(7).tolist()  # type: ignore[no-any-return]


def _write_text(predictions: Iterable[Prediction], classes: int, out: TextIO) -> None:
    """Each sentence, with its phrases indented below it."""
    signs, names = class_signs(classes), class_names(classes)
    for prediction in predictions:
        tree, labels, chances = prediction.tree, prediction.labels.tolist(), prediction.probabilities.max(1).tolist()
        for node in sorted(range(len(tree)), key=lambda node: (tree.spans[node][0], -node)):
            phrase = tree.text if node == tree.root else tree.short_phrase(node, 12)
            indent = "  " * min(tree.depths[node], _DEEPEST_INDENT)
            out.write(f"{signs[labels[node]]:>2} {names[labels[node]]:<13} {chances[node]:4.0%}  {indent}{phrase}\n")
        out.write("\n")


def _write_jsonl(predictions: Iterable[Prediction], _classes: int, out: TextIO) -> None:
    for prediction in predictions:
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
        record = {"tokens": tree.tokens, "label": prediction.label, "nodes": nodes}
        out.write(json.dumps(record, ensure_ascii=False) + "\n")


def _write_ptb(predictions: Iterable[Prediction], _classes: int, out: TextIO) -> None:
    out.writelines(f"{format_tree(one.tree, one.labels.tolist())}\n" for one in predictions)


def _as_text_cell(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _write_csv(predictions: Iterable[Prediction], classes: int, out: TextIO) -> None:
    table = csv.writer(out, lineterminator="\n")
    table.writerow(["sentence", "start", "end", "phrase", "gold", "label", *(f"p{label}" for label in range(classes))])
    for number, prediction in enumerate(predictions, 1):
        tree = prediction.tree
        for node, (label, shares) in enumerate(zip(prediction.labels.tolist(), _rounded(prediction), strict=True)):
            gold = "" if tree.labels[node] == UNLABELLED else tree.labels[node]
            table.writerow([number, *tree.spans[node], _as_text_cell(tree.phrase(node)), gold, label, *shares])


FORMATS: dict[str, Callable[[Iterable[Prediction], int, TextIO], None]] = {
    "text": _write_text,
    "jsonl": _write_jsonl,
    "ptb": _write_ptb,
    "csv": _write_csv,
}
