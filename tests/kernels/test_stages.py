"""The executor is not tied to trees: here it runs a two-layer bidirectional chain whose state has two parts."""

import numpy as np
from support import oracle
from support.builders import in_float64, random_weights

from sentree.kernels.devices import open_executor
from sentree.kernels.executor import Bank
from sentree.kernels.graph import NOWHERE, Block, Graph
from sentree.kernels.program import Definition, Program

WORDS, WIDTH, CLASSES = 6, 3, 4
RUNS = [(layer, direction) for layer in range(2) for direction in (1, -1)]


def chain_cell(name):
    def cell(ops):
        below = ops.concat(ops.gather(1, WIDTH), ops.gather(2, WIDTH))
        x = ops.concat(below, ops.gather(0, WIDTH))
        memory = ops.add(ops.gather(0, WIDTH, part=1), ops.affine(x, WIDTH, f"W{name}", f"b{name}"), 0.5)
        return ops.tanh(memory), memory

    return cell


def head(ops):
    return ops.softmax_loss(ops.affine(ops.concat(ops.gather(0, WIDTH), ops.gather(1, WIDTH)), CLASSES, "Ws", "bs"))


def chain_graph(sentences, tags):
    lengths = np.array([len(sentence) for sentence in sentences])
    starts, total = np.cumsum([0, *lengths], dtype=np.int32), lengths.sum()
    own = np.arange(total)
    levels = {1: own - np.repeat(starts[:-1], lengths), -1: np.repeat(starts[1:], lengths) - 1 - own}
    blocks = [Block(starts, 0, symbol=np.concatenate(sentences))]
    for stage, (layer, direction) in enumerate(RUNS, 1):
        previous = np.where(levels[direction] > 0, stage * total + own - direction, NOWHERE)
        below = (total + own, 2 * total + own) if layer else (own, own)
        blocks.append(Block(starts, stage, levels[direction], (previous, *below)))
    return Graph.join(*blocks, Block(starts, 5, links=(3 * total + own, 4 * total + own), symbol=tags))


def plain(weights, sentence):
    below = np.tile(weights["L"][sentence], 2)
    for layer in range(2):
        states = np.zeros((len(sentence), 2, WIDTH))
        for side, direction in enumerate((1, -1)):
            state = memory = np.zeros(WIDTH)
            for at in range(len(sentence))[::direction]:
                x = np.concatenate([below[at], state])
                memory = memory + 0.5 * (weights[f"W{layer, direction}"] @ x + weights[f"b{layer, direction}"])
                state = states[at, side] = np.tanh(memory)
        below = states.reshape(len(sentence), -1)
    return [oracle.softmax(weights["Ws"] @ state + weights["bs"]) for state in below]


def test_two_layers_in_both_directions(device, rng):
    stages = {"word": lambda ops: ops.lookup("L", WORDS, WIDTH)}
    for run in RUNS:
        below = [[str((0, 1))], [str((0, -1))]] if run[0] else [["word"], ["word"]]
        stages[str(run)] = Definition(chain_cell(run), links=[[str(run)], *below])
    program = Program.record({**stages, "head": Definition(head, links=[[str((1, 1))], [str((1, -1))]])})
    sentences = [rng.integers(WORDS, size=length) for length in (1, 5, 3)]
    tags, given = rng.integers(-1, CLASSES, 9), random_weights(program, rng)
    weights, graph = in_float64(given), chain_graph(sentences, tags)

    def probabilities():
        return np.concatenate([plain(weights, sentence) for sentence in sentences])

    with open_executor(program, device) as executor:
        executor.write(Bank.WEIGHTS, given)
        np.testing.assert_allclose(executor.infer(graph), probabilities(), atol=1e-6)
        found = executor.parameter_gradients(graph)
    for name, tensor in weights.items():
        expected = oracle.finite_differences(lambda: oracle.cross_entropy(probabilities(), tags), tensor)
        np.testing.assert_allclose(found[name], expected, atol=1e-5, err_msg=name)
