"""Random tree cells, some of them wrong, and a check of the rest against finite differences in float64."""

from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from support import oracle
from support.builders import in_float64, random_trees, random_weights, settings_for

from sentree.engine.networks.architecture import Targets
from sentree.engine.networks.trees import TreeNetwork
from sentree.kernels.executor import Bank
from sentree.kernels.ops import ProgramError

WORDS = 12
CLASSES = 3
ARITY = {"concat": 2, "add": 2, "multiply": 2, "tanh": 1, "sigmoid": 1, "relu": 1, "affine": 1, "bilinear": 1}


def mostly(right, *wrong):
    return st.sampled_from([right] * 12 * len(wrong) + list(wrong))


@st.composite
def cells(draw, dim, parts, links):
    """A function of `ops` and the values that it is given. Any width, link, part or name in it may be wrong."""
    gathers = [
        (draw(mostly(link, 7, -1)), draw(mostly(dim, dim + 1, 9999, 0)), draw(mostly(part, parts, 5)))
        for link in range(links)
        for part in range(draw(st.integers(1, parts)))
    ]
    operation = st.tuples(
        st.sampled_from(list(ARITY)),
        st.tuples(st.integers(0, 20), st.integers(0, 20)),
        st.sampled_from([dim, dim, 1, 5, 17]),
        st.sampled_from("ABCDEF"),
    )
    operations = draw(st.lists(operation, max_size=6))
    state_widths = [draw(mostly(dim, 64)) for _ in range(draw(mostly(parts, 3 - parts)))]

    def cell(ops, *values):
        values = [*values, *(ops.gather(*gather) for gather in gathers)]
        for name, places, width, letter in operations:
            inputs = [values[place % len(values)] for place in places[: ARITY[name]]]
            shared = f"{letter}{links}"
            more = {"affine": (width, f"W{shared}", f"b{shared}"), "bilinear": (width, f"V{shared}"), "add": (-0.5,)}
            values.append(getattr(ops, name)(*inputs, *more.get(name, ())))
        last = ops.concat(values[-1], values[len(values) // 2])
        return tuple(
            ops.tanh(ops.affine(last, width, f"U{links}{part}", f"c{links}{part}"))
            for part, width in enumerate(state_widths)
        )

    return cell


@st.composite
def networks(draw):
    dim = draw(st.sampled_from([1, 4, 9]))
    parts = draw(st.integers(1, 2))
    return dim, draw(cells(dim, parts, links=0)), draw(cells(dim, parts, links=2))


class PlainOps:
    """The same operations, on one node's float64 vectors."""

    tanh = staticmethod(np.tanh)
    sigmoid = staticmethod(oracle.sigmoid)
    multiply = staticmethod(np.multiply)

    def __init__(self, weights, children):
        self.weights = weights
        self.children = children

    def gather(self, link, width, part):
        return self.children[link][part]

    def concat(self, first, second):
        return np.concatenate([first, second])

    def add(self, first, second, factor):
        return first + factor * second

    def relu(self, x):
        return np.maximum(x, 0)

    def affine(self, x, width, matrix, bias):
        return self.weights[matrix] @ x + self.weights[bias]

    def bilinear(self, x, width, tensor):
        return self.weights[tensor] @ x @ x


def plain_loss(weights, word, phrase, trees):
    loss = 0.0
    for tree in trees:
        vectors = (weights["L"][trees.lexicon.index(token)] for token in tree.tokens)
        states = []
        for node in range(len(tree)):
            ops = PlainOps(weights, [states[child] for child in tree.children(node)])
            states.append(phrase(ops) if ops.children else word(ops, next(vectors)))
        probabilities = [oracle.softmax(weights["Ws"] @ state[0] + weights["bs"]) for state in states]
        loss += oracle.cross_entropy(probabilities, tree.labels)
    return loss


def check_random_cells(open_executor, count):
    """Returns how many were refused, and how many matched."""
    outcomes = Counter()

    @settings(max_examples=count, deadline=None, derandomize=True, database=None)
    @given(networks())
    def check(drawn):
        dim, word, phrase = drawn
        network = TreeNetwork(title="random", word=lambda ops, x, _: word(ops, x), phrase=lambda ops, _: phrase(ops))
        chosen = settings_for("treelstm", dim=dim, embed=dim, dropout=0, cell_dropout=0)
        try:
            program = network.program(chosen, WORDS, CLASSES)
        except ProgramError:
            outcomes["refused"] += 1
            return
        rng = np.random.default_rng(0)
        trees = random_trees(rng, [1, 5, 3], CLASSES)
        graph = network.graph(program, chosen, trees, np.maximum(trees.words, 0), Targets(trees.labels))
        stored = random_weights(program, rng)
        with open_executor(program) as executor:
            executor.write(Bank.WEIGHTS, stored)
            gradients = executor.parameter_gradients(graph)
        weights = in_float64(stored)
        for name, tensor in weights.items():
            direction = rng.normal(size=tensor.shape)
            expected = oracle.directional_difference(
                lambda: plain_loss(weights, word, phrase, trees), tensor, direction
            )
            np.testing.assert_allclose((gradients[name] * direction).sum(), expected, 1e-3, 1e-4, err_msg=name)
        outcomes["matched"] += 1

    check()
    return outcomes["refused"], outcomes["matched"]
