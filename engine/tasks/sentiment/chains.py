"""A recurrent network reading one sentence: a node for each lane and word, and the sentiment so far above them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ....kernels.executor import Executor, Trace
from ....kernels.graph import Floats, Graph, Ints
from ...data.trees import NO_NODE, UNLABELLED, Phrases, Tree
from ...inspection.states import Amounts, NodeStates, rows_of_parents
from ...networks.architecture import Targets
from ...networks.chains import Lane, RecurrentNetwork, Spans, lane_rows, lanes, span_graph
from .model import Model


@dataclass(frozen=True)
class Chain(Phrases):
    """Node `row × words + word`. Each lane is a row, and the last row is the prediction for the words so far."""

    tokens: tuple[str, ...]
    lanes: tuple[Lane, ...]
    gold: int  # the whole sentence's

    def __len__(self) -> int:
        return (len(self.lanes) + 1) * len(self.tokens)

    @property
    def row_titles(self) -> tuple[str, ...]:
        return *(lane.title for lane in self.lanes), "so far"

    @property
    def first_output(self) -> int:
        return len(self) - len(self.tokens)

    @property
    def top_forward(self) -> slice:
        """The nodes of the highest lane that reads forward."""
        row = max(row for row, lane in enumerate(self.lanes) if not lane.backward)
        return slice(row * len(self.tokens), (row + 1) * len(self.tokens))

    @cached_property
    def shown(self) -> tuple[int, ...]:
        return tuple(range(len(self)))

    @cached_property
    def labels(self) -> tuple[int, ...]:
        return (UNLABELLED,) * self.root + (self.gold,)

    @cached_property
    def spans(self) -> tuple[tuple[int, int], ...]:
        """The words that each node has read."""
        words = len(self.tokens)
        backward = [*(lane.backward for lane in self.lanes), False]
        return tuple((word, words) if way else (0, word + 1) for way in backward for word in range(words))

    @cached_property
    def parents(self) -> tuple[int, ...]:
        return self._next_steps()

    def _next_steps(self) -> tuple[int, ...]:
        parents = [NO_NODE] * len(self)
        words = len(self.tokens)
        for row, lane in enumerate(self.lanes):
            for word in range(1, words) if lane.backward else range(words - 1):
                parents[row * words + word] = row * words + word + (-1 if lane.backward else 1)
        return tuple(parents)


class ChainInspection(NodeStates):
    """The loss is the whole sentence's."""

    def __init__(self, chain: Chain, so_far: Floats, graph: Graph, trace: Trace, rows: Ints) -> None:
        super().__init__(graph, trace, rows, rows_of_parents(rows, chain.parents))
        self.chain = chain
        self.so_far = so_far  # (words, classes): the class probabilities of the first 1, 2, … words, read alone

    @property
    def labels(self) -> NDArray[np.intp]:
        """The predicted class of each node of the top row; the lanes' nodes have none."""
        return np.concatenate([np.full(self.chain.first_output, UNLABELLED), self.so_far.argmax(axis=1)])

    def probabilities_at(self, node: int) -> Floats | None:
        return self.so_far[node - self.chain.first_output] if node >= self.chain.first_output else None

    def gradient_by_distance(self) -> Amounts:
        """At the top forward lane's states, from the last word back to the first."""
        return self.gradient_norms[self.chain.top_forward][::-1]


def inspect_chain(executor: Executor, model: Model, tree: Tree, target: int) -> ChainInspection | None:
    """None for a model that is not recurrent."""
    words = len(tree.tokens)
    if not isinstance(model.architecture, RecurrentNetwork):
        return None
    whole = np.array([0, words], np.int32)
    targets = [UNLABELLED] * (words - 1) + [target]
    prefixes = Spans(whole, whole, np.zeros(words, np.int32), np.arange(1, words + 1, dtype=np.int32))
    symbols = np.array([model.vocabulary.row(token) for token in tree.tokens], np.int32)
    graph = span_graph(model.settings, prefixes, symbols, Targets(targets))
    trace = executor.trace(graph)
    outputs = np.arange(graph.first_output, graph.rows)
    phrases = graph.links[0, outputs]
    rows = np.concatenate([*lane_rows(model.settings, graph, phrases[-1], words), phrases])
    so_far, _ = trace.read(trace.layout.program.stages[-1].state[0], outputs)
    return ChainInspection(
        Chain(tree.tokens, tuple(lanes(model.settings)), tree.labels[-1]), so_far, graph, trace, rows
    )
