"""The CUDA executor. Each call queues all its launches on one stream, and waits only to read the result."""

from collections.abc import Mapping

import numpy as np

from ..errors import DeviceError
from ..executor import Bank, Executor, Noise, StepFigures, Trace, UpdateRule
from ..graph import Floats, Graph, Ints, starts_of
from ..layout import Layout
from ..program import Program
from .gpu import Gpu
from .graphs import ResidentGraphs
from .launches import Schedule, rows_per_launch
from .learner import Learner
from .structs import INSTRUCTION, Direction, Examples, Network, Parameters, Pass

GROUP_FLOATS = 1 << 26  # of records in one launch, unless a single example needs more
_MOST_FLOATS = 2**31 - 2**16  # the kernels count weights, and floats within an example, in 32 bits


class CudaExecutor(Executor):
    def __init__(self, program: Program) -> None:
        self.layout = layout = Layout(program)
        if layout.size > _MOST_FLOATS:
            raise DeviceError(f"the CUDA backend takes models of up to {_MOST_FLOATS:,} weights")
        self._stride = int(layout.stages["stride"].max())
        self._window_rows = rows_per_launch(program)
        self._learner: Learner | None = None
        self._gpu = gpu = Gpu()
        try:
            with gpu.current():
                stage_starts = np.append(0, layout.stages["end"]).astype(np.int32)
                *tables, banks = gpu.place(
                    "network", layout.instructions.astype(INSTRUCTION), stage_starts, len(Bank) * layout.size
                )
                gpu.clear(banks, len(Bank) * layout.size)
        except BaseException:
            gpu.close()
            raise
        self._banks = [banks + 4 * int(layout.size) * bank for bank in Bank]
        counts = (len(layout.stages), len(layout.instructions), self._stride, program.output_width)
        self._network = Network(*tables, *counts)
        self._graphs = ResidentGraphs(gpu, self._network)

    @property
    def description(self) -> str:
        return f"CUDA, {self._gpu.name}"

    def write(self, bank: Bank, tensors: Mapping[str, Floats]) -> None:
        flat = np.zeros(self.layout.size, np.float32)
        self.layout.pack(tensors, flat)
        with self._gpu.current():
            self._gpu.upload(self._banks[bank], flat)
            if bank is Bank.WEIGHTS and self._learner:
                self._learner.transpose()

    def read(self, bank: Bank) -> dict[str, Floats]:
        with self._gpu.current():
            return self.layout.unpack(self._gpu.download(self._banks[bank], self.layout.size))

    def weight_norms(self) -> Floats:
        with self._gpu.current():
            return self._learning().weight_norms()

    def infer(self, graph: Graph, bank: Bank = Bank.WEIGHTS) -> Floats:
        rows, width = graph.rows - graph.first_output, self.layout.program.output_width
        with self._gpu.current():
            examples, parameters = self._graphs.examples(graph), Parameters(weights=self._banks[bank])
            walk, schedule = self._open_pass(graph, backward=False)
            (walk.outputs,) = self._gpu.place("outputs", rows * width)
            for walk.first, walk.count in schedule.groups(0, graph.examples):
                self._walk(examples, parameters, walk, schedule.windows(walk.first, walk.count))
            return self._gpu.download(walk.outputs, rows * width).reshape(rows, width)

    def trace(self, graph: Graph, output_gradients: Floats | None = None) -> Trace:
        gpu, floats = self._gpu, graph.rows * self._stride
        with gpu.current():
            examples, parameters = self._graphs.examples(graph), self._learning().parameters
            walk, schedule = self._open_pass(graph, rows=graph.rows)
            if output_gradients is not None:
                shape = (graph.rows - graph.first_output, self.layout.program.output_width)
                (walk.output_gradients,) = gpu.place("outputs", np.asarray(output_gradients, np.float32).reshape(shape))
            all_values, all_gradients = walk.values, walk.gradients
            for walk.first, walk.count in schedule.groups(0, graph.examples):
                # Every record is wanted afterwards, so a group does not reuse the memory of the one before.
                offset = 4 * self._stride * schedule.edges[walk.first]
                walk.values, walk.gradients = all_values + offset, all_gradients + offset
                self._walk(examples, parameters, walk, schedule.windows(walk.first, walk.count))
            addresses = np.empty(graph.rows, np.int32)
            addresses[gpu.download(examples.rows, graph.rows, np.int32)] = np.arange(0, floats, self._stride)
            values, gradients = gpu.download(all_values, floats), gpu.download(all_gradients, floats)
        return Trace(self.layout, addresses, values, gradients)

    def parameter_gradients(self, graph: Graph, noise: Noise | None = None) -> dict[str, Floats]:
        with self._gpu.current():
            learner, (walk, schedule) = self._learning(), self._open_pass(graph)
            walk.tally = learner.begin(1)
            if noise:
                walk.noisy, walk.seed, walk.step = True, noise.seed, noise.step
            self._differentiate(self._graphs.examples(graph), walk, schedule, 0, graph.examples)
            return self.layout.unpack(self._gpu.download(learner.parameters.gradients, self.layout.size))

    def train(self, graph: Graph, order: Ints, batch: int, noise: Noise, rule: UpdateRule) -> StepFigures:
        firsts = range(0, len(order), batch)
        batches = np.minimum(batch, len(order) - np.array(firsts, np.int64))
        most_rows = int(np.add.reduceat(graph.sizes[order], firsts).max()) if firsts else 0
        with self._gpu.current():
            examples, learner = self._graphs.examples(graph), self._learning()
            walk, schedule = self._open_pass(graph, order, min(most_rows, self._group_rows(graph)))
            walk.noisy, walk.seed = True, noise.seed
            tallies, step = learner.begin(len(firsts)), learner.load_rule(rule)
            for index, (first, size) in enumerate(zip(firsts, batches.tolist(), strict=True)):
                walk.tally = step.tally = tallies + index * learner.tally.itemsize
                walk.step, step.batch = noise.step + index, size
                self._differentiate(examples, walk, schedule, first, first + size)
                learner.update(step, rule, noise.step + index + 1)
            found = self._gpu.download(tallies, len(firsts), learner.tally)
        loss = np.divide(
            found["loss"], found["weight"], out=np.zeros(len(found), np.float32), where=found["weight"] != 0
        )
        norms = np.sqrt(found["squared_norms"]) / batches[:, None]
        return StepFigures(loss, norms.astype(np.float32))

    def close(self) -> None:
        self._gpu.close()

    def _learning(self) -> Learner:
        """Made on first use, since a prediction needs none of it."""
        self._learner = self._learner or Learner(self._gpu, self.layout, self._network, self._banks)
        return self._learner

    def _differentiate(self, examples: Examples, walk: Pass, schedule: Schedule, first: int, last: int) -> None:
        learner = self._learning()
        for walk.first, walk.count in schedule.groups(first, last):
            windows = schedule.windows(walk.first, walk.count)
            self._walk(examples, learner.parameters, walk, windows)
            for walk.first_slot, walk.end_slot in windows:
                learner.add_gradients(examples, walk)

    def _walk(self, examples: Examples, parameters: Parameters, walk: Pass, windows: list[tuple[int, int]]) -> None:
        """Takes one group up, and back down if the pass has gradients."""

        def launch(window: tuple[int, int], direction: Direction) -> None:
            walk.first_slot, walk.end_slot = window
            walk.direction = direction
            self._gpu.launch("walk", (walk.count, 1), self._network, examples, parameters, walk)

        *lower, top = windows
        for window in lower:
            launch(window, Direction.UP)
        launch(top, Direction.UP_AND_DOWN)
        if walk.gradients:
            for window in reversed(lower):
                launch(window, Direction.DOWN)

    def _open_pass(
        self, graph: Graph, order: Ints | None = None, rows: int | None = None, backward: bool = True
    ) -> tuple[Pass, Schedule]:
        """A pass with records for `rows`, by default the largest group's, and how to cut it into launches."""
        order = np.arange(graph.examples, dtype=np.int32) if order is None else order.astype(np.int32)
        rows = self._group_rows(graph) if rows is None else rows
        if rows * self._stride > _MOST_FLOATS:
            raise MemoryError(f"{rows:,} rows of this model do not fit in one pass")
        sizes = graph.sizes[order]
        walk = Pass(*self._gpu.place("order", order, starts_of(sizes)), *self._gpu.place("values", rows * self._stride))
        if backward:
            (walk.gradients,) = self._gpu.place("gradients", rows * self._stride)
        return walk, Schedule(sizes, GROUP_FLOATS // self._stride, self._window_rows, self._gpu.processors)

    def _group_rows(self, graph: Graph) -> int:
        return min(graph.rows, max(GROUP_FLOATS // self._stride, int(graph.sizes.max(initial=0))))
