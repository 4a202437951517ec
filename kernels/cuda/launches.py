"""Keeps each launch short, since Windows resets a GPU that is busy with one for two seconds.

Costs are counted in multiply-adds, at the slowest that a multiprocessor should do them: 2.5 billion a second, with
every weight fetched from memory. These are estimates, so they leave a wide margin.
"""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from ..graph import Graph, Ints, starts_of
from ..program import Program
from ..work import multiply_adds_per_row

LAUNCH_COST = 250_000_000  # for each multiprocessor, in each direction: a tenth of a second
_INSTRUCTION_COST = 5_000  # its barriers and its waits for memory
_SORTING_COST = 1_000  # of a row, or of a counter, which one thread reads while the rest wait


def rows_per_launch(program: Program) -> int:
    """For each multiprocessor, and so for each example."""
    dearest = max(multiply_adds_per_row(stage) + _INSTRUCTION_COST * len(stage.values) for stage in program.stages)
    return max(1, LAUNCH_COST // dearest)


def examples_per_sort(graph: Graph, stages: int) -> int:
    """For each multiprocessor."""
    dearest = _SORTING_COST * (stages * graph.levels + int(graph.sizes.max(initial=0)))
    return max(1, LAUNCH_COST // dearest)


class Schedule:
    """Cuts a pass into groups of examples, and a group that has a long example into windows of its rows."""

    def __init__(self, sizes: Ints, group_rows: int, window_rows: int, processors: int) -> None:
        self._sizes = sizes
        self._group_rows = group_rows
        self._window_rows = window_rows
        self._launch_rows = window_rows * processors
        self.edges: list[int] = starts_of(sizes).tolist()  # the rows before each example
        self._window_edges: list[int] = starts_of(np.minimum(sizes, window_rows)).tolist()

    def groups(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        """Examples first:last as (first, count) runs, each of one example or as many as fit in memory and in time."""
        while first < last:
            end = last
            for edges, most in ((self.edges, self._group_rows), (self._window_edges, self._launch_rows)):
                end = bisect_right(edges, edges[first] + most, first + 2, end + 1) - 1
            yield first, end - first
            first = end

    def windows(self, first: int, count: int) -> list[tuple[int, int]]:
        """The (first, end) slots that each launch takes of every example in a group. Most groups need only one."""
        longest = self.edges[first + count] - self.edges[first]
        if longest > self._window_rows:  # or else the bound is close enough, and a training step saves a NumPy call
            longest = int(self._sizes[first : first + count].max())
        return [(slot, slot + self._window_rows) for slot in range(0, max(1, longest), self._window_rows)]
