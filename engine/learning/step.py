"""One plain gradient step on one tree."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...kernels.executor import Trace
from ...kernels.graph import Floats, Graph
from ..data.trees import UNLABELLED, Tree, Treebank, check_scale
from ..errors import InputError
from ..inspection.questions import ALL_OUTPUTS, LossChoice
from ..networks.architecture import WORD_TABLE, Targets, logits_of
from ..networks.lanes import Spans, span_graph
from ..networks.vocabulary import UNKNOWN
from ..tasks.sentiment.model import Model


@dataclass(frozen=True, eq=False)
class Reading:
    """A pass forward and backward, by a model that has been narrowed to the sentence's own words."""

    model: Model
    graph: Graph
    trace: Trace

    @cached_property
    def probabilities(self) -> Floats:
        return self.trace.read(self.model.program.output, self._outputs)[0]

    @cached_property
    def loss(self) -> float:
        """From the scores, since a hopeless class's probability rounds to zero."""
        scores = self.trace.read(logits_of(self.model.program), self._outputs)[0]
        targets = self.graph.symbol[self._outputs].tolist()
        return sum(cross_entropy(row, target) for row, target in zip(scores, targets, strict=True))

    @property
    def _outputs(self) -> range:
        return range(self.graph.first_output, self.graph.rows)


@dataclass(frozen=True, eq=False, repr=False)
class LearningStep:
    start: Model
    tree: Tree
    rate: float
    as_chain: bool  # whether only the whole sentence was read, and not each phrase
    before: Reading
    narrow_gradients: dict[str, Floats]  # shaped as the weights of `before.model`

    def __repr__(self) -> str:
        return f"<LearningStep: loss {self.loss:.4g}, then {self.loss_after:.4g}>"

    @property
    def loss(self) -> float:
        return self.before.loss

    @property
    def loss_after(self) -> float:
        return self.after.loss

    @cached_property
    def gradients(self) -> dict[str, Floats]:
        """A vector that was spelled out for an unknown word is no weight of the model's, and so has none."""
        table = np.zeros_like(self.start.weights[WORD_TABLE])
        for row, narrow_row in self._word_rows():
            table[row] += self.narrow_gradients[WORD_TABLE][narrow_row]
        return {**self.narrow_gradients, WORD_TABLE: table}

    @cached_property
    def model(self) -> Model:
        """Afterwards."""
        weights = {name: one - np.float32(self.rate) * self.gradients[name] for name, one in self.start.weights.items()}
        return replace(self.start, weights=weights, seen=self.start.seen.including([self.tree.text]))

    @cached_property
    def after(self) -> Reading:
        narrow = self.model.suited_to(Treebank.of(self.tree))
        with narrow.open("cpu", threads=1) as executor:
            return Reading(narrow, self.before.graph, executor.trace(self.before.graph))

    def _word_rows(self) -> set[tuple[int, int]]:
        """Each word's row in the model's table, and in the narrowed one."""
        rows = {(self.start.vocabulary.row(one), self.before.model.vocabulary.row(one)) for one in self.tree.tokens}
        return {(row, narrow_row) for row, narrow_row in rows if row != UNKNOWN or not self.start.spelling}


def learn_from(model: Model, tree: Tree, rate: float = 0.1, loss: LossChoice = ALL_OUTPUTS) -> LearningStep:
    """Subtracts `rate` times the gradient of the tree's summed cross-entropy, with no dropout or decay."""
    model = Model.required(model)
    trees = Treebank.of([tree], model.classes)
    if not (math.isfinite(rate) and rate >= 0):
        raise InputError(f"the rate must be a number of 0 or more, not {rate}")
    if loss.node == "all" or loss.label is None:
        check_scale(trees, model.classes)
    targets = loss.targets(tree)
    if not UNLABELLED < max(targets) < model.classes:
        raise InputError(f"to learn from a tree, give it a label from 0 to {model.classes - 1}, or choose a loss")

    narrow = model.suited_to(trees)
    as_chain = model.has_chain and loss.node == "root"
    if as_chain:
        words = narrow.vocabulary.rows(tree.tokens)
        graph = span_graph(
            narrow.program, narrow.settings, Spans.whole(trees.word_starts()), words, Targets(targets[-1])
        )
    else:
        graph = narrow.graph(trees, Targets(targets))
    with narrow.open("cpu", threads=1) as executor:
        before = Reading(narrow, graph, executor.trace(graph))
        return LearningStep(model, tree, rate, as_chain, before, executor.parameter_gradients(graph))


def cross_entropy(scores: Floats, target: int) -> float:
    if target == UNLABELLED:
        return 0.0
    return float(np.logaddexp.reduce(scores.astype(np.float64)) - scores[target])
