"""The inside of every node of a tree, for a chosen loss."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ...kernels.executor import Executor, Trace
from ...kernels.graph import Floats, Graph, Ints
from ...kernels.work import Work
from ..data.predictions import Prediction
from ..data.trees import UNLABELLED, Tree, Treebank
from ..errors import InputError
from ..networks.architecture import Targets
from ..tasks.sentiment.chains import ChainInspection, inspect_chain
from ..tasks.sentiment.model import Model, for_sentiment
from ..text.sentences import as_treebank
from .change import Change, compare
from .states import Amounts, NodeStates, rows_of_parents

_NODES_AT_ONCE = 1000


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


def root_loss(classes: int, tree: Tree, gold_classes: int) -> LossChoice:
    usable = classes == gold_classes and tree.labels[-1] != UNLABELLED
    return LossChoice("root", None if usable else classes - 1)


class Inspection(Prediction, NodeStates):
    """Arrays have a row for each node, in post-order."""

    def __init__(self, tree: Tree, graph: Graph, trace: Trace, outputs: Ints) -> None:
        stages = trace.layout.program.stages
        rows = graph.links[0, outputs]
        Prediction.__init__(self, tree, trace.read(stages[-1].state[0], outputs)[0])
        NodeStates.__init__(self, graph, trace, rows, rows_of_parents(rows, tree.parents))
        # Every stage keeps its state at the start of its records, so one stage's column serves for all.
        self.activations, self.gradients = trace.read(stages[-2].state[0], rows)
        self.chain: ChainInspection | None = None
        self.change: Change | None = None

    def probabilities_at(self, node: int) -> Floats | None:
        return self.probabilities[node]  # type: ignore[no-any-return]

    def gradient_by_distance(self) -> Amounts:
        """Back along the chain if there is one, and otherwise down the tree."""
        return self.chain.gradient_by_distance() if self.chain else self.gradient_by_depth()

    def gradient_by_depth(self) -> Amounts:
        """The mean gradient norm of the nodes at each depth."""
        return np.bincount(self.tree.depths, self.gradient_norms) / np.bincount(self.tree.depths)


_ALL_NODES = LossChoice()


class Question(NamedTuple):
    tree: Tree
    loss: LossChoice = _ALL_NODES
    chain: bool = False  # whether to inspect a recurrent model's steps through the whole sentence too
    before: Tree | None = None  # what the tree was until an edit, to compare it with
    answer: tuple[str, ...] | None = None  # for a sequence model: the right tags, or the right output


def inspect(
    model: Model,
    tree: Tree | str,
    loss: LossChoice = _ALL_NODES,
    chain: bool = False,
    before: Tree | str | None = None,
    *,
    device: str = "cpu",
) -> Inspection:
    """The arguments after `model` are a `Question`'s. Text is parsed."""
    for_sentiment(model)
    trees = as_treebank([tree] if before is None else [tree, before], model.classes)
    model = model.suited_to(trees)
    with model.open(device, threads=1) as executor:
        return answer(executor, model, Question(trees[0], loss, chain, None if before is None else trees[1]))


def answer(executor: Executor, model: Model, question: Question) -> Inspection:
    """Uses the executor's weights, which in a training run are newer than the model's."""
    tree, loss, chain, before, _ = question
    [inspection] = _inspect(executor, model, Treebank.of(tree), loss)
    if chain:
        inspection.chain = inspect_chain(executor, model, tree, loss.targets(tree)[-1])
    if before:
        inspection.change = compare(Prediction(before, executor.infer(model.graph(Treebank.of(before)))), inspection)
    return inspection


def inspect_each(model: Model, trees: Treebank, *, device: str = "auto") -> Iterator[Inspection]:
    """Inspects many trees in bounded memory, each with the loss of all its labelled nodes."""
    model = model.suited_to(trees)
    with model.open(device, threads=1, work=Work(model.rows_in(trees))) as executor:
        for some in trees.batches(_NODES_AT_ONCE):
            yield from _inspect(executor, model, some, _ALL_NODES)


def gradient_flow(model: Model, tree: Tree, loss: LossChoice | None = None) -> Amounts:
    """The gradient's norm 0, 1, 2… steps from the root's loss: levels down a tree, or words back along a chain."""
    return inspect(
        model, tree, loss or root_loss(model.classes, tree, model.classes), chain=True
    ).gradient_by_distance()


def _inspect(executor: Executor, model: Model, trees: Treebank, loss: LossChoice) -> list[Inspection]:
    listed = list(trees)
    targets = np.array([target for tree in listed for target in loss.targets(tree)], np.int32)
    if targets.max() >= model.classes:
        raise InputError(f"the label {targets.max()} is out of range for a model with {model.classes} classes")
    graph = model.graph(trees, Targets(targets, apart=True))
    trace = executor.trace(graph)
    outputs = np.arange(graph.first_output, graph.rows, dtype=np.int32)
    return [Inspection(tree, graph, trace, outputs[trees.nodes_of(index)]) for index, tree in enumerate(listed)]
