"""A wrong cell is refused as it is recorded, before any kernel could run it."""

from functools import partial

import pytest
from support.builders import settings_for

from sentree.engine import TreeNetwork, Weights, children
from sentree.kernels.devices import open_executor
from sentree.kernels.ops import ProgramError


def layer(ops, width=4, matrix="W"):
    return ops.affine(children(ops, 4), width, matrix, f"b{width}")


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        (lambda ops: ops.add(layer(ops), children(ops, 4)), "add needs inputs of one width, not 4 and 8"),
        (lambda ops: ops.multiply(children(ops, 4), layer(ops)), "multiply needs inputs of one width, not 8 and 4"),
        (lambda ops: ops.gather(7, 9999, part=5), "gather needs a link from 0 to 1, not 7"),
        (lambda ops: ops.gather(0, 9999), "gather asks for part 0 with width 9999, .* one part, of width 4"),
        (lambda ops: ops.gather(0, 4, part=1), "gather asks for part 1"),
        (lambda ops: (layer(ops), layer(ops, 64, "U")), "must have one width, not 4, 64"),
        (lambda ops: layer(ops, 5), "width 4, but the state of “phrase” has one part, of width 5"),
        (lambda ops: layer(ops, 0), "affine needs a width from 1"),
        (lambda ops: layer(ops, 4.0), "affine needs a width from 1"),
        (lambda ops: ops.add(layer(ops), ops.affine(layer(ops), 4, "W", "c")), r"\(4, 4\), but .* \(4, 8\)"),
        (lambda ops: layer(ops, matrix="Ws"), "Ws"),
        (lambda ops: layer(ops, matrix=Weights("W", spread=float("nan"))), "a number for its spread"),
        (lambda ops: ops.tanh(1.5), "tanh takes what other operations return"),
        (lambda ops: ops.dropout(layer(ops), 1), "a rate from 0 to 0.99"),
        (lambda ops: ops.bilinear(layer(ops, 30_000), 4, "V"), "weights, and the limit is"),
        (lambda ops: None, "must return one of its own values"),
    ],
)
def test_the_message_names_the_operation_and_the_widths(phrase, message):
    network = TreeNetwork(title="wrong", phrase=lambda ops, _: phrase(ops))
    with pytest.raises(ProgramError, match=message):
        network.program(settings_for(dim=4), words=3, classes=2)


def test_a_random_cell_is_refused_or_matches_finite_differences(device):
    pytest.importorskip("hypothesis")  # the GPU proof runs this folder with pytest alone
    from support.random_cells import check_random_cells

    refused, matched = check_random_cells(partial(open_executor, device=device), 200)
    assert min(refused, matched) >= 30
