"""Tree networks: a cell for words, a cell that joins two children, and a classifier on every node."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...kernels.graph import Block, Graph, Ints
from ...kernels.program import Ops, Program, Value
from ..data.trees import NO_NODE, Treebank
from .architecture import Architecture, Targets, classify, word_vector
from .settings import Settings

LEFT = 0
RIGHT = 1
_CLASSIFIER_STAGE = 2  # after stage 0 for words and 1 for phrases

State = Value | tuple[Value, ...]


def children(ops: Ops, dim: int) -> Value:
    """[left; right]."""
    return ops.concat(ops.gather(LEFT, dim).named("left child"), ops.gather(RIGHT, dim).named("right child"))


@dataclass(frozen=True, kw_only=True)
class TreeNetwork(Architecture):
    phrase: Callable[[Ops, Settings], State]
    word: Callable[[Ops, Value, Settings], State] = lambda _ops, vector, _settings: vector

    def program(self, settings: Settings, words: int, classes: int) -> Program:
        return Program.record(
            {
                "word": lambda ops: self.word(ops, word_vector(ops, settings, words), settings),
                "phrase": lambda ops: self.phrase(ops, settings),
                "classifier": lambda ops: classify(ops, settings, settings.dim, classes),
            }
        )

    def graph(self, settings: Settings, trees: Treebank, symbols: Ints, lesson: Targets) -> Graph:
        nodes = np.arange(len(symbols), dtype=np.int32)
        inner = trees.left != NO_NODE
        # Arithmetic, since words and phrases alternate too irregularly for np.where to be quick. A word gets -1.
        left = trees.left + inner * trees.first_nodes()
        right = inner * nodes - 1
        return Graph.join(
            Block(trees.starts, inner, trees.heights, (left, right), symbols, forget=lesson.forget),
            Block(trees.starts, _CLASSIFIER_STAGE, links=(nodes,), symbol=lesson.targets, weight=lesson.weights),
        )
