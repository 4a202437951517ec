"""Reads chosen rows of a traced pass: each one's vector and gradient, and the named terms of its cell."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.executor import Trace
from ...kernels.graph import Floats, Graph, Ints
from ...kernels.ops import Primitive
from ...kernels.program import Stage

Amounts = NDArray[np.float64]  # in float32, the squares of a vanishing gradient underflow long before it does

SATURATED = 0.9  # beyond this, tanh passes on less than a fifth of the gradient


class Term(NamedTuple):
    name: str
    value: Floats
    gradient: Floats


class NodeStates:
    """Node i is computed by row `rows[i]` of the graph, and its edge leads to row `readers[i]`.

    A reader of −1 is none. Arrays have an entry for each node.
    """

    def __init__(self, graph: Graph, trace: Trace, rows: Ints, readers: Ints) -> None:
        self._graph = graph
        self._trace = trace
        self._rows = rows
        self._readers = readers

    def vectors(self, nodes: Sequence[int]) -> Term:
        """Of nodes whose states have one width. Every stage keeps its state first, so one's column serves for all."""
        rows = self._rows[list(nodes)]
        return Term("vector", *self._trace.read(self._stage(rows[0]).state[0], rows))

    def vector(self, node: int) -> Term:
        return Term("vector", *self._trace.read(self._stage(self._rows[node]).state[0], self._rows[node]))

    @property
    def activation_norms(self) -> Amounts:
        return self._summary[0]  # type: ignore[no-any-return]

    @property
    def saturation(self) -> Amounts:
        """The share of each node's units that lie beyond ±SATURATED."""
        return self._summary[1]  # type: ignore[no-any-return]

    @property
    def gradient_norms(self) -> Amounts:
        """Over all of a node's state: in an LSTM, most of the gradient travels through the memory."""
        return self._summary[2]  # type: ignore[no-any-return]

    @cached_property
    def edge_gradients(self) -> Amounts:
        """The norm of the gradient that comes back to each node from its reader, leaving out what others add."""
        squares = np.zeros(len(self._rows))
        for stage, nodes in self._by_stage(self._readers):
            readers = self._readers[nodes]
            for value in stage.values:
                if value.primitive is Primitive.GATHER:
                    of_node = self._graph.links[value.link, readers] == self._rows[nodes]
                    squares[nodes[of_node]] += _squares(self._trace.read(value, readers[of_node])[1])
        return np.sqrt(squares)

    def terms(self, node: int) -> list[Term]:
        """The named values of the node's cell, in order. A node that only collects states shows the cells it reads."""
        row = self._rows[node]
        sources = [row] if self._named(row) else [link for link in self._graph.links[:, row] if link >= 0]
        return [
            term._replace(name=f"{self._stage(source).name}: {term.name}") if len(sources) > 1 else term
            for source in sources
            for term in self._named(source)
        ]

    def slice_shares(self, node: int) -> Floats | None:
        """For each slice k of a tensor, |xᵀV[k]x| as a share of itself plus the size of what is added to it."""
        for value in self._stage(self._rows[node]).values:
            if value.primitive is Primitive.ADD and value.inputs[1].primitive is Primitive.BILINEAR:
                rest, tensor = (np.abs(self._trace.read(term, self._rows[node])[0]) for term in value.inputs)
                shares: Floats = tensor / np.maximum(rest + tensor, np.finfo(np.float32).tiny)
                return shares
        return None

    @cached_property
    def _summary(self) -> Amounts:
        summary = np.zeros((3, len(self._rows)))
        for stage, nodes in self._by_stage(self._rows):
            parts = [self._trace.read(part, self._rows[nodes]) for part in stage.state]
            summary[0, nodes] = np.sqrt(_squares(parts[0][0]))
            summary[1, nodes] = (np.abs(parts[0][0]) > SATURATED).mean(axis=1)
            summary[2, nodes] = np.sqrt(sum(_squares(gradients) for _, gradients in parts))
        return summary

    def _by_stage(self, rows: Ints) -> Iterator[tuple[Stage, NDArray[np.intp]]]:
        numbers = self._graph.stage[rows]
        for number in set(numbers[rows >= 0].tolist()):
            yield self._trace.layout.program.stages[number], np.flatnonzero((numbers == number) & (rows >= 0))

    def _named(self, row: int) -> list[Term]:
        return [Term(value.name, *self._trace.read(value, row)) for value in self._stage(row).values if value.name]

    def _stage(self, row: int) -> Stage:
        return self._trace.layout.program.stages[int(self._graph.stage[row])]


def rows_of_parents(rows: Ints, parents: Sequence[int]) -> Ints:
    return np.append(rows, np.int32(-1)).take(parents)


def _squares(vectors: Floats) -> Amounts:
    return np.square(vectors, dtype=np.float64).sum(axis=-1)
