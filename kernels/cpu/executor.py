"""The CPU executor: owns the buffers and the helper threads, and calls the compiled entry points."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from ..executor import Bank, Executor, Noise, StepFigures, Trace, UpdateRule
from ..graph import Floats, Graph, Ints, cuts_of, starts_of
from ..layout import Layout
from ..program import Program
from . import entries
from .memory import Examples, Network, Totals, Workspace, aligned_zeros
from .threads import COUNTER_SPACING

# Larger groups have wider levels; smaller ones keep their records in the second-level cache.
GROUP_ROWS = 2048
_SHARING_ROWS = 20_000


class CpuExecutor(Executor):
    def __init__(self, program: Program, threads: int) -> None:
        self.layout = layout = Layout(program)
        self._threads = threads
        self._helpers = ThreadPoolExecutor(max(1, threads - 1), "sentree-cpu")
        banks, transposed = aligned_zeros(len(Bank), layout.size), aligned_zeros(layout.dense_size)
        self._network = Network(layout.instructions, layout.stages, layout.bands, banks, transposed)
        self._space: Workspace | None = None
        self._space_fits = (0, 0)
        self._totals: Totals | None = None
        self._tick = 1

    @property
    def description(self) -> str:
        return f"CPU, {self._threads} thread{'s' * (self._threads > 1)}"

    def write(self, bank: Bank, tensors: Mapping[str, Floats]) -> None:
        self.layout.pack(tensors, self._network.banks[bank])
        if bank is Bank.WEIGHTS:
            entries.transpose_weights(self._network)

    def read(self, bank: Bank) -> dict[str, Floats]:
        return self.layout.unpack(self._network.banks[bank])

    def weight_norms(self) -> Floats:
        return np.array([place.norm(self._network.banks[Bank.WEIGHTS]) for place in self.layout.places], np.float32)

    def infer(self, graph: Graph, bank: Bank = Bank.WEIGHTS) -> Floats:
        outputs = np.empty((graph.rows - graph.first_output, self.layout.program.output_width), np.float32)
        size = GROUP_ROWS
        if self.layout.stages["shareable"].any():
            # The larger a group, the more of its words are repeats; but every thread must still get several groups.
            size = int(np.clip(graph.rows // (4 * self._threads), GROUP_ROWS, _SHARING_ROWS))
        cuts = cuts_of(starts_of(graph.sizes), size)
        workers = min(self._threads, len(cuts) - 1)
        self._share(entries.infer, workers, Examples.of(graph), self._workspace(graph, size), int(bank), cuts, outputs)
        return outputs

    def trace(self, graph: Graph, output_gradients: Floats | None = None) -> Trace:
        return self._trace(graph, output_gradients, None, None)

    def parameter_gradients(self, graph: Graph, noise: Noise | None = None) -> dict[str, Floats]:
        totals = Totals.allocate(self.layout, 1)
        self._trace(graph, None, noise, totals)
        return self.layout.unpack(totals.gradients[0])

    def train(self, graph: Graph, order: Ints, batch: int, noise: Noise, rule: UpdateRule) -> StepFigures:
        shards = min(self._threads, batch)
        if self._totals is None or len(self._totals.loss) != shards:
            self._totals = Totals.allocate(self.layout, shards)
        count = -(-len(order) // batch)
        largest_first = order[np.lexsort((-graph.sizes[order], np.arange(len(order)) // batch))]
        steps = entries.Steps(largest_first, batch, noise.seed, noise.step, self._tick, GROUP_ROWS)
        self._tick += count
        figures = StepFigures(np.empty(count, np.float32), np.empty((count, len(self.layout.places)), np.float32))
        space = self._workspace(graph, GROUP_ROWS)
        self._share(entries.train, shards, Examples.of(graph), space, self._totals, steps, rule, figures)
        return figures

    def close(self) -> None:
        self._helpers.shutdown()

    @cached_property
    def _unused_totals(self) -> Totals:
        return Totals.allocate(self.layout, 1)

    def _trace(
        self, graph: Graph, output_gradients: Floats | None, noise: Noise | None, totals: Totals | None
    ) -> Trace:
        examples, space = Examples.of(graph), Workspace.allocate(self.layout, 1, graph.rows, graph.levels)
        supplied = np.empty((0, 0), np.float32)
        if output_gradients is not None:
            shape = (graph.rows - graph.first_output, self.layout.program.output_width)
            supplied = np.array(output_gradients, np.float32, order="C").reshape(shape)
        seed_and_step = (noise.seed, noise.step) if noise else (-1, 0)
        sums = totals or self._unused_totals
        entries.trace(self._network, examples, space, sums, supplied, seed_and_step, totals is not None)
        return Trace(self.layout, examples.addresses, space.values[0], space.gradients[0])

    def _workspace(self, graph: Graph, group_rows: int) -> Workspace:
        rows = max(self._space_fits[0], min(graph.rows, group_rows + int(graph.sizes.max(initial=0))))
        levels = max(self._space_fits[1], graph.levels)
        if self._space is None or (rows, levels) != self._space_fits:
            self._space, self._space_fits = Workspace.allocate(self.layout, self._threads, rows, levels), (rows, levels)
        return self._space

    def _share(self, job: Callable[..., None], workers: int, *arguments: object) -> None:
        # The counters are new each time, so a helper that only gets the GIL after the job is over does no harm.
        counters = np.zeros((self._threads + 2) * COUNTER_SPACING, np.int64)
        for worker in range(1, workers):
            self._helpers.submit(job, worker, counters, self._network, *arguments)
        job(0, counters, self._network, *arguments)
