"""The primitives without dense parameters, each forward beside its backward, and the choice among them all.

Gradients are always added to, since a value may have several readers.
"""

import math

from ..layout import LINE
from ..ops import Primitive
from .jit import Pointer, Record, Scalar, at, inlined, kernel
from .linear import affine_backward, affine_forward, affine_learn, bilinear_backward, bilinear_forward, bilinear_learn
from .memory import Pass, Rows, Sums, padded
from .noise import mix, uniform
from .vectors import (
    LANES,
    Vector,
    accumulate,
    add_to,
    at_least,
    clear,
    copy,
    exp,
    first_lanes,
    if_less,
    largest,
    load,
    repeat,
    store,
    tanh,
    total,
)


@inlined
def _noise_key(op: Record, run: Pass, row: int) -> Scalar:
    return mix(mix(run.key, row), op.salt)


@inlined
def _table_entry(op: Record, run: Pass, row: int) -> Scalar:
    forgotten = run.noisy and (mix(_noise_key(op, run, row), 0) >> 8) * 2.0**-24 < run.unknown_rate[row]
    return op.weights + (0 if forgotten else run.symbol[row]) * padded(op.width)


@kernel
def _lookup_forward(op: Record, rows: Rows, run: Pass) -> None:
    for row in range(rows.size):
        entry = at(run.weights, _table_entry(op, run, rows.numbers[row]))
        copy(at(rows.values, row * rows.stride + op.out), entry, padded(op.width))


@kernel
def _keep_forward(op: Record, rows: Rows, run: Pass) -> None:
    for row in range(rows.size):
        record, entry = at(rows.values, row * rows.stride), at(run.weights, _table_entry(op, run, rows.numbers[row]))
        for i in range(0, padded(op.width), LANES):
            x = first_lanes(op.width - i, load(record, op.first + i), 0.0)
            store(record, op.out + i, x)
            store(entry, i, x)


@inlined
def add_to_entry(sums: Sums, entry: int, width: int, parameter: int, gradient: Pointer) -> None:
    if sums.stamps[entry // LINE] == sums.tick:
        accumulate(at(sums.gradients, entry), gradient, width)
    else:
        sums.stamps[entry // LINE] = sums.tick
        note = at(sums.touched, 1 + 3 * sums.touched[0])
        note[0], note[1], note[2] = entry, width, parameter
        sums.touched[0] += 1
        copy(at(sums.gradients, entry), gradient, width)


@kernel
def _lookup_learn(op: Record, rows: Rows, run: Pass, sums: Sums) -> None:
    for row in range(rows.size):
        gradient = at(rows.gradients, row * rows.stride + op.out)
        add_to_entry(sums, _table_entry(op, run, rows.numbers[row]), padded(op.width), op.parameter, gradient)


@kernel
def _gather_forward(op: Record, rows: Rows, run: Pass) -> None:
    links = at(run.links, op.second * run.graph_rows)
    for row in range(rows.size):
        link = links[rows.numbers[row]]
        source = run.zeros if link < 0 else at(run.values, run.addresses[link] + op.first)
        copy(at(rows.values, row * rows.stride + op.out), source, padded(op.width))


@kernel
def _gather_backward(op: Record, rows: Rows, run: Pass) -> None:
    links = at(run.links, op.second * run.graph_rows)
    for row in range(rows.size):
        link = links[rows.numbers[row]]
        if link >= 0:
            d_source = at(run.gradients, run.addresses[link] + op.first)
            accumulate(d_source, at(rows.gradients, row * rows.stride + op.out), padded(op.width))


@kernel
def _concat_forward(op: Record, rows: Rows) -> None:
    rest = op.width - op.first_width
    for row in range(rows.size):
        record = at(rows.values, row * rows.stride)
        clear(at(record, op.out + padded(op.width) - LINE), LINE)
        copy(at(record, op.out), at(record, op.first), op.first_width)
        tail = at(record, op.out + op.first_width)
        for i in range(0, rest, LANES):
            store(tail, i, first_lanes(rest - i, load(record, op.second + i), load(tail, i)))


@kernel
def _concat_backward(op: Record, rows: Rows) -> None:
    rest = op.width - op.first_width
    for row in range(rows.size):
        record = at(rows.gradients, row * rows.stride)
        for i in range(0, op.first_width, LANES):
            add_to(record, op.first + i, first_lanes(op.first_width - i, load(record, op.out + i), 0.0))
        for i in range(0, rest, LANES):
            add_to(record, op.second + i, first_lanes(rest - i, load(record, op.out + op.first_width + i), 0.0))


@inlined
def _dropout_factor(op: Record, run: Pass, row: int, unit: int) -> Vector:
    if not run.noisy:
        return repeat(1.0)
    return if_less(uniform(_noise_key(op, run, row), unit), op.amount, 0.0, 1.0 / (1.0 - op.amount))


@kernel
def _unit_forward(op: Record, rows: Rows, run: Pass) -> None:
    primitive, first, second, out = op.primitive, op.first, op.second, op.out
    for row in range(rows.size):
        for unit in range(0, padded(op.width), LANES):
            values = at(rows.values, row * rows.stride + unit)
            x = load(values, first)
            if primitive == Primitive.ADD:
                y = x + op.amount * load(values, second)
            elif primitive == Primitive.MULTIPLY:
                y = x * load(values, second)
            elif primitive == Primitive.TANH:
                y = tanh(x)
            elif primitive == Primitive.SIGMOID:
                y = 1.0 / (1.0 + exp(0.0 - x))
            elif primitive == Primitive.RELU:
                y = at_least(x, 0.0)
            elif primitive == Primitive.SQUARED_LOSS:
                y = x
            else:
                y = x * _dropout_factor(op, run, rows.numbers[row], unit)
            store(values, out, y)


@kernel
def _unit_backward(op: Record, rows: Rows, run: Pass) -> None:
    primitive, first, second, out = op.primitive, op.first, op.second, op.out
    for row in range(rows.size):
        for unit in range(0, padded(op.width), LANES):
            values, gradients = at(rows.values, row * rows.stride + unit), at(rows.gradients, row * rows.stride + unit)
            y, d_y = load(values, out), load(gradients, out)
            if primitive == Primitive.ADD:
                slope = repeat(1.0)
                add_to(gradients, second, d_y * op.amount)
            elif primitive == Primitive.MULTIPLY:
                slope = load(values, second)
                add_to(gradients, second, d_y * load(values, first))
            elif primitive == Primitive.TANH:
                slope = 1.0 - y * y
            elif primitive == Primitive.SIGMOID:
                slope = y * (1.0 - y)
            elif primitive == Primitive.RELU:
                slope = if_less(0.0, y, 1.0, 0.0)
            else:
                slope = _dropout_factor(op, run, rows.numbers[row], unit)
            add_to(gradients, first, d_y * slope)


@kernel
def _softmax_forward(op: Record, rows: Rows) -> None:
    classes = op.width
    for row in range(rows.size):
        logits, out = at(rows.values, row * rows.stride + op.first), at(rows.values, row * rows.stride + op.out)
        peaks, mass = repeat(-math.inf), repeat(0.0)
        for i in range(0, classes, LANES):
            peaks = at_least(first_lanes(classes - i, load(logits, i), -math.inf), peaks)
        peak = largest(peaks)
        for i in range(0, classes, LANES):
            share = first_lanes(classes - i, exp(load(logits, i) - peak), 0.0)
            store(out, i, share)
            mass += share
        whole = total(mass)
        for i in range(0, classes, LANES):
            store(out, i, load(out, i) / whole)


@kernel
def _softmax_backward(op: Record, rows: Rows, run: Pass) -> None:
    """Also adds up the loss, which inference has no use for."""
    for row in range(rows.size):
        target, weight = run.symbol[rows.numbers[row]], run.weight[rows.numbers[row]]
        if target < 0:
            continue
        logits, shares = at(rows.values, row * rows.stride + op.first), at(rows.values, row * rows.stride + op.out)
        d_logits = at(rows.gradients, row * rows.stride + op.first)
        for i in range(0, op.width, LANES):
            wanted = first_lanes(target + 1 - i, first_lanes(target - i, 0.0, 1.0), 0.0)
            add_to(d_logits, i, (load(shares, i) - wanted) * weight)
        # The target's own probability may have underflowed; the likeliest class's cannot have.
        likeliest = target
        if shares[target] < 1e-20:
            for i in range(op.width):
                likeliest = i if shares[i] > shares[likeliest] else likeliest
        run.loss[0] += weight * (logits[likeliest] - logits[target] - math.log(shares[likeliest]))
        run.loss[1] += weight


@kernel
def _squared_backward(op: Record, rows: Rows, run: Pass) -> None:
    for row in range(rows.size):
        values, gradients = at(rows.values, row * rows.stride), at(rows.gradients, row * rows.stride)
        weight, squares = run.weight[rows.numbers[row]], repeat(0.0)
        for i in range(0, op.width, LANES):
            error = first_lanes(op.width - i, load(values, op.first + i), 0.0)
            add_to(gradients, op.first + i, error * weight + load(gradients, op.out + i))
            squares += error * error
        run.loss[0] += weight * total(squares) / 2
        run.loss[1] += weight


@kernel
def forward(op: Record, rows: Rows, run: Pass) -> None:
    if op.primitive in (Primitive.LOOKUP, Primitive.RECALL):
        _lookup_forward(op, rows, run)
    elif op.primitive == Primitive.KEEP:
        _keep_forward(op, rows, run)
    elif op.primitive == Primitive.GATHER:
        _gather_forward(op, rows, run)
    elif op.primitive == Primitive.CONCAT:
        _concat_forward(op, rows)
    elif op.primitive == Primitive.AFFINE:
        affine_forward(op, rows, run)
    elif op.primitive == Primitive.BILINEAR:
        bilinear_forward(op, rows, run)
    elif op.primitive == Primitive.SOFTMAX_LOSS:
        _softmax_forward(op, rows)
    else:
        _unit_forward(op, rows, run)


@kernel
def backward(op: Record, rows: Rows, run: Pass) -> None:
    if op.primitive == Primitive.GATHER:
        _gather_backward(op, rows, run)
    elif op.primitive == Primitive.CONCAT:
        _concat_backward(op, rows)
    elif op.primitive == Primitive.AFFINE:
        affine_backward(op, rows, run)
    elif op.primitive == Primitive.BILINEAR:
        bilinear_backward(op, rows, run)
    elif op.primitive == Primitive.SOFTMAX_LOSS:
        _softmax_backward(op, rows, run)
    elif op.primitive == Primitive.SQUARED_LOSS:
        _squared_backward(op, rows, run)
    elif op.primitive not in (Primitive.LOOKUP, Primitive.RECALL, Primitive.KEEP):
        _unit_backward(op, rows, run)


@kernel
def learn(op: Record, rows: Rows, run: Pass, sums: Sums) -> None:
    """Adds to the gradients of the operation's parameters. Unlike `backward`, this may mix levels."""
    if op.primitive == Primitive.LOOKUP:
        _lookup_learn(op, rows, run, sums)
    elif op.primitive == Primitive.AFFINE:
        affine_learn(op, rows, sums)
    elif op.primitive == Primitive.BILINEAR:
        bilinear_learn(op, rows, run, sums)
