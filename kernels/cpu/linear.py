"""The primitives with dense parameters: forward, backward to the input, and backward to the weights.

The bilinear form Σ x[i]·V[i, j]·x[j] is summed by wrapped diagonals j = (i + shift) % n. Symmetry makes half of
them enough, and each is an ordinary product of a matrix with x times a shifted copy of itself.
"""

from ..layout import LINE
from .jit import Pointer, Record, at, inlined, kernel
from .memory import CHUNK, Pass, Rows, Sums, copies, padded, shifts
from .product import product
from .vectors import LANES, accumulate, add_to, clear, copy, first_lanes, load, repeat, store


@kernel
def affine_forward(op: Record, rows: Rows, run: Pass) -> None:
    width = padded(op.width)
    x, out = (at(rows.values, op.first), rows.stride, 1), (at(rows.values, op.out), rows.stride)
    bias = (at(run.weights, op.bias), 0)
    product((rows.size, op.first_width, width), x, (at(run.weights, op.weights), width), bias, out)


@kernel
def affine_backward(op: Record, rows: Rows, run: Pass) -> None:
    height = padded(op.first_width)
    d_out, d_x = (at(rows.gradients, op.out), rows.stride, 1), (at(rows.gradients, op.first), rows.stride)
    product((rows.size, op.width, height), d_out, (at(run.transposed, op.weights), height), d_x, d_x)


@kernel
def affine_learn(op: Record, rows: Rows, sums: Sums) -> None:
    width = padded(op.width)
    x, d_out = (at(rows.values, op.first), 1, rows.stride), at(rows.gradients, op.out)
    d_matrix = (at(sums.gradients, op.weights), width)
    product((op.first_width, rows.size, width), x, (d_out, rows.stride), d_matrix, d_matrix)
    for row in range(rows.size):
        accumulate(at(sums.gradients, op.bias), at(d_out, row * rows.stride), width)


@kernel
def _lay_out_twice(op: Record, rows: Rows, run: Pass) -> tuple[Pointer, int]:
    """Writes each x twice over at the start of the scratch space, so that a wrapped shift is a plain offset."""
    height = padded(op.first_width)
    stride = 2 * height + LINE
    for row in range(rows.size):
        x = at(rows.values, row * rows.stride + op.first)
        copy(at(run.scratch, row * stride), x, height)
        copy(at(run.scratch, row * stride + op.first_width), x, height)
    return at(run.scratch, CHUNK * stride), stride


@inlined
def _multiply_shifted(pairs: Pointer, twice: Pointer, rows: int, height: int, shift: int, factor: float) -> None:
    scale, stride = repeat(factor), 2 * height + LINE
    for row in range(rows):
        x, out = at(twice, row * stride), at(pairs, row * height)
        for i in range(0, height, LANES):
            store(out, i, load(x, i) * scale * load(x, i + shift))


@kernel
def bilinear_forward(op: Record, rows: Rows, run: Pass) -> None:
    inputs, height, width = op.first_width, padded(op.first_width), padded(op.width)
    pairs, _ = _lay_out_twice(op, rows, run)
    out = (at(rows.values, op.out), rows.stride)
    for shift in range(shifts(inputs)):
        _multiply_shifted(pairs, run.scratch, rows.size, height, shift, copies(shift, inputs))
        matrix = (at(run.weights, op.weights + shift * height * width), width)
        product((rows.size, inputs, width), (pairs, height, 1), matrix, out if shift else (run.zeros, 0), out)


@kernel
def bilinear_backward(op: Record, rows: Rows, run: Pass) -> None:
    inputs, height, width = op.first_width, padded(op.first_width), padded(op.width)
    d_pairs, stride = _lay_out_twice(op, rows, run)
    d_twice, d_x = at(d_pairs, CHUNK * stride), at(rows.gradients, op.first)
    d_out = (at(rows.gradients, op.out), rows.stride, 1)
    clear(d_twice, rows.size * stride)
    for shift in range(shifts(inputs)):
        matrix = (at(run.transposed, op.weights + shift * height * width), height)
        product((rows.size, op.width, height), d_out, matrix, (run.zeros, 0), (d_pairs, height))
        scale = repeat(copies(shift, inputs))
        for row in range(rows.size):
            for i in range(0, height, LANES):
                d_pair, x = load(d_pairs, row * height + i) * scale, at(run.scratch, row * stride + i)
                add_to(d_x, row * rows.stride + i, d_pair * load(x, shift))
                add_to(d_twice, row * stride + i + shift, d_pair * load(x, 0))
    for row in range(rows.size):
        for i in range(0, height, LANES):
            both = load(d_twice, row * stride + i) + load(d_twice, row * stride + inputs + i)
            add_to(d_x, row * rows.stride + i, first_lanes(inputs - i, both, 0.0))


@kernel
def bilinear_learn(op: Record, rows: Rows, run: Pass, sums: Sums) -> None:
    inputs, height, width = op.first_width, padded(op.first_width), padded(op.width)
    pairs, _ = _lay_out_twice(op, rows, run)
    d_out = (at(rows.gradients, op.out), rows.stride)
    for shift in range(shifts(inputs)):
        # No factor for the mirror image: this is the gradient of one entry of V, so that steps move both alike.
        _multiply_shifted(pairs, run.scratch, rows.size, height, shift, 1.0)
        d_matrix = (at(sums.gradients, op.weights + shift * height * width), width)
        product((inputs, rows.size, width), (pairs, 1, height), d_out, d_matrix, d_matrix)
