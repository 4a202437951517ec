"""Where nodes and words go in a given space, for a tree or for a chain.

Words sit on one baseline and each node stands above its own words at its own height, so nothing crosses. When the
words no longer fit side by side they slant, which keeps a long sentence readable where shrinking would not.
"""

import math
from collections.abc import Callable, Set
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..data.chains import Chain, Shape
from ..data.prose import prose

FONT_PIXELS = 15  # the size at which words are measured
SLANT_DEGREES = 60
LONGEST_SLANTED_WORD = 8  # in font sizes
_MARGIN = 14
_ROW_TITLES = 62  # the width of those beside a chain
_RADIUS = 13
_LEVEL = 46
_FLATTEST = 16
_WORD_GAP = 12
_SMALLEST_FLAT = 0.8
_LARGEST_FLAT = 1.25


@dataclass(frozen=True, eq=False)
class Geometry:
    """`x` and `y` have an entry for every node, though only `shown` ones mean anything."""

    shown: NDArray[np.intp]
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    radius: float
    words: dict[int, str]  # for each node of the bottom row: its word or folded phrase
    slanted: bool
    font_pixels: float
    baseline: float  # the top of the words

    def node_at(self, x: float, y: float) -> int | None:
        """A word counts as its node."""
        if self.baseline <= y <= self.baseline + self.font_pixels * (LONGEST_SLANTED_WORD if self.slanted else 1.6):
            if self.slanted:
                x += (y - self.baseline) / math.tan(math.radians(SLANT_DEGREES))
            word = min(self.words, key=lambda node: abs(self.x[node] - x))
            return word if abs(self.x[word] - x) < 3 * self.font_pixels else None
        node = self.nearest(x, y)
        return node if math.hypot(self.x[node] - x, self.y[node] - y) <= self.radius + 4 else None

    def edge(self, node: int, parent: int) -> list[tuple[float, float]]:
        """Across from the parent, round a corner and down to the child, since a straight line would cut other nodes.

        The points are its start, the corner's start, control point and end, and its end.
        """
        x, y, above_x, above_y = (float(axis[one]) for one in (node, parent) for axis in (self.x, self.y))
        bend = min(abs(x - above_x), y - above_y, 3 * self.radius)
        return [
            (above_x, above_y),
            (x - math.copysign(bend, x - above_x), above_y),
            (x, above_y),
            (x, above_y + bend),
            (x, y),
        ]

    def nearest(self, x: float, y: float) -> int:
        return int(self.shown[np.hypot(self.x[self.shown] - x, self.y[self.shown] - y).argmin()])


def _first_words(shape: Shape, node: int) -> str:
    """A folded sentence is known by how it starts; its end is only a full stop."""
    start, end = shape.spans[node]
    return shape.phrase(node) if end - start <= 3 else prose(shape.tokens[start : start + 3]) + "…"


class Outline:
    """The part of a shape that is not folded away, ready to be fitted into any space."""

    def __init__(self, shape: Shape, folded: Set[int], measure: Callable[[str], float]) -> None:
        self.shape = shape
        self.folded = frozenset(() if isinstance(shape, Chain) else folded)
        self._levels = np.zeros(len(shape))
        # Each node above the bottom row, after the two nodes that it stands midway between.
        self._above: list[tuple[int, int, int]]
        if isinstance(shape, Chain):
            words = len(shape.tokens)
            self._shown = list(shape.shown)
            self._words = dict(enumerate(shape.tokens))
            self._above = [(node, node - words, node - words) for node in range(words, len(shape))]
        else:
            self._shown = shape.nodes_outside(folded)
            self._words = {n: _first_words(shape, n) for n in self._shown if n in folded or shape.left[n] < 0}
            self._above = [(node, shape.left[node], node - 1) for node in self._shown if node not in self._words]
        for node, left, right in self._above:
            self._levels[node] = 1 + max(self._levels[left], self._levels[right])
        self._indent = _ROW_TITLES if isinstance(shape, Chain) else 0
        self._word_widths = np.array([measure(word) for word in self._words.values()])
        self._captioned = shape.captioned
        widths = self._word_widths
        if self._captioned:  # most often with the next column's word, in bold
            widths = np.maximum(widths, 1.15 * np.roll(widths, -1))
        self._columns = np.maximum(widths + _WORD_GAP, 2 * _RADIUS + _WORD_GAP + self._indent / 6)

    @property
    def natural_size(self) -> tuple[float, float]:
        lines_of_text = 5 if self._captioned else 2
        height = self._levels.max() * _LEVEL + 2 * _RADIUS + lines_of_text * FONT_PIXELS
        return float(self._columns.sum()) + self._indent + 2 * _MARGIN, float(height) + 2 * _MARGIN

    def fit(self, width: float, height: float) -> Geometry:
        """In a space so low that the words would leave the levels no room, all of it is drawn smaller."""
        for scale in (1.0, 0.8, 0.65, 0.5):
            found = self._fit(width / scale, height / scale)
            if np.ptp(found.y[found.shown]) * scale >= min(height / 3, _FLATTEST * self._levels.max()):
                break
        x = found.x * scale
        y = found.y * scale
        sizes = (found.radius, found.font_pixels, found.baseline)
        radius, font, baseline = (size * scale for size in sizes)
        return replace(found, x=x, y=y, radius=radius, font_pixels=font, baseline=baseline)

    def _fit(self, width: float, height: float) -> Geometry:
        inner_width = max(width - self._indent - 2 * _MARGIN, 1)
        inner_height = max(height - 2 * _MARGIN, 1)
        scale = min(inner_width / self._columns.sum(), _LARGEST_FLAT)
        slanted = bool(scale < _SMALLEST_FLAT and len(self._words) > 1)
        if slanted:
            sine = math.sin(math.radians(SLANT_DEGREES))
            cosine = math.cos(math.radians(SLANT_DEGREES))
            font = min(FONT_PIXELS * 0.9, inner_width / len(self._words) * sine)
            lengths = np.minimum(self._word_widths / FONT_PIXELS, LONGEST_SLANTED_WORD) * font
            left = max(0.0, float((lengths * cosine - (np.arange(len(lengths)) + 0.5) * font / sine).max()))
            right = font if self._captioned else 0
            columns = np.full(len(self._words), (inner_width - left - right) / len(self._words))
            below = float(lengths.max()) * sine + font
            if self._word_widths.max() * font / FONT_PIXELS < columns[0]:  # single letters fit as they are
                slanted = False
                below = 2 * font
        else:
            columns = self._columns * min(inner_width / self._columns.sum(), 1.4 * scale)
            font = FONT_PIXELS * scale
            left = (inner_width - columns.sum()) / 2
            below = 2 * FONT_PIXELS * scale
        # A chain has an arrow between neighbours, and its rows stand squarely above each other.
        spacing, stagger = (2.7, 0) if self._indent else (2.1, columns.min() / 2)
        top_level = float(self._levels.max())
        radius = min(_RADIUS * font / FONT_PIXELS * 1.1, columns.min() / spacing)
        caption_height = below + 2 * font if slanted else 2.6 * font
        above = caption_height if self._captioned else 0
        level = min(_LEVEL * 1.3, max(inner_height - above - below - 2 * radius, 1) / max(top_level, 1))
        if top_level:
            radius = min(radius, math.hypot(level, stagger) / 2.1)
        floor = (height + above + top_level * level - below) / 2
        x = np.zeros(len(self.shape))
        x[list(self._words)] = _MARGIN + self._indent + left + np.cumsum(columns) - columns / 2
        for node, first, second in self._above:
            x[node] = (x[first] + x[second]) / 2
        y = floor - self._levels * level
        return Geometry(np.array(self._shown), x, y, radius, self._words, slanted, font, floor + radius + font / 3)
