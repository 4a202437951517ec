"""Graphs on the GPU: each is uploaded and sorted once, and freed by the owning thread after the host lets go of it."""

import weakref

from ..graph import Graph, starts_of
from .gpu import Gpu
from .launches import examples_per_sort
from .structs import LEVEL_INTS, Examples, Network, Sorting

_SORTERS_PER_PROCESSOR = 4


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
        given = (graph.starts, graph.stage, graph.level, graph.links, graph.symbol, graph.weight, graph.unknown_rate)
        derived = (rows, rows, graph.links.size, rows * LEVEL_INTS, count, count * (stages + 1))
        addresses = gpu.place(key, *given, starts_of(graph.sizes), *derived)
        examples = Examples(*addresses, len(graph.starts), count, rows, len(graph.links))
        blocks = min(count, _SORTERS_PER_PROCESSOR * gpu.processors)
        (counters,) = gpu.place("counters", blocks * stages * graph.levels)
        at_once = gpu.processors * examples_per_sort(graph, stages)
        for first in range(0, count, at_once):
            sorting = Sorting(counters, graph.levels, first, min(count, first + at_once))
            gpu.launch("arrange", (blocks, 1), self._network, examples, sorting)
        return examples
