"""The inside of every node of a tree: its vector, its gradient, and each named term of its cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.executor import Executor, Trace
from ...kernels.graph import Floats, Graph, Ints
from ...kernels.program import Primitive, Stage
from ..errors import InputError
from ..models.architecture import Lesson
from ..models.model import Model
from ..models.predictions import Prediction
from ..treebank.trees import UNLABELLED, Tree, Treebank

Vector = Floats

SATURATED = 0.9  # beyond this, tanh passes on less than a fifth of the gradient
_TREES_AT_ONCE = 128


@dataclass(frozen=True)
class LossChoice:
    """Whose cross-entropy the gradients come from: every labelled node's, summed, or a single node's."""

    node: int | Literal["all", "root"] = "all"
    label: int | None = None  # for a single node, the class to aim at in place of its gold label

    def targets(self, tree: Tree) -> list[int]:
        if self.node == "all":
            return list(tree.labels)
        node = tree.root if self.node == "root" else self.node
        targets = [UNLABELLED] * len(tree)
        targets[node] = tree.labels[node] if self.label is None else self.label
        return targets


def default_loss(classes: int, tree: Tree, gold_classes: int) -> LossChoice:
    """All the gold labels; with none that a model of `classes` can use, the root aims at the most positive class."""
    usable = classes == gold_classes and max(tree.labels) != UNLABELLED
    return LossChoice() if usable else LossChoice("root", classes - 1)


class Term(NamedTuple):
    name: str
    value: Vector
    gradient: Vector


class _Pass(NamedTuple):
    graph: Graph
    trace: Trace


@dataclass(frozen=True, eq=False)
class Inspection(Prediction):
    """Arrays have a row for each node, in post-order."""

    activations: Floats
    gradients: Floats  # of the chosen loss with respect to each node's vector, by every path
    _pass: _Pass
    _rows: Ints  # the row of the graph that computes each node

    @property
    def activation_norms(self) -> Floats:
        return _norms(self.activations)

    @property
    def gradient_norms(self) -> Floats:
        return _norms(self.gradients)

    @property
    def saturation(self) -> NDArray[np.float64]:
        """The share of each node's units that lie beyond ±SATURATED."""
        return (np.abs(self.activations) > SATURATED).mean(axis=1)  # type: ignore[no-any-return]

    @cached_property
    def edge_gradients(self) -> Floats:
        """The norm of the gradient that comes down to each node from its parent; zero at the root."""
        graph, trace = self._pass
        squares = np.zeros(graph.rows, np.float32)
        for number, stage in enumerate(trace.layout.program.stages):
            rows = self._rows[graph.stage[self._rows] == number]
            for value in stage.values:
                if value.primitive is Primitive.GATHER:
                    np.add.at(squares, graph.links[value.link, rows], _norms(trace.read(value, rows)[1]) ** 2)
        return np.sqrt(squares[self._rows])

    def terms(self, node: int) -> list[Term]:
        """The named values of the node's cell, in the order they are computed."""
        row, trace = self._rows[node], self._pass.trace
        return [Term(value.name, *trace.read(value, row)) for value in self._stage(node).values if value.name]

    def slice_shares(self, node: int) -> Vector | None:
        """For each slice k of a tensor, |xᵀV[k]x| as a share of itself plus the size of what is added to it."""
        for value in self._stage(node).values:
            if value.primitive is Primitive.ADD and value.inputs[1].primitive is Primitive.BILINEAR:
                rest, tensor = (np.abs(self._pass.trace.read(term, self._rows[node])[0]) for term in value.inputs)
                shares: Floats = tensor / np.maximum(rest + tensor, np.finfo(np.float32).tiny)
                return shares
        return None

    def _stage(self, node: int) -> Stage:
        return self._pass.trace.layout.program.stages[int(self._pass.graph.stage[self._rows[node]])]


_ALL_NODES = LossChoice()


def inspect(model: Model, tree: Tree, loss: LossChoice = _ALL_NODES, *, device: str = "cpu") -> Inspection:
    with model.open(device, threads=1) as executor:
        return inspect_on(executor, model, Treebank.of(tree), loss)[0]


def inspect_each(model: Model, trees: Treebank, *, device: str = "auto") -> Iterator[Inspection]:
    """Inspects many trees in bounded memory, each with the loss of all its labelled nodes."""
    with model.open(device, threads=1) as executor:
        for first in range(0, len(trees), _TREES_AT_ONCE):
            yield from inspect_on(executor, model, trees[first : first + _TREES_AT_ONCE], _ALL_NODES)


def inspect_on(executor: Executor, model: Model, trees: Treebank, loss: LossChoice) -> list[Inspection]:
    """Uses the executor's weights, which in a training run are newer than the model's."""
    listed = list(trees)
    targets = np.array([target for tree in listed for target in loss.targets(tree)], np.int32)
    if targets.max() >= model.classes:
        raise InputError(f"the label {targets.max()} is out of range for a model with {model.classes} classes")
    graph = model.graph(trees, Lesson(targets))
    trace = executor.trace(graph)
    stages, outputs = trace.layout.program.stages, np.arange(graph.first_output, graph.rows)
    probabilities, _ = trace.read(stages[-1].state[0], outputs)
    rows = graph.links[0, outputs]
    # Every stage keeps its state at the start of its records, so one stage's column serves for all.
    activations, gradients = trace.read(stages[-2].state[0], rows)
    nodes = [trees.nodes_of(index) for index in range(len(trees))]
    return [
        Inspection(tree, probabilities[own], activations[own], gradients[own], _Pass(graph, trace), rows[own])
        for tree, own in zip(listed, nodes, strict=True)
    ]


def _norms(vectors: Floats) -> Floats:
    # In float32 the squares of a vanishing gradient underflow long before the gradient does.
    return np.linalg.norm(vectors.astype(np.float64), axis=-1).astype(np.float32)  # type: ignore[no-any-return]
