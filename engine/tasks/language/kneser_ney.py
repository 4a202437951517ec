"""Interpolated Kneser-Ney smoothing, with the three discounts of Chen and Goodman (1998), on sorted arrays.

An n-gram's key is the number of its first n − 1 tokens × (symbols + 1) + its last token, and its own number is its
place among the sorted keys. Every line is padded at its start with a symbol that is never predicted.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Ints

Numbers = NDArray[np.int64]
Chances = NDArray[np.float64]
_ABSENT = -1
_USUAL_DISCOUNT = 0.75  # where there are too few counts to estimate by


class Grams(NamedTuple):
    """Of one length. For the longest the counts are plain; for the others, of the distinct tokens seen before each."""

    keys: Numbers
    counts: Ints


def _padded(targets: Ints, starts: Ints, order: int, pad: int) -> Numbers:
    return np.insert(targets.astype(np.int64), np.repeat(starts[:-1], order - 1), pad)


def count_grams(targets: Ints, starts: Ints, symbols: int, order: int) -> list[Grams]:
    tokens = _padded(targets, starts, order, symbols)
    real = tokens != symbols
    numbers = np.zeros(len(tokens), np.int64)
    found: list[Grams] = []
    for _ in range(order):
        shorter = numbers
        keys, firsts, numbers = np.unique(np.roll(shorter, 1) * (symbols + 1) + tokens, True, True)
        if found:
            before = np.bincount(shorter[firsts[real[firsts]]], minlength=len(found[-1].keys))
            found[-1] = Grams(found[-1].keys, before.astype(np.int32))
        found.append(Grams(keys, np.bincount(numbers[real], minlength=len(keys)).astype(np.int32)))
    return found


class KneserNey:
    def __init__(self, grams: Sequence[Grams], symbols: int, discount: float = 0.0) -> None:
        """A `discount` of 0 has them estimated."""
        self._symbols = symbols
        self._keys = [own.keys for own in grams]
        self._kept: list[Chances] = []  # what each n-gram keeps of its context's probability
        self._spared: list[Chances] = []  # what each context leaves to the shorter one; last, an unseen context
        for (keys, counts), contexts in zip(grams, [1, *(len(own.keys) for own in grams)], strict=False):
            owners = keys // (symbols + 1)
            taken = (np.array([0.0, *[discount] * 3]) if discount else _discounts(counts))[np.minimum(counts, 3)]
            totals, spared = (np.bincount(owners, amounts, contexts + 1) for amounts in (counts, taken))
            self._kept.append(np.append((counts - taken) / np.maximum(totals[owners], 1), 0))
            self._spared.append(np.where(totals > 0, spared / np.maximum(totals, 1), 1))

    def chances(self, targets: Ints, starts: Ints) -> Chances:
        """Of each token of these lines, after those before it."""
        tokens = _padded(targets, starts, len(self._keys), self._symbols)
        chances = np.full(len(tokens), 1 / self._symbols)
        for kept, spared, (contexts, numbers) in zip(self._kept, self._spared, self._walk(tokens), strict=True):
            chances = kept[numbers] + spared[contexts] * chances
        return chances[np.flatnonzero(tokens != self._symbols)]

    def after(self, line: Sequence[int]) -> Chances:
        """Of every symbol, after these tokens of a line."""
        order = len(self._keys)
        base = self._symbols + 1
        tokens = np.array([*[self._symbols] * order, *line[-order:], 0][-order:], np.int64)
        chances = np.full(self._symbols, 1 / self._symbols)
        for keys, kept, spared, (contexts, _) in zip(
            self._keys, self._kept, self._spared, self._walk(tokens), strict=True
        ):
            chances *= spared[contexts[-1]]
            first, last = np.searchsorted(keys, [contexts[-1] * base, contexts[-1] * base + self._symbols])
            chances[keys[first:last] % base] += kept[first:last]
        return chances

    def _walk(self, tokens: Numbers) -> Iterator[tuple[Numbers, Numbers]]:
        """For each length, the numbers of the context before each token, and of the n-gram that ends in it."""
        numbers = np.zeros(len(tokens), np.int64)
        for keys in self._keys:
            contexts = np.roll(numbers, 1)
            wanted = contexts * (self._symbols + 1) + tokens
            places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            numbers = np.where(keys[places] == wanted, places, _ABSENT)
            yield contexts, numbers


def _discounts(counts: Ints) -> Chances:
    """For the counts 0, 1, 2, and 3 or more."""
    how_many = np.bincount(counts[counts <= 4], minlength=5)[1:]
    sizes = np.arange(1, 4)
    if how_many.all():
        estimates = sizes - (sizes + 1) * how_many[0] / (how_many[0] + 2 * how_many[1]) * how_many[1:] / how_many[:3]
        if (estimates > 0).all():
            return np.append(0, estimates)
    return np.array([0, *[_USUAL_DISCOUNT] * 3])
