"""The predictions for whole texts, and how right they are, in each group of one of a table's columns."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..data.scales import class_sides
from ..data.trees import UNLABELLED
from ..sheets import Sheet, SheetValue
from .metrics import Accuracy, on_right_side
from .search import Pattern, Query, Search

_TEXTS = Query(among="sentences")
_LABELLED = replace(_TEXTS, phrase=Pattern(gold="negative,neutral,positive"))
# Each figure's heading, and the texts that a click on it lists.
_FIGURES = {
    "texts": _TEXTS,
    "% called negative": replace(_TEXTS, phrase=Pattern(predicted="negative")),
    "% called positive": replace(_TEXTS, phrase=Pattern(predicted="positive")),
    "labelled": _LABELLED,
    "wrong": replace(_TEXTS, outcome="wrong"),
    "% right": _LABELLED,
    "% right, binary": replace(_TEXTS, phrase=Pattern(gold="negative,positive")),
    "other model": _LABELLED,
}


def breakdown(search: Search, column: str) -> Sheet:
    """A row for each group that has any of these trees."""
    grouping = search.groupings[column]
    roots = search.trees.roots
    gold = search.trees.labels[roots]
    predicted = search.predictions.labels[roots]
    sides = class_sides(search.trees.classes)
    labelled = gold != UNLABELLED
    polar = labelled & (sides[gold] != 0)
    right_side = on_right_side(search.predictions.probabilities[roots], gold)

    def figures(members: NDArray[np.bool_]) -> list[SheetValue]:
        exact = Accuracy.of(predicted == gold, members & labelled)
        found: list[SheetValue] = [
            int(members.sum()),
            Accuracy.of(sides[predicted] < 0, members).percent,
            Accuracy.of(sides[predicted] > 0, members).percent,
            exact.total,
            exact.total - exact.correct,
            exact.percent,
            Accuracy.of(right_side, members & polar).percent,
        ]
        if search.rival:
            found.append(Accuracy.of(search.rival.labels[roots] == gold, members & labelled).percent)
        return found

    headings = list(_FIGURES) if search.rival else list(_FIGURES)[:-1]
    rows = [[name, *figures(grouping.members(name))] for name in grouping.sizes()]
    return Sheet(f"By {column}", [column, *headings], rows)


def behind_cell(search: Search, column: str, row: int, place: int) -> Query:
    group = list(search.groupings[column].sizes())[row]
    return replace([_TEXTS, *_FIGURES.values()][place], group=(column, group))
