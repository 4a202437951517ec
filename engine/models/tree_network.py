"""The shape all tree networks share: a stage for words, one for phrases, and a classifier on every node."""

import numpy as np

from ...kernels.graph import NOWHERE, Block, Graph, Ints
from ...kernels.program import Cell, Ops, Program, Value
from ..treebank.trees import NO_NODE, Treebank
from .architecture import Lesson

LEFT, RIGHT = 0, 1
_CLASSIFIER = 2  # after stage 0 for words and 1 for phrases


def tree_program(word: Cell, phrase: Cell, dim: int, classes: int) -> Program:
    def classifier(ops: Ops) -> Value:
        return ops.softmax_loss(ops.affine(ops.gather(0, dim), classes, "Ws", "bs"))

    return Program.record({"word": word, "phrase": phrase, "classifier": classifier})


def tree_graph(trees: Treebank, symbols: Ints, lesson: Lesson) -> Graph:
    nodes, inner = np.arange(len(symbols), dtype=np.int32), trees.left != NO_NODE
    # Arithmetic, since words and phrases alternate too irregularly for np.where to be quick.
    left = inner * (trees.left + np.repeat(trees.starts[:-1], np.diff(trees.starts)) - NOWHERE) + NOWHERE
    right = inner * (nodes - 1 - NOWHERE) + NOWHERE
    return Graph.join(
        Block(trees.starts, inner, trees.heights, (left, right), symbols, forget=lesson.forget),
        Block(trees.starts, _CLASSIFIER, links=(nodes,), symbol=lesson.targets, weight=lesson.weights),
    )
