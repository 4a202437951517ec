"""The compiled functions that Python calls. Each does a whole job without the GIL.

Several threads call the same function with their own `worker` number. None waits for another to arrive: work that
nobody has claimed goes to whoever is free, and a thread that arrives late finds nothing left.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..executor import Bank, StepFigures, UpdateRule
from ..graph import Floats, Ints
from .jit import at, entry, flag, inlined, kernel, pointer_to, whole
from .memory import Examples, Network, Sums, Totals, Workspace
from .noise import mix
from .threads import claim, count, flush_denormals, restore_denormals, wait_for
from .update import apply_gradients, squared_norm, sum_gradients, transpose_band, update_average
from .vectors import clear
from .walk import add_parameter_gradients, arrange, clear_gradients, open_pass, walk_down, walk_up

_WEIGHTS = int(Bank.WEIGHTS)
_DONE, _NEXT = 0, 1  # counters; in training, shard s counts its turns in _NEXT + s
_QUIET = -1


class Steps(NamedTuple):
    order: Ints  # within each batch, the largest example first
    batch: int
    seed: int
    first: int
    tick: int  # differs from that of every earlier step of this executor
    group_rows: int


@entry
def transpose_weights(network: Network) -> None:
    for index in range(len(network.bands)):
        transpose_band(network, network.bands[index])


@entry
def infer(
    worker: int,
    counters: NDArray[np.int64],
    network: Network,
    examples: Examples,
    space: Workspace,
    bank: int,
    cuts: Ints,
    outputs: Floats,
) -> None:
    """Runs examples cuts[i]:cuts[i + 1] as one group, for each i."""
    mode, board, starts = flush_denormals(), pointer_to(counters), examples.starts[-1]
    run = open_pass(network, bank, examples, space, worker, pointer_to(outputs), whole(_QUIET))
    index = count(board, _NEXT)
    while index < len(cuts) - 1:
        first, last = cuts[index], cuts[index + 1]
        for example in range(first, last):
            space.members[worker, example - first] = example
        walk_up(arrange(network, examples, space, worker, last - first, flag(True)), run)
        for row in range(starts[first], starts[last]):
            state, out = at(run.values, run.addresses[row]), pointer_to(outputs[row - starts[0]])
            for unit in range(outputs.shape[1]):
                out[unit] = state[unit]
        count(board, _DONE)
        index = count(board, _NEXT)
    wait_for(board, whole(_DONE), len(cuts) - 1)
    restore_denormals(mode)


@inlined
def _open_sums(network: Network, totals: Totals, shard: int, tick: int) -> Sums:
    sums = Sums(
        pointer_to(totals.gradients[shard]), pointer_to(totals.stamps[shard]), pointer_to(totals.touched[shard]), tick
    )
    clear(sums.gradients, len(network.transposed))
    sums.touched[0] = totals.loss[shard, 0] = totals.loss[shard, 1] = 0
    return sums


@entry
def trace(
    network: Network,
    examples: Examples,
    space: Workspace,
    totals: Totals,
    output_gradients: Floats,
    noise: tuple[int, int],
    learning: bool,
) -> None:
    """Runs all the examples as one group. A negative seed turns the noise off."""
    mode, shard = flush_denormals(), whole(0)
    key = whole(mix(mix(noise[0], 1), noise[1])) if noise[0] >= 0 else whole(_QUIET)
    for example in range(len(examples.sizes)):
        space.members[shard, example] = example
    group = arrange(network, examples, space, shard, len(examples.sizes), flag(False))
    run = open_pass(network, whole(_WEIGHTS), examples, space, shard, pointer_to(totals.loss), key)
    walk_up(group, run)
    for row in range(len(output_gradients)):
        for unit in range(output_gradients.shape[1]):
            run.gradients[run.addresses[examples.starts[-1, 0] + row] + unit] = output_gradients[row, unit]
    walk_down(group, run)
    if learning:
        add_parameter_gradients(group, run, _open_sums(network, totals, shard, 1))
    restore_denormals(mode)


@kernel
def _differentiate(
    network: Network, examples: Examples, space: Workspace, totals: Totals, shard: int, steps: Steps, step: int
) -> None:
    """Deals the batch, each example to the shard with the fewest rows so far, and takes this shard's share."""
    key = whole(mix(mix(steps.seed, 1), steps.first + step))
    run = open_pass(network, whole(_WEIGHTS), examples, space, shard, pointer_to(totals.loss[shard]), key)
    sums = _open_sums(network, totals, shard, steps.tick + step)
    batch, dealt = steps.order[step * steps.batch : (step + 1) * steps.batch], space.dealt[shard]
    for other in range(len(totals.loss)):
        dealt[other] = 0
    position = 0
    while position < len(batch):
        members = rows = 0
        while position < len(batch) and rows < steps.group_rows:
            taker, size = 0, examples.sizes[batch[position]]
            for other in range(1, len(totals.loss)):
                taker = other if dealt[other] < dealt[taker] else taker
            dealt[taker] += size
            if taker == shard:
                space.members[shard, members] = batch[position]
                members, rows = members + 1, rows + size
            position += 1
        group = arrange(network, examples, space, shard, members, flag(False))
        walk_up(group, run)
        clear_gradients(group, run)
        walk_down(group, run)
        add_parameter_gradients(group, run, sums)


@inlined
def _report(totals: Totals, figures: StepFigures, step: int, batch: int) -> None:
    loss = weight = 0.0
    for shard in range(len(totals.loss)):
        loss, weight = loss + totals.loss[shard, 0], weight + totals.loss[shard, 1]
    figures.loss[step] = loss / weight if weight else 0.0
    for parameter in range(figures.gradient_norms.shape[1]):
        figures.gradient_norms[step, parameter] = math.sqrt(squared_norm(totals, parameter)) / batch


@entry
def train(
    worker: int,
    counters: NDArray[np.int64],
    network: Network,
    examples: Examples,
    space: Workspace,
    totals: Totals,
    steps: Steps,
    rule: UpdateRule,
    figures: StepFigures,
) -> None:
    mode, board, shards = flush_denormals(), pointer_to(counters), len(totals.loss)
    turn = 0
    for step in range(len(figures.loss)):
        batch = min(steps.batch, len(steps.order) - step * steps.batch)
        averages, since_average = divmod(steps.first + step + 1, rule.average_every)
        for phase in range(3 if since_average else 4):
            for offset in range(shards):
                shard = (worker + offset) % shards
                if not claim(board, _NEXT + shard, turn):
                    continue
                if phase == 0:
                    _differentiate(network, examples, space, totals, shard, steps, step)
                elif phase == 1:
                    sum_gradients(network, totals, shard, steps.tick + step)
                elif phase == 2:
                    apply_gradients(network, totals, shard, rule, batch, steps.first + step)
                    if shard == shards - 1:
                        _report(totals, figures, step, batch)
                else:
                    update_average(network, shard, shards, max(rule.average_rate, 1 / averages))
                count(board, _DONE)
            turn += 1
            wait_for(board, whole(_DONE), turn * shards)
    restore_denormals(mode)
