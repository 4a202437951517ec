"""Beam search, for several sources side by side."""

import math
from collections.abc import Callable
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from ....kernels.graph import Floats, Ints

# Given the step's number, each hypothesis's last symbol and its place in the step before: the chances of the next.
type NextChances = Callable[[int, Ints, Ints], Floats]


class Hypothesis(NamedTuple):
    log_probability: float
    symbols: tuple[int, ...]
    source: int
    parent: int

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


def beam_search(step: NextChances, longest: Ints, width: int, end: int) -> list[list[Hypothesis]]:
    """Each source's outputs, likeliest first. The beam narrows by one for each that ends or reaches its `longest`."""
    going = [Hypothesis(0.0, (), source, source) for source in range(len(longest))]
    ended: list[list[Hypothesis]] = [[] for _ in longest]
    for number in count():
        if not going:
            break
        lasts = np.array([one.symbols[-1] if number else end for one in going], np.int32)
        chances = step(number, lasts, np.array([one.parent for one in going], np.int32))
        totals = np.log(np.maximum(chances, 1e-37)) + np.array([one.log_probability for one in going])[:, None]
        before = going
        going = []
        for source, group in groupby(range(len(before)), [one.source for one in before].__getitem__):
            places = list(group)
            own = totals[places[0] : places[-1] + 1].ravel()
            room = min(width - len(ended[source]), len(own))
            for flat in np.argpartition(-own, room - 1)[:room].tolist():
                parent = places[0] + flat // chances.shape[1]
                symbol = flat % chances.shape[1]
                symbols = before[parent].symbols if symbol == end else (*before[parent].symbols, symbol)
                over = symbol == end or len(symbols) >= longest[source]
                hypothesis = Hypothesis(float(own[flat]), symbols, source, parent)
                if over:
                    ended[source].append(hypothesis)
                else:
                    going.append(hypothesis)
    return [sorted(own, reverse=True) for own in ended]
