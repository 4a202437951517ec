"""Everything that an evaluation shows, worked out once for the panel and the command alike."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.overlap import distinct_phrases
from ..data.predictions import Predictions, sentiment_of
from ..data.scales import class_names
from ..data.trees import UNLABELLED
from ..readers.groupings import Grouping
from ..sheets import Sheet, SheetValue
from . import contrasts
from .metrics import BINARY_RULE, TITLES, Accuracy, score
from .search import Pattern, Query, Search

MOST_CONFUSED = 20  # classes; beyond this a confusion matrix is not shown
_LENGTHS = (1, 2, 3, 4, 5, 6, 11, 16, 21, 31)  # where each band starts
_LONGEST_EXTREME = 8
_EXTREMES_EACH = 3


class Report:
    def __init__(
        self,
        predictions: Predictions,
        rival: Predictions | None = None,
        *,
        groupings: Mapping[str, Grouping] | None = None,
    ) -> None:
        """A `rival` gets a column beside the accuracies. `groupings` are for the search."""
        self.predictions = predictions
        self.search = Search(predictions, rival, groupings=groupings)
        self.scores = score(predictions)
        self.contrast = contrasts.contrast_accuracy(predictions)
        self._lengths = self.search.ends - self.search.starts
        self._names = class_names(predictions.trees.classes)

    @property
    def accuracies(self) -> dict[str, Accuracy]:
        """By their titles."""
        return {TITLES[name]: one for name, one in self.scores._asdict().items()} | {"X but Y": self.contrast}

    def confusion(self, roots: bool) -> NDArray[np.int64]:
        """A row for each gold class and a column for each predicted one."""
        trees = self.predictions.trees
        classes = len(self._names)
        nodes = trees.roots if roots else slice(None)
        gold = trees.labels[nodes]
        found = self.predictions.labels[nodes]
        return np.bincount((gold * classes + found)[gold != UNLABELLED], minlength=classes**2).reshape(classes, classes)

    @cached_property
    def by_length(self) -> dict[str, Accuracy]:
        """Each key is a range of lengths, as a search takes it."""
        gold = self.predictions.trees.labels
        bands = np.searchsorted(_LENGTHS, self._lengths, "right") - 1
        counted = (self.predictions.labels == gold, gold != UNLABELLED)
        correct, total = (np.bincount(bands[mask], minlength=len(_LENGTHS)).tolist() for mask in counted)
        ends = [*(start - 1 for start in _LENGTHS[1:]), ""]
        names = [str(start) if start == end else f"{start}-{end}" for start, end in zip(_LENGTHS, ends, strict=True)]
        return {name: Accuracy(*pair) for name, *pair in zip(names, correct, total, strict=True) if pair[1]}

    @cached_property
    def extremes(self) -> dict[tuple[int, str], list[int]]:
        """For each length and direction, the nodes of the distinct phrases whose sentiment lies furthest that way."""
        nodes = distinct_phrases(self.predictions.trees, _LONGEST_EXTREME)
        found: dict[tuple[int, str], list[int]] = {}
        for length in np.unique(self._lengths[nodes]).tolist():
            alike = nodes[self._lengths[nodes] == length]
            ranked = alike[np.argsort(sentiment_of(self.predictions.probabilities[alike]), kind="stable")].tolist()
            found |= {
                (length, "positive"): ranked[::-1][:_EXTREMES_EACH],
                (length, "negative"): ranked[:_EXTREMES_EACH],
            }
        return found

    def sheets(self) -> dict[str, Sheet]:
        def figures(accuracies: dict[str, Accuracy]) -> list[list[SheetValue]]:
            return [[name, one.percent, one.correct, one.total] for name, one in accuracies.items()]

        def matrix(title: str, roots: bool) -> Sheet:
            rows = [[name, *row] for name, row in zip(self._names, self.confusion(roots).tolist(), strict=True)]
            return Sheet(title, ["gold ↓, predicted →", *self._names], rows)

        sheets = {"accuracy": Sheet("Accuracy", ["of", "percent", "correct", "total"], figures(self.accuracies))}
        if rival := self.search.rival:
            title, header, rows = sheets["accuracy"]
            theirs = (*score(rival), contrasts.contrast_accuracy(rival))
            beside = [[*row, one.percent] for row, one in zip(rows, theirs, strict=True)]
            sheets["accuracy"] = Sheet(title, [*header, "other model"], beside)
        if len(self._names) <= MOST_CONFUSED:
            sheets |= {"root": matrix("Confusion, sentences", True), "all": matrix("Confusion, all nodes", False)}
        sheets["length"] = Sheet("By length", ["words", "percent", "correct", "total"], figures(self.by_length))
        extremes: list[list[SheetValue]] = [
            [length, *(self.search.phrase(node) for node in pair)]
            for length in sorted({length for length, _ in self.extremes})
            for pair in zip(self.extremes[length, "positive"], self.extremes[length, "negative"], strict=True)
        ]
        return sheets | {"extremes": Sheet("Extremes", ["words", "most positive", "most negative"], extremes)}

    def examples(self, sheet: str, row: int, column: int) -> Query | int:
        """What lies behind a cell of one of the sheets: a search, or a single node."""
        if sheet in ("root", "all"):
            cell = Pattern(gold=str(row), predicted=str(column - 1) if column else "")
            return Query(cell, among="sentences" if sheet == "root" else "phrases")
        if sheet == "length":
            return Query(Pattern(length=list(self.by_length)[row]))
        if sheet == "extremes":
            side = "negative" if column == 2 else "positive"
            return [node for (_, way), nodes in self.extremes.items() if way == side for node in nodes][row]
        polar = Query(Pattern(gold="negative,positive"))
        roots = Query(among="sentences")
        return (Query(), roots, polar, replace(polar, among="sentences"), Query(among="contrasts"))[row]

    def as_json(self) -> dict[str, Any]:
        def counted(accuracy: Accuracy) -> dict[str, Any]:
            return {"percent": accuracy.percent, **accuracy._asdict()}

        extremes: dict[str, dict[int, list[str]]] = {"positive": {}, "negative": {}}
        for (length, side), nodes in self.extremes.items():
            extremes[side][length] = [self.search.phrase(node) for node in nodes]
        return {
            **self.scores.as_json(),
            "trees": len(self.predictions),
            "binary_rule": BINARY_RULE,
            "confusion": {"all": self.confusion(False).tolist(), "root": self.confusion(True).tolist()},
            "by_length": {name: counted(accuracy) for name, accuracy in self.by_length.items()},
            "x_but_y": {**counted(self.contrast), "rule": contrasts.RULE},
            "extremes": extremes,
        }
