"""The symbols that a sequence model reads and writes, taken from its training examples."""

from collections import Counter

from ...data.examples import END, NO_TAG, Texts
from ...networks.vocabulary import Vocabulary

MOST_OUTPUTS = 10_000  # the commonest; the softmax over them is most of the work


def token_counts(texts: Texts, cased: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in texts.counts().items():
        counts[token if cased else token.lower()] += count
    return counts


def vocabulary_of(
    texts: Texts, cased: bool, fewest: int = 1, most: int | None = None, with_end: bool = False
) -> Vocabulary:
    """The `most` commonest tokens among those seen at least `fewest` times."""
    counts = token_counts(texts, cased)
    kept = [token for token, count in counts.items() if count >= fewest and token != NO_TAG]
    kept.sort(key=lambda token: (-counts[token], token))
    special = [*Vocabulary().words, END] if with_end else Vocabulary().words
    return Vocabulary([*special, *kept[:most]], cased)
