"""Finds the phrases of a treebank by their words, length, classes, confidence and children."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.predictions import Predictions
from ..data.scales import class_names, class_sides, plain_name
from ..data.trees import NO_NODE, UNLABELLED, check_scale
from ..errors import InputError, quoted
from ..readers.groupings import Grouping
from ..sheets import SheetValue
from ..text.tokens import tokenise
from .contrasts import Nodes, truest_first
from .metrics import Accuracy

AMONG = {"phrases": "all phrases", "sentences": "sentences", "contrasts": "“X but Y”"}
OUTCOMES = {"any": "right or wrong", "right": "right", "wrong": "wrong"}
RIVAL_OUTCOMES = {
    "both-wrong": "wrong in both",
    "better": "better than the other",
    "worse": "worse than the other",
}
_ROWS_AT_ONCE = 10_000

Mask = NDArray[np.bool_]


def _condition(about: str) -> Any:
    return field(default="", metadata={"about": about})


@dataclass(frozen=True)
class Pattern:
    """Conditions on one node, as they are typed. An empty one always holds."""

    words: str = _condition("words that it contains; | between alternatives, ^ for its start and $ for its end")
    length: str = _condition("in words, as in 3, 2-5 or 10-")
    gold: str = _condition("negative, neutral, positive, none, or class numbers as in 0,4")
    predicted: str = _condition("negative, neutral, positive, or class numbers as in 0,4")
    confidence: str = _condition("the predicted class's probability, as in 0.9- or 0-50%")


@dataclass(frozen=True)
class Query:
    phrase: Pattern = Pattern()
    child: Pattern = Pattern()  # either of the phrase's two
    sibling: Pattern = Pattern()  # the other
    among: str = "phrases"
    outcome: str = "any"
    group: tuple[str, str] | None = None  # one of a table's columns, and the group in it whose rows are searched


_NEGATOR = Pattern(words="not$|n't$|never$|^no$|^hardly$|^nor$", length="1-2")
READY_MADE = {
    "negation": ("Negations", Query(child=_NEGATOR)),
    "negated-positive": ("Negated positives", Query(child=_NEGATOR, sibling=Pattern(gold="positive"))),
    "negated-negative": ("Negated negatives", Query(child=_NEGATOR, sibling=Pattern(gold="negative"))),
    "missed-negation": (
        "Negated positives still called positive",
        Query(Pattern(predicted="positive"), _NEGATOR, Pattern(gold="positive")),
    ),
    "but": ("X but Y", Query(among="contrasts")),
    "confident-errors": ("Confident errors", Query(Pattern(confidence="0.8-"), outcome="wrong")),
}


class Matches(NamedTuple):
    nodes: Nodes  # numbered through all the trees
    accuracy: Accuracy


class Search:
    """`rival` is another model's predictions for the same trees, on the same scale. `groupings` are theirs too."""

    def __init__(
        self,
        predictions: Predictions,
        rival: Predictions | None = None,
        *,
        groupings: Mapping[str, Grouping] | None = None,
    ) -> None:
        for one in (predictions, rival or predictions):
            check_scale(one.trees, one.probabilities.shape[1])
        self.predictions = predictions
        self.rival = rival
        self.groupings = groupings or {}
        self.trees = predictions.trees
        self.starts, self.ends = self.trees.spans()
        self._words = self.trees.words[self.trees.words >= 0]
        self._left = self.trees.left_children()

    def find(self, query: Query) -> Matches:
        nodes = self._among(query.among)
        if query.group:
            nodes = nodes[self._in_group(*query.group)[nodes]]
        nodes = nodes[self._outcome(query.outcome, nodes)]
        nodes = nodes[self._holds(query.phrase, nodes)]
        if (query.child, query.sibling) != (Pattern(), Pattern()):
            nodes = nodes[self._left[nodes] != NO_NODE]
            children = np.array([self._left[nodes], nodes - 1])
            nodes = nodes[(self._holds(query.child, children) & self._holds(query.sibling, children)[::-1]).any(axis=0)]
        return Matches(nodes, self.accuracy(nodes))

    def accuracy(self, nodes: Nodes) -> Accuracy:
        gold = self.trees.labels[nodes]
        return Accuracy.of(self.predictions.labels[nodes] == gold, gold != UNLABELLED)

    def sentences_changed(self) -> tuple[int, int]:
        """How many are nearer their gold class than in the rival, and how many further."""
        better, worse = (self.find(Query(among="sentences", outcome=way)).nodes for way in ("better", "worse"))
        return len(better), len(worse)

    def phrase(self, node: int) -> str:
        return " ".join(self.trees.lexicon[word] for word in self._words[self.starts[node] : self.ends[node]].tolist())

    @property
    def header(self) -> list[str]:
        header = ["sentence", "phrase", "gold", "predicted", "confidence"]
        return [*header, "other model"] if self.rival else header

    def rows(self, nodes: Nodes, places: Nodes | None = None) -> Iterator[list[SheetValue]]:
        """Confidence is in percent. Sentences count from 1, in the treebank where these trees have those `places`."""
        names = (*class_names(self.predictions.probabilities.shape[1]), "")
        gold_names = (*class_names(self.trees.classes), "")
        for some in np.split(nodes, range(_ROWS_AT_ONCE, len(nodes), _ROWS_AT_ONCE)):
            owners = np.searchsorted(self.trees.starts, some, "right") - 1
            columns: list[Iterable[SheetValue]] = [
                (1 + (owners if places is None else places[owners])).tolist(),
                map(self.phrase, some.tolist()),
                (gold_names[label] for label in self.trees.labels[some].tolist()),
                (names[label] for label in self.predictions.labels[some].tolist()),
                (100 * self.predictions.confidence[some].astype(np.float64)).round(1).tolist(),
            ]
            if self.rival:
                columns.append(names[label] for label in self.rival.labels[some].tolist())
            yield from map(list, zip(*columns, strict=True))

    def _among(self, among: str) -> Nodes:
        if among not in AMONG:
            raise InputError(f"among must be one of {', '.join(AMONG)}, not {among!r}")
        if among == "contrasts":
            return truest_first(self.predictions)
        return self.trees.roots.astype(np.intp) if among == "sentences" else np.arange(len(self._left))

    def _in_group(self, column: str, group: str) -> Mask:
        if column not in self.groupings:
            raise InputError(f"there is no column {quoted(column)} to search by")
        return np.repeat(self.groupings[column].members(group), np.diff(self.trees.starts))

    def _outcome(self, outcome: str, nodes: Nodes) -> Mask | slice:
        if outcome == "any":
            return slice(None)
        if outcome not in (OUTCOMES | RIVAL_OUTCOMES if self.rival else OUTCOMES):
            raise InputError(
                f"{outcome!r} " + ("needs a second model" if outcome in RIVAL_OUTCOMES else "is no outcome")
            )
        gold = self.trees.labels[nodes]
        ours, theirs = (np.abs(one.labels[nodes] - gold) for one in (self.predictions, self.rival or self.predictions))
        tests = {"right": ours == 0, "wrong": ours > 0, "both-wrong": (ours > 0) & (theirs > 0)}
        return (tests | {"better": ours < theirs, "worse": ours > theirs})[outcome] & (gold != UNLABELLED)  # type: ignore[no-any-return]

    def _holds(self, pattern: Pattern, nodes: Nodes) -> Mask:
        holds = np.ones(nodes.shape, np.bool_)
        if pattern.gold.strip():
            holds &= _classes(pattern.gold, self.trees.classes)[self.trees.labels[nodes]]
        if pattern.predicted.strip():
            holds &= _classes(pattern.predicted, self.predictions.probabilities.shape[1])[
                self.predictions.labels[nodes]
            ]
        if pattern.length.strip():
            holds &= _within(pattern.length, self.ends[nodes] - self.starts[nodes])
        if pattern.confidence.strip():
            holds &= _within(pattern.confidence, self.predictions.confidence[nodes], shares=True)
        if pattern.words.strip():
            starts = self.starts[nodes[holds]]
            ends = self.ends[nodes[holds]]
            holds[holds] = np.any(
                [self._contain(one.strip(), starts, ends) for one in pattern.words.split("|")], axis=0
            )
        return holds

    def _contain(self, wanted: str, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> Mask:
        at_start = len(wanted) > 1 and wanted.startswith("^")
        at_end = len(wanted) > 1 and wanted.endswith("$")
        text = wanted.removeprefix("^" if at_start else "").removesuffix("$" if at_end else "").lower()
        tokens = text.split()
        if not all(token in self._places for token in tokens):
            tokens = [token for sentence in tokenise(text) for token in sentence]
        if not tokens or not all(token in self._places for token in tokens):
            return np.zeros(len(starts), np.bool_)
        begins = np.flatnonzero(np.isin(self._words, self._places[tokens[0]], kind="sort"))
        for offset, token in enumerate(tokens[1:], 1):
            begins = begins[begins + offset < len(self._words)]
            begins = begins[np.isin(self._words[begins + offset], self._places[token])]
        latest = ends - len(tokens)
        low = latest if at_end else starts
        high = starts if at_start else latest
        before = np.cumsum(np.bincount(begins + 1, minlength=len(self._words) + 1))
        return (latest >= starts) & (before[high + 1] > before[low])

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        """In the lexicon, of each word in any case."""
        places: dict[str, list[int]] = {}
        for place, text in enumerate(self.trees.lexicon):
            places.setdefault(text.lower(), []).append(place)
        return places


def _classes(text: str, classes: int) -> Mask:
    """Which classes are meant, and last whether no label is."""
    sides = class_sides(classes)
    names = class_names(classes)
    chosen = np.zeros(classes + 1, np.bool_)
    meanings: dict[str, object] = {name: label for label in range(classes) for name in (str(label), names[label])}
    meanings |= {name: np.flatnonzero(sides == side) for side, name in enumerate(class_names(3), -1)} | {"none": -1}
    for part in text.split(","):
        if plain_name(part) not in meanings:
            raise InputError(f"{quoted(part)} is not negative, neutral, positive, none or a class below {classes}")
        chosen[meanings[plain_name(part)]] = True  # type: ignore[call-overload]
    return chosen


def _within(text: str, amounts: NDArray[Any], shares: bool = False) -> Mask:
    number = r"\s*(\d{1,9}\.?\d*|\.\d+)?\s*%?\s*"
    found = re.fullmatch(f"{number}([-–]{number})?", text.replace(",", "."))
    if not found or not (found[1] or found[3]):
        raise InputError(f"{quoted(text)} is not a range such as {'0.9- or 0-50%' if shares else '3, 2-5 or 10-'}")
    low = float(found[1] or 0)
    high = float(found[3] or "inf") if found[2] or shares else float(found[1])
    scale = 100 if shares and ("%" in text or max(low, float(found[3] or 0)) > 1) else 1
    return (amounts >= low / scale) & (amounts <= high / scale)
