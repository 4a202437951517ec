"""Finds phrases with the same words, whatever their case, and so sentences that two splits share."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Ints
from .trees import Treebank

_BASE = 0x9E3779B97F4A7C15  # odd, so it has an inverse


def phrase_hashes(trees: Treebank, starts: Ints, ends: Ints) -> NDArray[np.uint64]:
    """Of stretches of words, numbered through all the trees. They compare across treebanks, within one process."""
    used, _ = trees.words_used()
    codes = np.zeros(len(trees.lexicon), np.int64)
    codes[used] = [hash(trees.lexicon[place].lower()) for place in used.tolist()]
    words = codes.view(np.uint64)[trees.words[trees.words >= 0]]
    up, down = (np.full(len(words), base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64)))
    sums = np.concatenate([np.zeros(1, np.uint64), (words * up).cumsum()])
    return (sums[ends] - sums[starts]) * down[starts]  # type: ignore[no-any-return]


def distinct_phrases(trees: Treebank, longest: int) -> NDArray[np.intp]:
    """The first node with each sequence of up to so many words."""
    starts, ends = trees.spans()
    short = np.flatnonzero(ends - starts <= longest)
    return short[np.sort(np.unique(phrase_hashes(trees, starts[short], ends[short]), return_index=True)[1])]


def overlap_note(train: Treebank, others: Mapping[str, Treebank]) -> str:
    """Empty if no sentence of the `others` is also trained on."""

    def sentences(trees: Treebank) -> NDArray[np.uint64]:
        return phrase_hashes(trees, trees.word_starts()[:-1], trees.word_starts()[1:])

    seen = sentences(train)
    shared = {name: int(np.isin(sentences(trees), seen).sum()) for name, trees in others.items()}
    parts = [f"{count:,} of the {len(others[name]):,} {name} sentences" for name, count in shared.items() if count]
    return f"Train overlaps: it also has {' and '.join(parts)}." if parts else ""
