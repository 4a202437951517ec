"""Graphs on the GPU: each is uploaded and sorted once, and freed by the owning thread after the host lets go of it."""

import weakref

import numpy as np

from ..graph import Graph, Ints
from .gpu import Gpu
from .structs import LEVEL_INTS, Examples, Network, Sorting

_SORTERS_PER_PROCESSOR = 4


def row_edges(sizes: Ints) -> Ints:
    """How many rows come before each example, and after the last."""
    edges = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=edges[1:])
    return edges


class ResidentGraphs:
    def __init__(self, gpu: Gpu, network: Network) -> None:
        self._gpu, self._network = gpu, network
        self._resident: dict[weakref.ref[Graph], Examples] = {}

    def examples(self, graph: Graph) -> Examples:
        for dead in [key for key in self._resident if key() is None]:
            del self._resident[dead]
            self._gpu.free(dead)
        key = weakref.ref(graph)
        if key not in self._resident:
            self._resident[key] = self._upload(key, graph)
        return self._resident[key]

    def _upload(self, key: object, graph: Graph) -> Examples:
        gpu, stages, rows, count = self._gpu, self._network.stages, graph.rows, graph.examples
        given = (graph.starts, graph.stage, graph.level, graph.links, graph.symbol, graph.weight, graph.forget)
        derived = (rows, rows, graph.links.size, rows * LEVEL_INTS, count, count * (stages + 1))
        addresses = gpu.place(key, *given, row_edges(graph.sizes), *derived)
        examples = Examples(*addresses, len(graph.starts), count, rows, len(graph.links))
        blocks = min(count, _SORTERS_PER_PROCESSOR * gpu.processors)
        (counters,) = gpu.place("counters", blocks * stages * graph.levels)
        gpu.launch("arrange", (blocks, 1), self._network, examples, Sorting(counters, graph.levels))
        return examples
