"""The matrix product and the transpose, blocked for registers.

BLAS spends longer preparing a product than computing it when there are as few rows as near a tree's root.
"""

from llvmlite import ir
from numba.core import cgutils, types

from .jit import INDEX, POINTER, Builder, Emitted, Pointer, at, instruction, kernel
from .vectors import FLOATS, LANES, REGISTERS, constant, emit_repeat, emit_shuffle, load, store

TILE_ROWS = 8 if REGISTERS == 32 else 6
TILE_VECTORS = 2
_SUMS_IN_FLIGHT = 8  # two fused multiply-adds start each cycle, and each takes four

_index = ir.IntType(64)


def _emit_tile(builder: Builder, rows: int, vectors: int, depth: Emitted, *operands: Emitted) -> None:
    a, a_row, a_step, b, b_step, start, start_row, out, out_row = operands
    cells = [(row, vector) for row in range(rows) for vector in range(vectors)]
    # A small tile alternates between several sets of sums, or it would wait on its own last result.
    sets = [
        {cell: cgutils.alloca_once_value(builder, constant(FLOATS, 0.0)) for cell in cells}
        for _ in range(min(4, max(1, _SUMS_IN_FLIGHT // len(cells))))
    ]

    def place(row: int, stride: Emitted, vector: int) -> Emitted:
        return builder.add(builder.mul(_index(row), stride), _index(vector * LANES))

    def add_outer_product(sums: dict[tuple[int, int], Emitted], k: Emitted) -> None:
        a_column, b_row = builder.gep(a, [builder.mul(k, a_step)]), builder.gep(b, [builder.mul(k, b_step)])
        weights = [load(builder, b_row, _index(vector * LANES)) for vector in range(vectors)]
        for row in range(rows):
            factor = emit_repeat(builder, builder.load(builder.gep(a_column, [place(row, a_row, 0)])))
            for vector, weight in enumerate(weights):
                term, slot = builder.fmul(factor, weight, flags=["contract"]), sums[row, vector]
                builder.store(builder.fadd(builder.load(slot), term, flags=["contract"]), slot)

    rounds = builder.udiv(depth, _index(len(sets)))
    with cgutils.for_range(builder, rounds) as loop:
        for turn, sums in enumerate(sets):
            add_outer_product(sums, builder.add(builder.mul(loop.index, _index(len(sets))), _index(turn)))
    with cgutils.for_range(builder, depth, start=builder.mul(rounds, _index(len(sets)))) as loop:
        add_outer_product(sets[0], loop.index)
    for row, vector in cells:
        result = load(builder, start, place(row, start_row, vector))
        for sums in sets:
            result = builder.fadd(result, builder.load(sums[row, vector]))
        store(builder, out, place(row, out_row, vector), result)


@instruction(types.void, INDEX, INDEX, INDEX, POINTER, INDEX, *(INDEX, POINTER) * 3, INDEX)
def _tile(builder: Builder, rows: Emitted, vectors: Emitted, *operands: Emitted) -> None:
    """Jumps to the code for this shape of tile."""
    done = builder.append_basic_block()
    shapes = builder.switch(builder.add(builder.mul(rows, _index(TILE_VECTORS)), vectors), done)
    for height in range(1, TILE_ROWS + 1):
        for width in range(1, TILE_VECTORS + 1):
            block = builder.append_basic_block()
            shapes.add_case(_index(height * TILE_VECTORS + width), block)
            builder.position_at_end(block)
            _emit_tile(builder, height, width, *operands)
            builder.branch(done)
    builder.position_at_end(done)


@kernel
def product(
    shape: tuple[int, int, int],
    a: tuple[Pointer, int, int],
    b: tuple[Pointer, int],
    start: tuple[Pointer, int],
    out: tuple[Pointer, int],
) -> None:
    """out = start + a·b, for a shape of (rows, depth, padded columns).

    Each matrix is a pointer and the distance between its rows; `a` adds that between its columns.
    """
    rows, depth, columns = shape
    tiles = (rows + TILE_ROWS - 1) // TILE_ROWS
    low, taller = divmod(rows, tiles)
    for column in range(0, columns, TILE_VECTORS * LANES):
        vectors = min(TILE_VECTORS, (columns - column) // LANES)
        row = 0
        for tile in range(tiles):
            height = low + (tile < taller)
            # fmt: off
            _tile(
                height, vectors, depth,
                at(a[0], row * a[1]), a[1], a[2],
                at(b[0], column), b[1],
                at(start[0], row * start[1] + column), start[1],
                at(out[0], row * out[1] + column), out[1],
            )
            # fmt: on
            row += height


@instruction(types.void, POINTER, INDEX, POINTER, INDEX)
def _transpose_square(builder: Builder, source: Emitted, source_row: Emitted, out: Emitted, out_row: Emitted) -> None:
    half = LANES // 2
    rows = [load(builder, source, builder.mul(_index(row), source_row)) for row in range(LANES)]
    # Each round interleaves row i with row i + half, which rotates the bits of every (row, lane) index by one.
    for _ in range(LANES.bit_length() - 1):
        rows = [
            emit_shuffle(builder, rows[i], rows[i + half], [low + n // 2 + n % 2 * LANES for n in range(LANES)])
            for i in range(half)
            for low in (0, half)
        ]
    for row, value in enumerate(rows):
        store(builder, out, builder.mul(_index(row), out_row), value)


@kernel
def transpose(rows: int, columns: int, source: Pointer, out: Pointer, out_row: int) -> None:
    for row in range(0, rows, LANES):
        for column in range(0, columns, LANES):
            _transpose_square(at(source, row * columns + column), columns, at(out, column * out_row + row), out_row)
