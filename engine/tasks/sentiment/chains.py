"""A recurrent network reading one sentence, with the sentiment of the words so far above each step."""

import numpy as np

from ....kernels.executor import Executor
from ....kernels.graph import Floats
from ...data.chains import Chain
from ...data.trees import UNLABELLED, Tree
from ...inspection.states import NodeStates, rows_of_parents
from ...networks.architecture import Targets
from ...networks.lanes import Spans, lane_rows, lanes, span_graph
from ...networks.network import Network


def trace_chain(executor: Executor, model: Network, tree: Tree, target: int) -> tuple[Chain, Floats, NodeStates]:
    """The loss is the whole sentence's. The probabilities are those of the first 1, 2, … words, read alone."""
    words = len(tree.tokens)
    whole = np.array([0, words], np.int32)
    prefixes = Spans(whole, whole, np.zeros(words, np.int32), np.arange(1, words + 1, dtype=np.int32))
    targets = Targets([*[UNLABELLED] * (words - 1), target])
    graph = span_graph(model.program, model.settings, prefixes, model.vocabulary.rows(tree.tokens), targets)
    trace = executor.trace(graph)

    outputs = np.arange(graph.first_output, graph.rows)
    phrases = graph.links[0, outputs]
    rows = np.concatenate([*lane_rows(model.settings, graph, phrases[-1], words), phrases])
    columns = tuple(range(words))
    chain = Chain(tree.tokens, tuple(lanes(model.settings)), columns, columns, "so far", gold=tree.labels[-1])
    probabilities, _ = trace.read(trace.layout.program.output, outputs)
    return chain, probabilities, NodeStates(graph, trace, rows, rows_of_parents(rows, chain.parents))
