"""Runs every entry point once on a one-row graph, which compiles it or loads it from the cache."""

from contextlib import suppress

import numpy as np

from ..executor import Bank, Method, Noise, UpdateRule
from ..graph import Block, Graph
from ..program import Program
from .cache import compiled_marker
from .executor import CpuExecutor


def warm_up() -> None:
    program = Program.record({"guess": lambda ops: ops.softmax_loss(ops.lookup("table", 1, 2))})
    graph = Graph.join(Block(np.array([0, 1], np.int32), stage=0, symbol=0))
    ones = np.ones(1, np.float32)
    with CpuExecutor(program, threads=1) as executor:
        executor.write(Bank.WEIGHTS, {"table": np.zeros((1, 2), np.float32)})
        executor.infer(graph)
        executor.trace(graph)
        executor.train(
            graph, np.zeros(1, np.int32), 1, Noise(0, 0), UpdateRule(int(Method.SGD), ones, ones, 1.0, 1.0, 1, 1.0)
        )
    with suppress(OSError):  # a cache that cannot be written costs time, not results
        compiled_marker().touch()


if __name__ == "__main__":
    warm_up()
