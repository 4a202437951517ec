"""What each unit has learned: the phrases that drive it, and what it rises and falls with."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.graph import Floats
from ..data.overlap import phrase_hashes
from ..data.trees import UNLABELLED, Treebank
from ..errors import InputError
from ..inspection.states import VECTOR, Amounts, NodeStates
from ..networks.ablation import checked_unit, term_called
from ..networks.architecture import CLASSIFIER
from ..progress import Progress, no_progress
from ..tasks.sentiment.model import Model
from .neighbours import MOST_NODES

QUALITIES = ("sentiment", "negation", "length")
NEGATORS = ("not", "n't", "never", "no", "nor", "hardly")
_LONGEST_NEGATION = 2  # words, as in "is n't"
_NODES_AT_ONCE = 60_000
_TRACED_NODES_AT_ONCE = 2000
_CANDIDATES = 200  # for each phrase that is asked for; among more, the extremes would no longer be extreme
_MOST_SHARED = 0.5  # of two phrases' words together; from here on they are near-duplicates


class Activation(NamedTuple):
    phrase: str
    activation: float


class Tracking(NamedTuple):
    unit: int
    correlation: float


class UnitIndex:
    """Every unit's value on each distinct phrase of a treebank. `progress` cancels by raising.

    The units are those of the node vector, or of a named `term` of the cell.
    """

    def __init__(
        self, model: Model, treebank: Treebank, progress: Progress = no_progress, *, term: str = VECTOR
    ) -> None:
        self.model = Model.required(model)
        self.term = term
        if term != VECTOR and ": " not in term:
            self.term = term_called(term, model.term_names)
        self.treebank = Treebank.of(treebank)
        trees = self.treebank
        if trees.rows > MOST_NODES:
            trees = trees[: max(1, int(np.searchsorted(trees.starts, MOST_NODES, "right")) - 1)]
        if not len(trees):
            raise InputError("there are no trees to find a unit's phrases in")
        self.trees = trees  # those that it reads: of a huge treebank, the first ones
        self._starts, self._ends = trees.spans()
        self._words = trees.words[trees.words >= 0]
        hashes = phrase_hashes(trees, self._starts, self._ends)
        _, firsts, self._phrase_of = np.unique(hashes, return_index=True, return_inverse=True)
        self._nodes, self._values = self._read(np.sort(firsts), progress)

    @property
    def width(self) -> int:
        return len(self._values)

    def strongest(self, unit: int, most: int = 10, longest: int | None = None) -> list[Activation]:
        """Highest first, of phrases of up to `longest` words. One that is much like a higher one is left out."""
        return [Activation(self.phrase(node), value) for node, value in self.extremes(unit, 1, most, longest)]

    def weakest(self, unit: int, most: int = 10, longest: int | None = None) -> list[Activation]:
        """As `strongest`, lowest first."""
        return [Activation(self.phrase(node), value) for node, value in self.extremes(unit, -1, most, longest)]

    def extremes(self, unit: int, sign: int, most: int, longest: int | None = None) -> list[tuple[int, float]]:
        """The nodes of `strongest`, or with a `sign` of −1 of `weakest`, numbered through all the trees."""
        values = self._values[checked_unit(unit, self.width)]
        found: list[tuple[int, float]] = []
        for place in self._in_order(-sign * values, max(most, 1) * _CANDIDATES, longest).tolist():
            if len(found) >= most:
                break
            node = int(self._nodes[place])
            if not any(self._alike(node, earlier) for earlier, _ in found):
                found.append((node, float(values[place])))
        return found

    def phrase(self, node: int) -> str:
        return " ".join(self._tokens(node))

    def class_weights(self, unit: int) -> Floats | None:
        """What the unit adds to each class's score when it rises by 1. The classifier reads no term but the vector."""
        if self.term != VECTOR:
            return None
        return self.model.weights[CLASSIFIER][:, checked_unit(unit, self.width)]

    def ranking(self, quality: str | ArrayLike) -> list[Tracking]:
        """The units, from the one with the strongest of `correlations`, of either sign."""
        correlations = self.correlations(quality)
        if np.isnan(correlations).all():
            raise InputError("no unit can track that, since it does not vary among these phrases")
        return [Tracking(unit, float(correlations[unit])) for unit in by_strength(correlations)]

    def correlations(self, quality: str | ArrayLike) -> Amounts:
        """Each unit's Pearson correlation with one of QUALITIES, or with a number for each node of the treebank.

        A node whose number is NaN is left out. With nothing that varies, every correlation is NaN. For numbers that
        are all 0 or 1, it is what it would be if both were equally common, or no unit would seem to track what is rare.
        """
        amounts = self._amounts(quality)
        counted = np.flatnonzero(~np.isnan(amounts))
        amounts = amounts[counted]
        if not len(amounts) or np.ptp(amounts) == 0:
            return np.full(self.width, np.nan)
        scores = (amounts - amounts.mean()) / amounts.std()
        found = np.array([_correlation(values[counted], scores) for values in self._values])
        if not np.isin(amounts, (0, 1)).all():
            return found
        evenness = 4 * amounts.var()  # 1 if half of them are 1
        corrected: Amounts = found / np.sqrt(found**2 + evenness * (1 - found**2))
        return corrected

    def _amounts(self, quality: str | ArrayLike) -> Amounts:
        if not isinstance(quality, str):
            given = np.asarray(quality, np.float64)
            if given.shape != (self.treebank.rows,):
                raise InputError(f"give a number for each of the {self.treebank.rows:,} nodes, not {given.size:,}")
            return self._by_phrase(given[: self.trees.rows])
        match quality:
            case "sentiment":
                labels = self.trees.labels
                return self._by_phrase(np.where(labels == UNLABELLED, np.nan, labels))
            case "length":
                return self._lengths.astype(np.float64)
            case "negation":
                is_negator = np.array([word.lower() in NEGATORS for word in self.trees.lexicon])
                ends_in_one = is_negator[self._words[self._ends[self._nodes] - 1]]
                return np.where(ends_in_one & (self._lengths <= _LONGEST_NEGATION), 1.0, 0.0)
        raise InputError(f"units are ranked by {', '.join(QUALITIES)} or a number for each node, not {quality!r:.40}")

    def _by_phrase(self, of_nodes: Amounts) -> Amounts:
        """A phrase that occurs several times takes the first number that it is given."""
        given = np.flatnonzero(~np.isnan(of_nodes))
        phrases, firsts = np.unique(self._phrase_of[given], return_index=True)
        amounts = np.full(len(of_nodes), np.nan)
        amounts[phrases] = of_nodes[given[firsts]]
        return amounts[self._phrase_of[self._nodes]]

    @cached_property
    def _lengths(self) -> NDArray[np.int32]:
        return self._ends[self._nodes] - self._starts[self._nodes]

    def _in_order(self, keys: Floats, most: int, longest: int | None) -> NDArray[np.intp]:
        places = np.arange(len(keys)) if longest is None else np.flatnonzero(self._lengths <= longest)
        if len(places) > most:
            places = np.sort(places[np.argpartition(keys[places], most)[:most]])
        return places[np.argsort(keys[places], kind="stable")]

    def _tokens(self, node: int) -> list[str]:
        return [self.trees.lexicon[word] for word in self._words[self._starts[node] : self._ends[node]].tolist()]

    def _alike(self, node: int, other: int) -> bool:
        if self._starts[node] < self._ends[other] and self._starts[other] < self._ends[node]:
            return True  # one holds the other
        ours = _plain_words(self._tokens(node))
        theirs = _plain_words(self._tokens(other))
        return len(ours & theirs) >= _MOST_SHARED * len(ours | theirs)

    def _read(self, nodes: NDArray[np.intp], progress: Progress) -> tuple[NDArray[np.intp], Floats]:
        """Those of `nodes` that have the term, and their values with a row for each unit."""
        kept = []
        columns = []
        first = 0
        for table in self._tables(progress):
            wanted = nodes[np.searchsorted(nodes, first) : np.searchsorted(nodes, first + len(table))]
            if table.shape[1]:
                wanted = wanted[~np.isnan(table[wanted - first, 0])]
                kept.append(wanted)
                columns.append(np.ascontiguousarray(table[wanted - first].T))
            first += len(table)
        if not columns:
            raise InputError(f"no phrase has “{self.term}” in the cell that gives its vector")
        return np.concatenate(kept), np.concatenate(columns, axis=1)

    def _tables(self, progress: Progress) -> Iterator[Floats]:
        """The term at every node, some trees at a time."""
        if self.term == VECTOR:
            for part in self.trees.batches(_NODES_AT_ONCE, progress):
                yield self.model.node_vectors(part, device="cpu")
            return
        # Inference keeps only states, so any other term needs the whole trace.
        model = self.model.suited_to(self.trees)
        with model.open("cpu", threads=1) as executor:
            for part in self.trees.batches(_TRACED_NODES_AT_ONCE, progress):
                graph = model.graph(part)
                rows = graph.links[0, graph.first_output :]
                yield NodeStates(graph, executor.trace(graph), rows, rows).everywhere(self.term).value


def by_strength(correlations: Amounts) -> list[int]:
    """The units, strongest first, whatever their sign."""
    order: list[int] = np.argsort(-np.abs(correlations), kind="stable").tolist()
    return order


def _plain_words(tokens: list[str]) -> set[str]:
    """Without case, and without punctuation unless there is nothing else."""
    return {token.lower() for token in tokens if any(map(str.isalnum, token))} or set(tokens)


def _correlation(values: Floats, scores: Amounts) -> float:
    """`scores` have a mean of 0 and a spread of 1. A unit that never varies tracks nothing."""
    if np.ptp(values) == 0:
        return 0.0
    centred = values.astype(np.float64) - values.mean(dtype=np.float64)
    return float(np.mean(centred * scores) / centred.std())
