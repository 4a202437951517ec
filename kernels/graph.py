"""Examples as flat arrays of rows: which stage computes each row, when, and from which other rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

NOWHERE = -1


@dataclass(frozen=True, eq=False)
class Block:
    """Rows that play one part in every example, such as a tree's nodes or their classifiers.

    Each field after `starts` holds one entry for each row, or one for them all.
    """

    starts: Ints  # example i owns the block's rows starts[i]:starts[i + 1]
    stage: ArrayLike
    level: ArrayLike = 0  # a row reads earlier stages, and lower levels of its own
    links: tuple[ArrayLike, ...] = ()  # rows of the same example, numbered through all the blocks, or NOWHERE
    symbol: ArrayLike = NOWHERE  # the table entry to look up, or the class that the loss wants
    weight: ArrayLike = 1.0  # of the row's loss
    unknown_rate: ArrayLike = 0.0  # the chance that training looks up entry 0, the unknown symbol, in place of `symbol`


@dataclass(frozen=True, eq=False)
class Graph:
    """Blocks laid end to end. The last one holds the output rows."""

    starts: Ints  # (blocks, examples + 1)
    stage: Ints
    level: Ints
    links: Ints  # (links, rows)
    symbol: Ints
    weight: Floats
    unknown_rate: Floats

    @classmethod
    def join(cls, *blocks: Block) -> "Graph":
        edges = np.cumsum([0] + [block.starts[-1] for block in blocks])

        links = max(len(block.links) for block in blocks)
        # One allocation, since NumPy asks for huge pages for a large one, and page faults are most of the cost.
        columns = np.empty((5 + links, edges[-1]), np.int32)
        stage, level, symbol, weight, unknown_rate = *columns[:3], *columns[3:5].view(np.float32)
        for block, first, last in zip(blocks, edges, edges[1:], strict=False):
            given = (block.stage, block.level, block.symbol, block.weight, block.unknown_rate, *block.links)
            outs = (stage, level, symbol, weight, unknown_rate, *columns[5:])
            for out, entry in zip_longest(outs, given, fillvalue=NOWHERE):
                out[first:last] = entry  # type: ignore[index]
        starts = np.array([block.starts + edge for block, edge in zip(blocks, edges, strict=False)], np.int32)
        return cls(starts, stage, level, columns[5:], symbol, weight, unknown_rate)

    @property
    def rows(self) -> int:
        return len(self.stage)

    @property
    def examples(self) -> int:
        return int(self.starts.shape[1]) - 1

    @property
    def first_output(self) -> int:
        return int(self.starts[-1, 0])

    @cached_property
    def sizes(self) -> Ints:
        """Each example's number of rows."""
        sizes: Ints = np.diff(self.starts).sum(axis=0, dtype=np.int32)
        return sizes

    @cached_property
    def levels(self) -> int:
        return int(self.level.max(initial=0)) + 1


class GraphBuilder:
    """For graphs with at most one block for each stage. The block added last holds the outputs."""

    def __init__(self, stage_names: Sequence[str]) -> None:
        self._stage_names = stage_names
        self._blocks: list[Block] = []
        self.rows = 0

    def add(self, stage: str, starts: Ints, *links: ArrayLike, **columns: ArrayLike) -> Ints:
        """Returns the numbers of the new rows."""
        self._blocks.append(Block(starts, self._stage_names.index(stage), links=links, **columns))
        self.rows += int(starts[-1])
        return np.arange(self.rows - starts[-1], self.rows, dtype=np.int32)

    def build(self) -> Graph:
        return Graph.join(*self._blocks)


def starts_of(sizes: ArrayLike) -> Ints:
    """Where each of several runs of these sizes starts, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)


def runs_of(firsts: NDArray[np.integer], sizes: NDArray[np.integer]) -> NDArray[np.intp]:
    """The numbers from each of `firsts` on, so many of each, end to end."""
    return np.repeat(firsts - starts_of(sizes)[:-1], sizes) + np.arange(sizes.sum())  # type: ignore[no-any-return]


def cuts_of(starts: Ints, size: int) -> Ints:
    """Groups consecutive runs into about `size` items each: group i has the runs cuts[i]:cuts[i + 1]."""
    return np.append(np.flatnonzero(np.diff(starts[:-1] // size, prepend=-1)), len(starts) - 1).astype(np.int32)
