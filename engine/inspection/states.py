"""Reads chosen rows of a traced pass: each one's vector and gradient, and the named terms of its cell."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.executor import Trace
from ...kernels.graph import Floats, Graph, Ints
from ...kernels.ops import Primitive, Value
from ...kernels.program import Stage

Amounts = NDArray[np.float64]  # in float32, the squares of a vanishing gradient underflow long before it does

SATURATED = 0.9  # beyond this, tanh passes on less than a fifth of the gradient

VECTOR = "vector"  # what a node's own state is called, among the named terms


class Unit(NamedTuple):
    """One number at every node: an entry of the node's vector or of a named term, or the gradient there."""

    number: int
    term: str = VECTOR  # after its stage's name and a colon, it is that stage's alone
    gradient: bool = False

    @property
    def title(self) -> str:
        return f"unit {self.number}" if self.term == VECTOR else f"unit {self.number} of “{self.term}”"

    @property
    def caption(self) -> str:
        return f"Gradient at {self.title}" if self.gradient else f"Value of {self.title}"


FIRST_UNIT = Unit(0)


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

    @property
    def graph(self) -> Graph:
        """With the targets whose loss the gradients come from."""
        return self._graph

    def vectors(self, nodes: Sequence[int]) -> Term:
        """Of nodes whose states have one width. Every stage keeps its state first, so one's column serves for all."""
        rows = self._rows[list(nodes)]
        return Term(VECTOR, *self._trace.read(self._stage(rows[0]).state[0], rows))

    def vector(self, node: int) -> Term:
        return Term(VECTOR, *self._trace.read(self._stage(self._rows[node]).state[0], self._rows[node]))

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
        return [Term(name, *self._trace.read(value, row)) for name, value, row in self._named_values(node)]

    def primitives(self, node: int) -> dict[str, Primitive]:
        """The operation that yields each of `terms`."""
        return {name: value.primitive for name, value, _ in self._named_values(node)}

    def shared_name(self, node: int, term: str, own_stage: bool = False) -> str:
        """What `everywhere` knows one of this node's terms by. With `own_stage`, other stages' nodes are left out."""
        stage = self._stage(self._rows[node])
        name = VECTOR if term == stage.state[0].name else term
        return f"{stage.name}: {name}" if own_stage else name

    def everywhere(self, term: str) -> Term:
        """The vector or a named term, with a row for each node. It is NaN where a node has no such number."""
        pieces = [(nodes, self._trace.read(value, rows)) for nodes, value, rows in self._holders(term)]
        width = max((values.shape[1] for _, (values, _) in pieces), default=0)
        both = np.full((2, len(self._rows), width), np.nan, np.float32)
        for nodes, (values, gradients) in pieces:
            both[0, nodes, : values.shape[1]] = values
            both[1, nodes, : values.shape[1]] = gradients
        return Term(term, both[0], both[1])

    def unit_values(self, unit: Unit) -> Floats:
        """NaN for a node that has no such unit."""
        term = self.everywhere(unit.term)
        table = term.gradient if unit.gradient else term.value
        if unit.number >= table.shape[1]:
            return np.full(len(table), np.nan, np.float32)
        return table[:, unit.number]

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

    def _named_values(self, node: int) -> Iterator[tuple[str, Value, int]]:
        row = self._rows[node]
        sources = [row] if _has_names(self._stage(row)) else [link for link in self._graph.links[:, row] if link >= 0]
        for source in sources:
            stage = self._stage(source)
            prefix = f"{stage.name}: " if len(sources) > 1 else ""
            yield from ((prefix + value.name, value, source) for value in stage.values if value.name)

    def _holders(self, term: str) -> Iterator[tuple[NDArray[np.intp], Value, Ints]]:
        """Nodes that have the term, with its value and the rows that compute it."""
        for stage, nodes in self._by_stage(self._rows):
            if value := _value_called(stage, term):
                yield nodes, value, self._rows[nodes]
            elif not _has_names(stage):
                # Backwards, so that if two of the cells that it collects have the term, the first one's stands.
                for sources in self._graph.links[::-1, self._rows[nodes]]:
                    for source_stage, places in self._by_stage(sources):
                        if value := _value_called(source_stage, term):
                            yield nodes[places], value, sources[places]

    def _stage(self, row: int) -> Stage:
        return self._trace.layout.program.stages[int(self._graph.stage[row])]


def rows_of_parents(rows: Ints, parents: Sequence[int]) -> Ints:
    return np.append(rows, np.int32(-1)).take(parents)


def _has_names(stage: Stage) -> bool:
    return any(value.name for value in stage.values)


def _value_called(stage: Stage, term: str) -> Value | None:
    name = term.removeprefix(f"{stage.name}: ")
    if name == VECTOR:
        return stage.state[0]
    return next((value for value in stage.values if value.name == name), None)


def _squares(vectors: Floats) -> Amounts:
    return np.square(vectors, dtype=np.float64).sum(axis=-1)
