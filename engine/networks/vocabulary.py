"""The words a model has vectors for. Letter case is ignored unless it is `cased`."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from ...kernels.graph import Ints
from ..data.trees import Treebank

UNKNOWN = 0
_UNKNOWN_WORD = "<unknown word>"  # no token holds a plain space


def count_words(trees: Treebank) -> Counter[str]:
    counts: Counter[str] = Counter()
    for place, count in zip(*(array.tolist() for array in trees.words_used()), strict=True):
        counts[trees.lexicon[place].lower()] += count
    return counts


class Vocabulary:
    def __init__(self, words: Iterable[str] = (_UNKNOWN_WORD,), cased: bool = False) -> None:
        self.words = tuple(words)
        self._fold: Callable[[str], str] = str if cased else str.lower

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {self._fold(word): row for row, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, token: str) -> bool:
        return self._fold(token) in self._rows

    def row(self, token: str) -> int:
        return self._rows.get(self._fold(token), UNKNOWN)

    def rows(self, tokens: Iterable[str]) -> Ints:
        return np.fromiter(map(self._rows.get, map(self._fold, tokens), repeat(UNKNOWN)), np.int32)

    def grown(self, trees: Treebank) -> "Vocabulary":
        """This with the trees' new words added, commonest first so that the busiest rows lie together."""
        counts = count_words(trees)
        new = sorted((word for word in counts if word not in self._rows), key=lambda word: (-counts[word], word))
        return Vocabulary([*self.words, *new])

    def encode(self, trees: Treebank) -> Ints:
        """The row for each node's word; UNKNOWN for nodes that are not words."""
        return self.rows_of(trees.lexicon, trees.words)

    def rows_of(self, lexicon: Sequence[str], places: Ints) -> Ints:
        """For these places in a lexicon, of which −1 is UNKNOWN. Only the words that are used are looked up."""
        rows = np.zeros(len(lexicon) + 1, np.int32)
        rows[places] = 1
        used = np.flatnonzero(rows[:-1])
        rows[used] = self.rows(map(lexicon.__getitem__, used.tolist()))
        rows[-1] = UNKNOWN
        return rows.take(places)
