"""A small network that uses every primitive, run through every kind of pass, for comparing backends."""

from collections.abc import Mapping

import numpy as np

from ..executor import Bank, Executor, Method, Noise, UpdateRule
from ..graph import NOWHERE, Block, Floats, Graph
from ..ops import Ops, Value
from ..program import Definition, Program

TOLERANCE = 1e-3  # of a result's largest entry; rounding alone gives about a fiftieth of this
# Wide enough that the tensor takes more than one panel, and the classifier a warp for each row.
_WIDTH, _WORDS, _CLASSES = 33, 20, 35
_TREE_SIZES = (1, 95, 7, 41)
_SLOTS = ("slots", "kept")  # which have no gradients


def _word(ops: Ops) -> Value:
    return ops.dropout(ops.add(ops.lookup("words", _WORDS, _WIDTH), ops.recall("slots", _WORDS, _WIDTH)), 0.25)


def _phrase(ops: Ops) -> Value:
    left, right = ops.gather(0, _WIDTH), ops.gather(1, _WIDTH)
    ops.keep(left, "kept", sum(_TREE_SIZES))
    x = ops.concat(left, right)
    candidate = ops.tanh(ops.add(ops.affine(x, _WIDTH, "matrix", "bias"), ops.bilinear(x, _WIDTH, "tensor")))
    return ops.add(ops.multiply(ops.sigmoid(left), candidate), ops.relu(right), 0.5)


def _classifier(ops: Ops) -> Value:
    """Yields the logits, since a gradient supplied for the probabilities would go nowhere."""
    logits = ops.affine(ops.gather(0, _WIDTH), _CLASSES, "classes", "class bias")
    ops.softmax_loss(logits)
    ops.squared_loss(logits)
    return logits


_NODES = ("word", "phrase")
PROGRAM = Program.record(
    {"word": _word, "phrase": Definition(_phrase, (_NODES, _NODES)), "classifier": Definition(_classifier, (_NODES,))}
)


def _trees(rng: np.random.Generator) -> Graph:
    """Each tree is a heap: node i has the children 2i + 1 and 2i + 2."""
    starts = np.cumsum([0, *_TREE_SIZES], dtype=np.int32)
    rows, roots, sizes = np.arange(starts[-1]), np.repeat(starts[:-1], _TREE_SIZES), np.repeat(_TREE_SIZES, _TREE_SIZES)
    nodes = rows - roots
    inner = 2 * nodes + 2 < sizes
    levels = inner * (np.log2(sizes).astype(int) - np.log2(nodes + 1).astype(int))
    children = tuple(np.where(inner, roots + 2 * nodes + side, NOWHERE) for side in (1, 2))
    symbols = np.where(inner, rows, rng.integers(_WORDS, size=len(rows)))  # each phrase has a slot to itself
    return Graph.join(
        Block(starts, inner, levels, children, symbols, unknown_rate=0.1 * ~inner),
        Block(starts, 2, links=(rows,), symbol=rng.integers(-1, _CLASSES, len(rows)), weight=rng.random(len(rows))),
    )


def observe(executor: Executor) -> dict[str, Floats]:
    """What an executor of PROGRAM makes of fixed weights and trees."""
    rng = np.random.default_rng(0)
    graph, parameters = _trees(rng), PROGRAM.parameters
    weights = {p.name: rng.normal(0, np.prod(p.shape[1:]) ** -0.5, p.shape).astype(np.float32) for p in parameters}
    executor.write(Bank.WEIGHTS, weights)
    found = {"outputs": executor.infer(graph)}
    trace = executor.trace(graph, found["outputs"])
    found["node gradients"] = trace.read(PROGRAM.stages[0].state[0], np.arange(graph.first_output))[1]
    gradients = executor.parameter_gradients(graph, Noise(1, 2))
    found |= {f"gradients of the {name}": gradient for name, gradient in gradients.items() if name not in _SLOTS}
    rates = np.full(len(parameters), 0.01, np.float32)
    rule = UpdateRule(int(Method.ADAM), rates, rates, epsilon=0.01, clip=1.0, average_every=1, average_rate=0.5)
    figures = executor.train(graph, np.arange(graph.examples, dtype=np.int32), 2, Noise(1, 0), rule)
    found |= {"losses": figures.loss, "gradient norms": figures.gradient_norms, "weight norms": executor.weight_norms()}
    means = executor.read(Bank.AVERAGE)
    return found | {f"steps of the {name}": mean - weights[name] for name, mean in means.items() if name != "slots"}


def worst_difference(found: Mapping[str, Floats], expected: Mapping[str, Floats]) -> tuple[float, str]:
    """The largest relative difference, a NaN counting as infinite, and the result that has it."""
    differences = {name: np.abs(found[name] - wanted).max() / np.abs(wanted).max() for name, wanted in expected.items()}
    return max(
        (float(np.inf if np.isnan(difference) else difference), name) for name, difference in differences.items()
    )
