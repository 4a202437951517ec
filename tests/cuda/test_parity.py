"""The CUDA backend against the CPU's, at the sizes where its kernels take another path."""

import sys

import numpy as np
import pytest
from support.builders import random_trees, random_weights, settings_for

from sentree.engine.networks.architecture import Targets
from sentree.engine.networks.cells.treelstm import TREE_LSTM
from sentree.engine.networks.trees import LEFT, RIGHT, TreeNetwork
from sentree.kernels.cuda import launches
from sentree.kernels.devices import open_executor
from sentree.kernels.executor import Bank, Method, Noise, UpdateRule
from sentree.kernels.graph import NOWHERE, Block, Graph
from sentree.kernels.probe import self_check
from sentree.kernels.program import Definition, Program

WORDS = np.int64(12)  # as a size counted by NumPy would be; PyCUDA takes only Python's integers


def on_both(program, observe):
    results = []
    for device in ("cuda", "cpu"):
        with open_executor(program, device, threads=1) as executor:
            results.append(observe(executor))
    return results


def assert_backends_agree(program, graph):
    weights, rates = random_weights(program, np.random.default_rng(1)), np.full(len(program.parameters), 0.05, "f4")
    rule = UpdateRule(int(Method.ADAGRAD), rates, rates, epsilon=0.1, clip=2.0, average_every=2, average_rate=0.1)

    def observe(executor):
        executor.write(Bank.WEIGHTS, weights)
        figures = executor.train(graph, np.arange(graph.examples, dtype=np.int32)[::-1], 3, Noise(4, 1), rule)
        outputs = {bank.name: executor.infer(graph, bank) for bank in (Bank.WEIGHTS, Bank.AVERAGE)}
        return figures._asdict() | outputs | executor.parameter_gradients(graph, Noise(5, 0))

    difference, result = self_check.worst_difference(*on_both(program, observe))
    assert difference < 1e-4, result


def forest(lengths, classes=5):
    trees = random_trees(np.random.default_rng(2), lengths, classes)
    settings = settings_for("treelstm")
    return TREE_LSTM.graph(
        TREE_LSTM.program(settings, WORDS, classes),
        settings,
        trees,
        np.maximum(trees.words, 0),
        Targets(trees.labels, unknown_rate=0.2),
    )


def tree_program(phrase, width, classes):
    network = TreeNetwork(title="test", phrase=lambda ops, _: phrase(ops))
    return network.program(settings_for(dim=width, dropout=0.2), WORDS, classes)


def test_the_self_check_agrees_far_within_its_tolerance(cuda):
    difference, result = self_check.worst_difference(*on_both(self_check.PROGRAM, self_check.observe))
    assert difference < self_check.TOLERANCE / 10, result


def test_a_tree_lstm_of_full_size(cuda):
    assert_backends_agree(TREE_LSTM.program(settings_for("treelstm"), WORDS, 5), forest([1, 30, 6, 2, 9]))


def test_thousands_of_rows_in_many_chains_with_four_links(cuda):
    chains, length, width = 60, 20, 5
    rows = 2 * chains * length
    own, starts = np.arange(rows), np.array([0, rows // 2, rows], np.int32)
    step = own % length

    def recur(ops):
        x = ops.concat(ops.add(ops.gather(0, width), ops.gather(1, width)), ops.gather(2, width))
        return ops.tanh(ops.add(ops.affine(x, width, "W", "b"), ops.gather(3, width)))

    def head(ops):
        return ops.softmax_loss(ops.affine(ops.gather(0, width), 3, "Ws", "bs"))

    earlier = [np.where(step >= back, rows + own - back, NOWHERE) for back in (1, 2)]
    graph = Graph.join(
        Block(starts, 0, symbol=own % WORDS),
        Block(starts, 1, 3 * step, (*earlier, own, own - step)),
        Block(starts, 2, links=(rows + own,), symbol=own % 3),
    )
    assert_backends_agree(
        Program.record(
            {
                "word": lambda ops: ops.dropout(ops.lookup("L", WORDS, width), 0.2),
                "recur": Definition(recur, links=[["recur"], ["recur"], ["word"], ["word"]]),
                "head": Definition(head, links=[["recur"]]),
            }
        ),
        graph,
    )


def test_matrices_deeper_and_wider_than_one_panel(cuda):
    def phrase(ops):
        wide = ops.relu(ops.affine(ops.concat(ops.gather(LEFT, 9), ops.gather(RIGHT, 9)), 2100, "W1", "b1"))
        return ops.affine(wide, 9, "W2", "b2")

    assert_backends_agree(tree_program(phrase, 9, 2500), forest([14, 3, 1, 5]))


def test_a_long_cell_that_uses_its_values_and_weights_many_times(cuda):
    def phrase(ops):
        x = ops.add(ops.gather(LEFT, 7), ops.gather(RIGHT, 7))
        for _ in range(35):
            x = ops.add(x, ops.tanh(ops.affine(ops.concat(x, x), 7, "W", "b")), 0.05)
        return ops.tanh(ops.bilinear(x, 7, "V"))

    assert_backends_agree(tree_program(phrase, 7, 5), forest([4, 3]))


@pytest.mark.parametrize("group_floats", [1, 12_000])
def test_batches_too_large_for_one_launch(cuda, monkeypatch, group_floats):
    monkeypatch.setattr("sentree.kernels.cuda.executor.GROUP_FLOATS", group_floats)
    program = tree_program(lambda ops: ops.multiply(ops.gather(LEFT, 4), ops.gather(RIGHT, 4)), 4, 5)
    assert_backends_agree(program, forest([20, 3, 70, 11, 1, 25, 25, 2]))


@pytest.mark.parametrize("most_rows", [7, 60])
def test_examples_too_long_for_one_launch(cuda, monkeypatch, most_rows):
    monkeypatch.setattr("sentree.kernels.cuda.executor.rows_per_launch", lambda program: most_rows)
    monkeypatch.setattr("sentree.kernels.cuda.graphs.examples_per_sort", lambda graph, stages: 1)
    difference, result = self_check.worst_difference(*on_both(self_check.PROGRAM, self_check.observe))
    assert difference < self_check.TOLERANCE / 10, result


def test_no_launch_is_given_more_than_its_share(cuda, stand_in, monkeypatch):
    gpu = sys.modules["sentree.kernels.cuda.gpu"]
    program = tree_program(lambda ops: ops.affine(ops.gather(LEFT, 4), 4, "W", "b"), 4, 5)
    graph = forest([2, 30, *[3] * 9])
    monkeypatch.setattr(launches, "LAUNCH_COST", 300_000)
    most_rows = launches.rows_per_launch(program)
    assert graph.sizes.max() > most_rows
    launch, seen = gpu.Gpu.launch, set()

    def checked(self, name, grid, *arguments):
        if name in ("walk", "learn"):
            walk = arguments[3]
            sizes = graph.sizes[walk.first : walk.first + walk.count]
            rows = np.clip(sizes, walk.first_slot, walk.end_slot) - walk.first_slot
            assert rows.max() <= most_rows
            assert rows.sum() <= most_rows * self.processors
        if name == "arrange":
            assert arguments[2].end - arguments[2].first < graph.examples
        seen.add(name)
        launch(self, name, grid, *arguments)

    def observe(executor):
        executor.write(Bank.WEIGHTS, random_weights(program, np.random.default_rng(1)))
        state = executor.trace(graph).read(program.stages[0].state[0], np.flatnonzero(graph.stage == 0))
        return {"outputs": executor.infer(graph), "gradients": state[1], **executor.parameter_gradients(graph)}

    monkeypatch.setattr(gpu.Gpu, "launch", checked)
    assert self_check.worst_difference(*on_both(program, observe))[0] < 1e-4
    assert seen >= {"arrange", "walk", "learn"}


def test_on_windows_each_launch_is_sent_by_itself(cuda, stand_in, monkeypatch, small_model, sample):
    monkeypatch.setattr("sentree.kernels.cuda.gpu._BATCHES_LAUNCHES", True)
    counters = [stand_in.counter(name) for name in ("launches", "queries")]
    before = np.array([counter.value for counter in counters])
    small_model.predict(sample[:2], device=cuda)
    launched, sent = [counter.value for counter in counters] - before
    assert launched == sent > 0


def test_copies_and_buffers_that_take_several_pieces(cuda, monkeypatch):
    monkeypatch.setattr("sentree.kernels.cuda.gpu._PINNED_BYTES", 1001)
    monkeypatch.setattr("sentree.kernels.cuda.gpu._WIDEST_PITCH", 1001)
    assert_backends_agree(tree_program(lambda ops: ops.affine(ops.gather(LEFT, 9), 9, "W", "b"), 9, 5), forest([40, 3]))


def test_the_loss_of_a_class_whose_probability_underflows(cuda):
    program = Program.record({"only": lambda ops: ops.softmax_loss(ops.lookup("x", 2, 2))})
    graph, zero = Graph.join(Block(np.array([0, 1], np.int32), stage=0, symbol=1)), np.zeros(1, np.float32)
    with open_executor(program, cuda) as executor:
        executor.write(Bank.WEIGHTS, {"x": np.array([[0, 0], [500, -500]], np.float32)})
        figures = executor.train(graph, np.zeros(1, np.int32), 1, Noise(0, 0), UpdateRule(0, zero, zero, 0, 1, 1, 1))
    assert figures.loss.tolist() == [1000]


def test_new_weights_reach_the_backward_pass(cuda):
    def observe_twice(executor):
        self_check.observe(executor)
        return {name: result for name, result in self_check.observe(executor).items() if "gradients" in name}

    assert self_check.worst_difference(*on_both(self_check.PROGRAM, observe_twice))[0] < 1e-4


def test_no_trees(cuda, small_model):
    assert small_model.predict([], device=cuda).probabilities.shape == (0, 5)
