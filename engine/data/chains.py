"""A recurrent network's reading of one text, as a grid: a column for each token, and a row for each lane."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from .trees import NO_NODE, UNLABELLED, Phrases, Tree


class Lane(NamedTuple):
    """One layer in one direction."""

    layer: int
    backward: bool
    in_decoder: bool = False

    @property
    def title(self) -> str:
        role = "decoder" if self.in_decoder else "layer"
        return f"{role} {self.layer + 1} {'←' if self.backward else '→'}"


@dataclass(frozen=True)
class Chain(Phrases):
    """Node `row × columns + column`. Above the lanes' rows is one more, for the outputs."""

    tokens: tuple[str, ...]
    lanes: tuple[Lane, ...]
    outputs: tuple[int, ...]  # the columns that have one
    words: tuple[int, ...]  # for each column, the word of the text that it belongs to
    output_title: str
    gold: int = UNLABELLED  # the whole sentence's
    decoder: int = 0  # its first column, if there is one; the backward lanes end there
    captioned: bool = False

    def __len__(self) -> int:
        return (len(self.lanes) + 1) * len(self.tokens)

    @property
    def row_titles(self) -> tuple[str, ...]:
        return *(lane.title for lane in self.lanes), self.output_title

    @property
    def first_output(self) -> int:
        return len(self) - len(self.tokens)

    @property
    def output_nodes(self) -> list[int]:
        return [self.first_output + column for column in self.outputs]

    def output_at(self, node: int) -> int:
        """The output in the node's column, or else the next one."""
        return min(bisect_left(self.outputs, node % len(self.tokens)), len(self.outputs) - 1)

    @property
    def top_forward(self) -> slice:
        """The nodes of the highest lane that reads forward."""
        row = max(row for row, lane in enumerate(self.lanes) if not lane.backward)
        return slice(row * len(self.tokens), (row + 1) * len(self.tokens))

    @cached_property
    def shown(self) -> tuple[int, ...]:
        steps = [node for row in range(len(self.lanes)) for node in self._steps(row)]
        return *steps, *self.output_nodes

    @cached_property
    def labels(self) -> tuple[int, ...]:
        return (UNLABELLED,) * self.root + (self.gold,)

    @cached_property
    def spans(self) -> tuple[tuple[int, int], ...]:
        """The tokens that each node has read."""
        columns = len(self.tokens)
        forward = [(0, column + 1) for column in range(columns)]
        backward = [(column, columns) for column in range(columns)]
        rows = [backward if lane.backward else forward for lane in self.lanes]
        return tuple(span for row in (*rows, forward) for span in row)

    @cached_property
    def parents(self) -> tuple[int, ...]:
        """Each step's next one."""
        parents = [NO_NODE] * len(self)
        for row, lane in enumerate(self.lanes):
            steps = self._steps(row)
            for step, after in pairwise(reversed(steps) if lane.backward else steps):
                parents[step] = after
        return tuple(parents)

    def _steps(self, row: int) -> range:
        first = row * len(self.tokens)
        ends_early = self.lanes[row].backward and self.decoder
        return range(first, first + (self.decoder if ends_early else len(self.tokens)))


type Shape = Tree | Chain
