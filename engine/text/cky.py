"""Finds the binary tree whose spans score the most."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats


def candidate_spans(words: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The starts and ends of every span of two words or more."""
    return np.triu_indices(words + 1, 2)


def best_spans(scores: Floats, words: int) -> list[list[tuple[int, int]]]:
    """`scores` has a row for each of several sentences of one length, with an entry for each candidate span."""
    starts, ends = candidate_spans(words)
    # The best total of each span, by (start, width) and again by (end, width), so that both halves are slices.
    from_start, to_end = np.zeros((2, len(scores), words + 1, words + 1), np.float32)
    from_start[:, starts, ends - starts] = scores
    left_width = np.zeros(from_start.shape, np.int16)
    for width in range(2, words + 1):
        count = words - width + 1
        halves = from_start[:, :count, 1:width] + to_end[:, width:, width - 1 : 0 : -1]
        left_width[:, :count, width] = halves.argmax(axis=2) + 1
        from_start[:, :count, width] += halves.max(axis=2)
        to_end[:, width:, width] = from_start[:, :count, width]
    found = []
    for splits in left_width:
        spans = [(0, words)]
        for start, end in spans:
            if end - start > 2:
                middle = start + splits.item(start, end - start)
                spans += [(start, middle), (middle, end)]
        found.append(spans)
    return found
