import numpy as np
import pytest
from support import oracle
from support.builders import in_float64, random_weights

from sentree.kernels.devices import open_executor
from sentree.kernels.executor import Bank, Noise, UpdateRule
from sentree.kernels.graph import Block, Graph
from sentree.kernels.program import Program

# Each primitive as a cell uses it, and as plain arithmetic on one row.
CASES = {
    "concat": (lambda ops, a, b: ops.concat(a, b), lambda w, a, b: np.concatenate([a, b])),
    "affine": (lambda ops, a, b: ops.affine(a, 21, "W", "c"), lambda w, a, b: w["W"] @ a + w["c"]),
    "bilinear": (lambda ops, a, b: ops.bilinear(a, 6, "V"), lambda w, a, b: w["V"] @ a @ a),
    "add": (lambda ops, a, b: ops.add(a, b, -0.5), lambda w, a, b: a - 0.5 * b),
    "multiply": (lambda ops, a, b: ops.multiply(a, b), lambda w, a, b: a * b),
    "square": (lambda ops, a, b: ops.multiply(a, a), lambda w, a, b: a * a),
    "tanh": (lambda ops, a, b: ops.tanh(a), lambda w, a, b: np.tanh(a)),
    "sigmoid": (lambda ops, a, b: ops.sigmoid(a), lambda w, a, b: oracle.sigmoid(a)),
    "relu": (lambda ops, a, b: ops.relu(a), lambda w, a, b: np.maximum(a, 0)),
}


def one_level(rows, **columns):
    return Graph.join(Block(np.arange(rows + 1, dtype=np.int32), stage=0, **columns))


def loaded(cell, weights, device):
    executor = open_executor(Program.record({"only": cell}), device)
    executor.write(Bank.WEIGHTS, weights)
    return executor


@pytest.mark.parametrize(("rows", "width"), [(1, 1), (3, 16), (9, 37), (101, 7)])
@pytest.mark.parametrize("name", CASES)
def test_forward_and_backward_with_supplied_output_gradients(device, rng, name, rows, width):
    apply, expect = CASES[name]
    inputs = {}

    def cell(ops):
        inputs.update({table: ops.lookup(table, rows, width) for table in "ab"})
        return apply(ops, *inputs.values())

    program = Program.record({"only": cell})
    given = random_weights(program, rng)
    weights, graph = in_float64(given), one_level(rows, symbol=np.arange(rows))

    def plain():
        return np.array([expect(weights, a, b) for a, b in zip(weights["a"], weights["b"], strict=True)])

    pull = rng.normal(size=plain().shape)
    with loaded(cell, given, device) as executor:
        np.testing.assert_allclose(executor.infer(graph), plain(), atol=1e-6)
        trace = executor.trace(graph, pull)
    for table, value in inputs.items():
        direction = rng.normal(size=(rows, width))
        expected = oracle.directional_difference(lambda: (plain() * pull).sum(), weights[table], direction)
        assert (trace.read(value, np.arange(rows))[1] * direction).sum() == pytest.approx(expected, abs=1e-4)


def test_tanh_keeps_float32_accuracy_at_every_scale(device):
    sizes = np.geomspace(1e-20, 1e20, 2000, dtype=np.float32)
    x = np.stack([sizes, -sizes], axis=1)
    with loaded(lambda ops: ops.tanh(ops.lookup("x", 2000, 2)), {"x": x}, device) as executor:
        np.testing.assert_allclose(executor.infer(one_level(2000, symbol=np.arange(2000))), np.tanh(x), rtol=1e-6)


def test_softmax_survives_huge_logits(device):
    logits = np.array([[1e4, 0, -1e4], [-3e3, -3e3, -3e3]], np.float32)
    with loaded(lambda ops: ops.softmax_loss(ops.lookup("x", 2, 3)), {"x": logits}, device) as executor:
        found = executor.infer(one_level(2, symbol=[0, 1]))
    np.testing.assert_allclose(found, [[1, 0, 0], [1 / 3] * 3], atol=1e-6)


def test_dropout_and_forgetting_follow_the_hash_and_only_in_training(device, rng):
    rows, width, rate, noise = 40, 19, 0.3, Noise(seed=11, step=5)
    table = rng.normal(size=(width, width)).astype(np.float32)
    symbols, weights = rng.integers(1, width, rows), rng.random(rows)
    graph = one_level(rows, symbol=symbols, weight=weights, unknown_rate=0.25)
    expected = np.zeros((width, width))
    for row, symbol in enumerate(symbols):
        entry = 0 if oracle.uniform(noise, row, 0, 0) < 0.25 else symbol
        kept = np.array([oracle.uniform(noise, row, 1, unit) >= rate for unit in range(width)]) / (1 - rate)
        expected[entry] += weights[row] * (oracle.softmax(table[entry] * kept) - np.eye(width)[symbol]) * kept

    def cell(ops):
        return ops.softmax_loss(ops.dropout(ops.lookup("x", width, width), rate))

    with loaded(cell, {"x": table}, device) as executor:
        np.testing.assert_allclose(executor.parameter_gradients(graph, noise)["x"], expected, atol=1e-5)
        np.testing.assert_allclose(executor.infer(graph), [oracle.softmax(table[s]) for s in symbols], atol=1e-6)
    assert expected[0].any()


def test_the_squared_loss(device, rng):
    errors, weights = rng.normal(size=(3, 19)).astype(np.float32), np.array([0.5, 2, 0])
    graph, zero = one_level(3, symbol=np.arange(3), weight=weights), np.zeros(1, np.float32)
    with loaded(lambda ops: ops.squared_loss(ops.lookup("x", 3, 19)), {"x": errors}, device) as executor:
        np.testing.assert_allclose(executor.infer(graph), errors)
        np.testing.assert_allclose(executor.parameter_gradients(graph)["x"], weights[:, None] * errors, rtol=1e-6)
        rule = UpdateRule(0, zero, zero, 0.0, 1.0, 1, 1.0)
        [loss] = executor.train(graph, np.arange(3, dtype=np.int32), 3, Noise(0, 0), rule).loss
    assert loss == pytest.approx(np.average((errors**2).sum(axis=1) / 2, weights=weights), rel=1e-5)


def test_a_parameter_cannot_have_two_shapes():
    with pytest.raises(ValueError, match=r"shape \(3, 4\), but it is already a table of shape \(3, 2\)"):
        Program.record({"only": lambda ops: ops.concat(ops.lookup("x", 3, 2), ops.lookup("x", 3, 4))})
