"""The words a model has vectors for. Letter case is ignored."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ...kernels.graph import Ints
from ..treebank.trees import Treebank

UNKNOWN = 0
_UNKNOWN_WORD = "<unknown word>"  # no token holds a plain space


def count_words(trees: Treebank) -> Counter[str]:
    counts: Counter[str] = Counter()
    for place, count in zip(*(array.tolist() for array in trees.words_used()), strict=True):
        counts[trees.lexicon[place].lower()] += count
    return counts


class Vocabulary:
    def __init__(self, words: Iterable[str] = (_UNKNOWN_WORD,)) -> None:
        self.words = tuple(words)
        self._rows = {word: row for row, word in enumerate(self.words)}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, token: str) -> bool:
        return token.lower() in self._rows

    def row(self, token: str) -> int:
        return self._rows.get(token.lower(), UNKNOWN)

    def grown(self, trees: Treebank) -> "Vocabulary":
        """This with the trees' new words added, commonest first so that the busiest rows lie together."""
        counts = count_words(trees)
        new = sorted((word for word in counts if word not in self._rows), key=lambda word: (-counts[word], word))
        return Vocabulary([*self.words, *new])

    def encode(self, trees: Treebank) -> Ints:
        """The row for each node's word; UNKNOWN for nodes that are not words."""
        used, _ = trees.words_used()
        rows, lexicon, known = np.zeros(len(trees.lexicon) + 1, np.int32), trees.lexicon, self._rows
        rows[used] = [known.get(lexicon[place].lower(), UNKNOWN) for place in used.tolist()]
        return rows.take(trees.words)
