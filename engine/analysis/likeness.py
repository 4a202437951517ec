"""Which words could stand in another's place, judged by the company that each keeps in a treebank."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats, Ints
from ..data.trees import NO_NODE, Tree, Treebank
from ..networks.vocabulary import UNKNOWN, Vocabulary

_MOST_NODES = 1_000_000  # of a treebank's, from its start
_MOST_WORDS = 6000
_COMMON_WORDS = 300  # as neighbours, these are told apart, and the rest go by their endings
_ENDINGS = 60
_EDGE = _COMMON_WORDS + _ENDINGS  # the neighbour of a sentence's first and last words
_ROLES = 8
_FEWEST_USES = 5  # for a word's company to say anything about it
_WEIGHT_OF_PLACE = 0.2  # of a word's place in this one sentence, against all its places in the treebank
_LEAST_LIKENESS = 0.6
_SHARE_OF_BEST = 0.88


class _Feature(NamedTuple):
    values: NDArray[np.integer]  # one for each use of a word
    size: int  # how many values there can be
    weight: float


class WordLikeness:
    """Words are alike if they follow and precede the same words, hang in their trees alike, and end alike."""

    def __init__(self, treebank: Treebank) -> None:
        trees = treebank[: int(np.searchsorted(treebank.starts, _MOST_NODES, "right")) - 1]
        self._vocabulary = Vocabulary(Vocabulary().grown(trees).words[: _MOST_WORDS + 1])
        words = self._vocabulary.words
        endings = Counter(map(_ending, words)).most_common(_ENDINGS - 1)
        self._endings = {ending: number for number, (ending, _) in enumerate(endings, 1)}
        self._rows = self._rows_of(trees)
        self._uses = np.bincount(self._rows, minlength=len(words))
        self._uses[UNKNOWN] = 0
        self._offered = (self._uses >= _FEWEST_USES) & [_is_word(word) for word in words] & ~self._names(trees)
        self._profiles = self._profile(trees, self._rows, len(words))
        self._profiles[UNKNOWN] = 0

    def stand_ins(self, tree: Tree, leaves: Iterable[int], most: int = 20) -> dict[int, list[str]]:
        """For each leaf, the words that could take its place, likeliest first. Punctuation has none."""
        sentence = Treebank.of(tree)
        rows = self._rows_of(sentence)
        here = self._profile(sentence, np.arange(len(rows), dtype=np.int32), len(rows))
        found = {}
        for leaf in leaves:
            place = tree.spans[leaf][0]
            wanted = self._profiles[rows[place]] + _WEIGHT_OF_PLACE * here[place]
            likeness = np.einsum("ij,j->i", self._profiles, wanted / np.linalg.norm(wanted))
            likeness[~self._allowed(rows, place)] = 0
            found[leaf] = self._likeliest(likeness, most) if _is_word(tree.tokens[place]) else []
        return found

    def _allowed(self, rows: Ints, place: int) -> NDArray[np.bool_]:
        """Too little is known of a rare word, so its stand-ins must have been seen beside each of its neighbours."""
        allowed: NDArray[np.bool_] = self._offered.copy()
        allowed[rows[place]] = False
        if self._uses[rows[place]] >= _FEWEST_USES:
            return allowed
        for step in (-1, 1):
            if 0 <= place + step < len(rows):
                beside = np.roll(self._rows, step)[self._rows == rows[place + step]]
                allowed &= (np.bincount(beside, minlength=len(allowed)) > 0) & (rows[place + step] != UNKNOWN)
        return allowed

    def _likeliest(self, likeness: Floats, most: int) -> list[str]:
        least = max(_LEAST_LIKENESS, _SHARE_OF_BEST * float(likeness.max()))
        ranked = np.argsort(-likeness, kind="stable")[:most].tolist()
        return [self._vocabulary.words[row] for row in ranked if likeness[row] >= least]

    def _rows_of(self, trees: Treebank) -> Ints:
        return np.asarray(self._vocabulary.encode(trees)[trees.left == NO_NODE])

    def _names(self, trees: Treebank) -> NDArray[np.bool_]:
        """The words that mostly have a capital even inside a sentence."""
        capitals = np.array([word[:1].isupper() for word in trees.lexicon], np.bool_)[trees.words[trees.words >= 0]]
        inside = np.ones(len(capitals), np.bool_)
        inside[trees.word_starts()[:-1]] = False
        with_capital = np.bincount(self._rows[inside & capitals], minlength=len(self._uses))
        return 2 * with_capital > np.bincount(self._rows[inside], minlength=len(self._uses))

    def _profile(self, trees: Treebank, owners: Ints, count: int) -> Floats:
        """A unit vector for each owner, from the uses of words that are counted to it."""
        features = self._features(trees)
        whole = sum(feature.weight for feature in features)
        parts = []
        for feature in features:
            counts = np.zeros((count, feature.size), np.float32)
            np.add.at(counts, (owners, feature.values), 1)
            shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
            # Without the root, "the" and the comma would drown every other neighbour.
            parts.append(np.sqrt(shares * np.float32(feature.weight / whole)))
        return np.hstack(parts)

    def _features(self, trees: Treebank) -> list[_Feature]:
        is_leaf = trees.left == NO_NODE
        rows = self._rows_of(trees)
        ending_of = np.array([self._endings.get(_ending(word), 0) for word in trees.lexicon], np.int32)
        endings = ending_of[trees.words[is_leaf]]
        as_neighbour = np.where((rows != UNKNOWN) & (rows < _COMMON_WORDS), rows, _COMMON_WORDS + endings)
        word_starts = trees.word_starts()
        before = np.roll(as_neighbour, 1)
        before[word_starts[:-1]] = _EDGE
        after = np.roll(as_neighbour, -1)
        after[word_starts[1:] - 1] = _EDGE
        return [
            _Feature(before, _EDGE + 1, 1.0),
            _Feature(after, _EDGE + 1, 1.0),
            _Feature(_roles(trees)[is_leaf], _ROLES, 1.0),
            _Feature(endings, _ENDINGS, 0.2),
        ]


def _is_word(token: str) -> bool:
    """Not punctuation, a number, or a piece such as "n't", which no whole word could replace."""
    return token[:1].isalpha() and "'" not in token


def _roles(trees: Treebank) -> NDArray[np.uint8]:
    """For each node, three bits: whether it is a left child, whether its sibling is a word, and its parent's side."""
    left = trees.left_children()
    parents = np.flatnonzero(left != NO_NODE)
    firsts = left[parents]
    seconds = parents - 1
    is_left = np.zeros(len(left), np.bool_)
    is_left[firsts] = True
    beside_word = np.zeros(len(left), np.bool_)
    beside_word[firsts] = left[seconds] == NO_NODE
    beside_word[seconds] = left[firsts] == NO_NODE
    parent_is_left = np.zeros(len(left), np.bool_)
    parent_is_left[firsts] = is_left[parents]
    parent_is_left[seconds] = is_left[parents]
    return np.packbits([is_left, beside_word, parent_is_left], axis=0, bitorder="little").ravel()


def _ending(word: str) -> str:
    """Its last two letters; but every plural ends alike."""
    last = word[-2:].lower()
    return "s" if last.endswith("s") and last not in ("ss", "us") else last
