"""A plain training loop, with Adam and a moving average, for the networks that serve the sentiment models."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ...kernels.devices import open_loaded
from ...kernels.executor import Bank, Method, Noise, UpdateRule
from ...kernels.graph import Floats, Graph
from ...kernels.program import Program
from ...kernels.work import Work
from ..progress import Progress

_STEPS_PER_REPORT = 20


def fit(
    program: Program,
    weights: Mapping[str, Floats],
    graph: Graph,
    *,
    rate: float,
    factors: Mapping[str, float],
    epochs: int,
    batch: int,
    seed: int,
    device: str,
    threads: int | None,
    progress: Progress,
) -> Iterator[dict[str, Floats]]:
    """Yields the averaged weights after each epoch. `factors` scale single parameters' rates, which fall steadily."""
    rates = np.array([rate * factors.get(parameter.name, 1) for parameter in program.parameters], np.float32)
    rng = np.random.default_rng(seed)
    step = 0
    steps_per_epoch = math.ceil(graph.examples / batch)
    work = Work(graph.rows // len(program.stages), epochs)  # a graph has a row for each stage that a token passes
    with open_loaded(program, weights, device, threads, work=work) as executor:
        for _ in range(epochs):
            order = rng.permutation(graph.examples).astype(np.int32)
            for first in range(0, len(order), _STEPS_PER_REPORT * batch):
                done = step / (epochs * steps_per_epoch)
                every = max(1, steps_per_epoch // 16)
                progress(done)
                falling = rates * np.float32(min(1, 2 * (1 - done)))
                rule = UpdateRule(int(Method.ADAM), falling, 0 * rates, 1e-8, 10.0, every, 0.05)
                some = order[first : first + _STEPS_PER_REPORT * batch]
                step += len(executor.train(graph, some, batch, Noise(seed, step), rule).loss)
            yield executor.read(Bank.AVERAGE)
