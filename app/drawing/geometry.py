"""Where a tree's nodes and words go in a given space.

Words sit on one baseline and each node stands above its own words at its own height, so nothing crosses. When the
words no longer fit side by side they slant, which keeps a long sentence readable where shrinking would not.
"""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...engine import Tree

FONT_PIXELS = 15  # the size at which words are measured
SLANT_DEGREES = 60
LONGEST_SLANTED_WORD = 8  # in font sizes
_MARGIN = 12
_RADIUS = 13
_LEVEL = 46
_WORD_GAP = 12
_SMALLEST_FLAT, _LARGEST_FLAT = 0.8, 1.25


@dataclass(frozen=True, eq=False)
class Geometry:
    """`x` and `y` have an entry for every node, though only `shown` ones mean anything."""

    shown: NDArray[np.intp]
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    radius: float
    words: dict[int, str]  # for each shown word or folded phrase
    slanted: bool
    font_pixels: float
    baseline: float  # the top of the words

    def node_at(self, x: float, y: float) -> int | None:
        """A word counts as its node."""
        if self.baseline <= y <= self.baseline + self.font_pixels * (LONGEST_SLANTED_WORD if self.slanted else 1.6):
            x += self.slanted * (y - self.baseline) / math.tan(math.radians(SLANT_DEGREES))
            word = min(self.words, key=lambda node: abs(self.x[node] - x))
            return word if abs(self.x[word] - x) < 3 * self.font_pixels else None
        node = self.nearest(x, y)
        return node if math.hypot(self.x[node] - x, self.y[node] - y) <= self.radius + 4 else None

    def nearest(self, x: float, y: float) -> int:
        return int(self.shown[np.hypot(self.x[self.shown] - x, self.y[self.shown] - y).argmin()])


class Outline:
    """The part of a tree that is not folded away, ready to be fitted into any space."""

    def __init__(self, tree: Tree, folded: Set[int], measure: Callable[[str], float]) -> None:
        self.tree, self.folded = tree, frozenset(folded)
        self._shown = tree.nodes_outside(folded)
        self._words = {
            node: tree.short_phrase(node, 3) for node in self._shown if node in folded or tree.left[node] < 0
        }
        self._word_widths = np.array([measure(word) for word in self._words.values()])
        self._columns = np.maximum(self._word_widths + _WORD_GAP, 2 * _RADIUS + _WORD_GAP)
        self._levels = np.zeros(len(tree))
        for node in self._shown:
            if node not in self._words:
                self._levels[node] = 1 + max(self._levels[child] for child in tree.children(node))

    @property
    def natural_size(self) -> tuple[float, float]:
        height = self._levels.max() * _LEVEL + 2 * _RADIUS + 2 * FONT_PIXELS
        return float(self._columns.sum()) + 2 * _MARGIN, float(height) + 2 * _MARGIN

    def fit(self, width: float, height: float) -> Geometry:
        inner_width, inner_height = max(width - 2 * _MARGIN, 1), max(height - 2 * _MARGIN, 1)
        scale = min(inner_width / self._columns.sum(), _LARGEST_FLAT)
        slanted = bool(scale < _SMALLEST_FLAT and len(self._words) > 1)
        if slanted:
            sine, cosine = math.sin(math.radians(SLANT_DEGREES)), math.cos(math.radians(SLANT_DEGREES))
            font = min(FONT_PIXELS * 0.9, inner_width / len(self._words) * sine)
            lengths = np.minimum(self._word_widths / FONT_PIXELS, LONGEST_SLANTED_WORD) * font
            overhang = max(0.0, float((lengths * cosine - (np.arange(len(lengths)) + 0.5) * font / sine).max()))
            columns = np.full(len(self._words), (inner_width - overhang) / len(self._words))
            left, below = _MARGIN + overhang, float(lengths.max()) * sine + font
        else:
            columns = self._columns * min(inner_width / self._columns.sum(), 1.4 * scale)
            font, left, below = FONT_PIXELS * scale, (width - columns.sum()) / 2, 2 * FONT_PIXELS * scale
        top_level, radius = float(self._levels.max()), min(_RADIUS * font / FONT_PIXELS * 1.1, columns.min() / 2.1)
        level = min(_LEVEL * 1.3, max(inner_height - below - 2 * radius, 1) / max(top_level, 1))
        if top_level:
            radius = min(radius, math.hypot(level, columns.min() / 2) / 2.1)
        floor = (height + top_level * level - below) / 2
        x = np.zeros(len(self.tree))
        x[list(self._words)] = left + np.cumsum(columns) - columns / 2
        for node in self._shown:
            if node not in self._words:
                x[node] = (x[self.tree.left[node]] + x[node - 1]) / 2
        y = floor - self._levels * level
        return Geometry(np.array(self._shown), x, y, radius, self._words, slanted, font, floor + radius + font / 3)
