"""Reads the commonest kind of bracketed text as whole arrays, several times as fast as a token at a time.

That kind has sound binary trees whose labels are one digit or -1. It names no fault: anything else is left to
`BracketReader`'s own scan.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Ints, starts_of
from .trees import NO_NODE, UNLABELLED

_OPEN, _CLOSE, _SPACE, _NEWLINE, _ZERO = b"() \n0"
_NO_LABEL = f"({chr(_ZERO + UNLABELLED)} "  # -1 as one character, the one before 0
_DEEPEST = 255

Places = NDArray[np.intp]


class Columns(NamedTuple):
    nodes: Ints  # a row for each: left, height, label and word
    ends: Places  # of each tree's nodes
    lines: Places  # on which each tree starts, from 0


def read_in_bulk(text: str, number_of: Callable[[str], int]) -> Columns | None:
    if _NO_LABEL in text:
        return None
    codes = np.frombuffer(f"{text}  ".replace("(-1 ", _NO_LABEL).encode(errors="surrogatepass"), np.uint8)
    brackets = np.flatnonzero((codes == _OPEN) | (codes == _CLOSE))
    opening = codes[brackets] == _OPEN
    depths = np.cumsum(2 * opening - 1) - opening  # the same for both of a pair
    if not len(depths) or opening[-1] or depths[-1] or depths.min() < 0 or depths.max() > _DEEPEST:
        return None
    # Within one depth, brackets open and close by turns. Nodes are numbered as they close.
    opened, closed = np.argsort(depths.astype(np.uint8), kind="stable").reshape(-1, 2).T
    by_depth = (np.cumsum(~opening) - 1)[closed]
    places = np.empty_like(by_depth)
    sizes = np.empty_like(by_depth)
    places[by_depth] = brackets[opened]
    sizes[by_depth] = (closed - opened + 1) // 2
    labels = codes[places + 1].astype(np.int32) - _ZERO
    inner = np.flatnonzero(sizes > 1)
    left = np.full(len(sizes), NO_NODE)
    left[inner] = inner - 1 - sizes[inner - 1]
    binary = sizes[inner] == 1 + sizes[inner - 1] + sizes[left[inner]]
    labelled = (labels >= UNLABELLED) & (labels <= 9) & (codes[places + 2] == _SPACE)
    words = _words(codes, brackets, places, sizes == 1) if binary.all() and labelled.all() else None
    if words is None:
        return None
    levels = np.split(by_depth, starts_of(np.bincount(depths[closed]))[1:-1])
    heights = np.zeros_like(sizes)
    for level in reversed(levels):
        parents = level[sizes[level] > 1]
        heights[parents] = 1 + np.maximum(heights[left[parents]], heights[parents - 1])
    roots = levels[0]
    numbers = np.full(len(sizes), -1)
    left[inner] -= np.repeat(roots + 1 - sizes[roots], sizes[roots])[inner]
    numbers[sizes == 1] = np.fromiter(map(number_of, words), np.int32, len(words))
    lines = np.searchsorted(np.flatnonzero(codes == _NEWLINE), places[roots])
    return Columns(np.stack([left, heights, labels, numbers], axis=1, dtype=np.int32), roots + 1, lines)


def _words(codes: NDArray[np.uint8], brackets: Places, places: Places, leaves: NDArray[np.bool_]) -> list[str] | None:
    """None unless one word follows each leaf's label, and there is no other."""
    rest = codes.copy()
    rest[brackets] = rest[places + 1] = rest[codes == _NEWLINE] = _SPACE
    kept = rest != _SPACE
    starts = np.flatnonzero(kept[1:] & ~kept[:-1]) + 1
    if kept[0] or rest.min() < _SPACE or not np.array_equal(starts, places[leaves] + 3):
        return None
    kept[starts - 1] = True
    return str(rest[kept].tobytes(), errors="surrogatepass").split(" ")[1:]
