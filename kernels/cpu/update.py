"""Adds up the shards' gradients and moves the weights.

Each band and each table entry has one owner, which sums in shard order, so a run repeats to the bit.
"""

import math

from ..executor import ADAM_MEMORY, ADAM_MOMENTUM, Bank, Method, UpdateRule
from ..layout import LINE
from .jit import Record, at, inlined, kernel, pointer_to
from .memory import Network, Sums, Totals
from .primitives import add_to_entry
from .product import transpose
from .vectors import LANES, load, repeat, sqrt, store, total

_WEIGHTS, _AVERAGE, _MOMENTUM, _SQUARES = (int(bank) for bank in Bank)


@inlined
def _owned_sums(totals: Totals, shard: int, tick: int) -> Sums:
    shards = len(totals.loss)
    touched = pointer_to(totals.touched[shards + shard])
    return Sums(pointer_to(totals.gradients[shards]), pointer_to(totals.stamps[shards + shard]), touched, tick)


@kernel
def sum_gradients(network: Network, totals: Totals, shard: int, tick: int) -> None:
    shards, size = len(totals.loss), totals.gradients.shape[1]
    parts, sums, squares = pointer_to(totals.gradients), _owned_sums(totals, shard, tick), totals.squares[shard]
    for parameter in range(len(squares)):
        squares[parameter] = 0
    for index in range(shard, len(network.bands), shards):
        band = network.bands[index]
        first, square = band.matrix + band.first * band.width, repeat(0.0)
        for i in range(first, first + band.rows * band.width, LANES):
            gradient = load(parts, i)
            for other in range(1, shards):
                gradient += load(parts, other * size + i)
            store(sums.gradients, i, gradient)
            square += gradient * gradient
        squares[band.parameter] += band.copies * total(square)
    sums.touched[0] = 0
    for other in range(shards):
        touched = pointer_to(totals.touched[other])
        for note in range(1, 1 + 3 * touched[0], 3):
            entry, width, parameter = touched[note], touched[note + 1], touched[note + 2]
            if entry // width % shards == shard:
                add_to_entry(sums, entry, width, parameter, at(parts, other * size + entry))
    for note in range(1, 1 + 3 * sums.touched[0], 3):
        square = repeat(0.0)
        for i in range(sums.touched[note], sums.touched[note] + sums.touched[note + 1], LANES):
            square += load(sums.gradients, i) * load(sums.gradients, i)
        squares[sums.touched[note + 2]] += total(square)


@inlined
def squared_norm(totals: Totals, parameter: int) -> float:
    square = 0.0
    for shard in range(len(totals.squares)):
        square += totals.squares[shard, parameter]
    return square


@inlined
def _descend(
    network: Network, sums: Sums, rule: UpdateRule, span: tuple[int, int, int], scale: float, boost: float
) -> None:
    first, size, parameter = span
    weights, momentum = pointer_to(network.banks[_WEIGHTS]), pointer_to(network.banks[_MOMENTUM])
    squares = pointer_to(network.banks[_SQUARES])
    rate, decay = repeat(rule.rates[parameter] * boost), repeat(rule.decay[parameter])
    for i in range(first, first + size, LANES):
        weight = load(weights, i)
        move = load(sums.gradients, i) * scale + weight * decay
        if rule.method != Method.SGD:
            if rule.method == Method.ADAGRAD:
                square = load(squares, i) + move * move
            else:
                square = load(squares, i) * ADAM_MEMORY + move * move * (1 - ADAM_MEMORY)
                move = load(momentum, i) * ADAM_MOMENTUM + move * (1 - ADAM_MOMENTUM)
                store(momentum, i, move)
            store(squares, i, square)
            move = move / (sqrt(square) + rule.epsilon)
        store(weights, i, weight - move * rate)


@inlined
def transpose_band(network: Network, band: Record) -> None:
    source = at(pointer_to(network.banks[_WEIGHTS]), band.matrix + band.first * band.width)
    target = at(pointer_to(network.transposed), band.matrix + band.first)
    transpose(band.rows, band.width, source, target, band.height)


@kernel
def apply_gradients(network: Network, totals: Totals, shard: int, rule: UpdateRule, batch: int, step: int) -> None:
    square = 0.0
    for parameter in range(len(rule.rates)):
        square += squared_norm(totals, parameter)
    norm = math.sqrt(square) / batch
    scale = (rule.clip / norm if norm > rule.clip else 1.0) / batch
    boost = 1.0
    if rule.method == Method.ADAM:
        boost = math.sqrt(1 - ADAM_MEMORY ** (step + 1.0)) / (1 - ADAM_MOMENTUM ** (step + 1.0))
    sums = _owned_sums(totals, shard, 0)
    for index in range(shard, len(network.bands), len(totals.loss)):
        band = network.bands[index]
        rows = (band.matrix + band.first * band.width, band.rows * band.width, band.parameter)
        _descend(network, sums, rule, rows, scale, boost)
        transpose_band(network, band)
    for note in range(1, 1 + 3 * sums.touched[0], 3):
        entry = (sums.touched[note], sums.touched[note + 1], sums.touched[note + 2])
        _descend(network, sums, rule, entry, scale, boost)


@kernel
def update_average(network: Network, shard: int, shards: int, rate: float) -> None:
    weights, average = pointer_to(network.banks[_WEIGHTS]), pointer_to(network.banks[_AVERAGE])
    lines = network.banks.shape[1] // LINE
    for i in range(lines * shard // shards * LINE, lines * (shard + 1) // shards * LINE, LANES):
        store(average, i, load(average, i) * (1.0 - rate) + load(weights, i) * rate)
