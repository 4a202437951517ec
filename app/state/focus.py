"""The tree on screen: which node is selected, what is folded, whose loss is followed, and through which models."""

import weakref
from dataclasses import dataclass, replace
from typing import NamedTuple

from psygnal import Signal

from ...engine import Inspection, LossChoice, Predictor, Question, TrainingRun, Tree, Treebank
from ...engine.data.chains import Chain, Shape
from ...engine.data.trees import NO_NODE, UNLABELLED
from ...engine.inspection.questions import default_loss
from ...engine.inspection.states import FIRST_UNIT, Unit
from ...engine.labelling.book import LabelBook
from ...engine.training.run import Snapshot
from .corpus import Corpus
from .folding import folds_around, folds_revealing
from .jobs import Jobs
from .model_view import ModelView

LOSS_SCOPES = {"all": "all nodes", "root": "the root", "selected": "the selected node"}
OUTPUT_SCOPES = {"all": "all outputs", "root": "the last output", "selected": "the selected output"}


@dataclass(frozen=True)
class Draft:
    """What is on screen, and so what undo goes back to."""

    tree: Tree
    selected: int
    index: int = -1  # of the sentence in the open treebank that it is, or began as
    gold_classes: int = 5
    before: Tree | None = None  # what the latest edit changed
    edited: bool = False
    book: weakref.ref[LabelBook] | None = None  # if this is a state of its labels, which showing it brings back

    def __post_init__(self) -> None:
        # A pasted or pinned tree brings its own labels, from any scale.
        object.__setattr__(self, "gold_classes", max(self.gold_classes, max(self.tree.labels) + 1))


class ShownShape(NamedTuple):
    """What one model view has to draw."""

    shape: Shape
    inspection: Inspection | None
    selected: int


class Focus:
    """In a chain, the selection is the last word of the selected phrase, so trees and chains stay linked."""

    tree_changed = Signal()
    changed = Signal()
    unit_picked = Signal()

    def __init__(self, jobs: Jobs) -> None:
        self.draft: Draft | None = None
        self.rows_down = 0  # in a chain, from the top row
        self._chain_node: int | None = None  # in a sequence model's chain: the selected node
        self._output: int | None = None  # and the output last selected, whose loss may be followed from elsewhere
        self.corpus = Corpus(Treebank.of([]))
        self.folded: frozenset[int] = frozenset()
        self.colouring = "prediction"
        self.unit = FIRST_UNIT  # the one last picked, whether or not the tree is coloured by it
        self.as_chain = False  # how recurrent models are drawn
        self.scope = "all"
        self.aim: int | None = None  # a class chosen in place of the gold label
        self.main = ModelView("inspect", jobs, self.changed)
        self.other = ModelView("inspect other", jobs, self.changed)
        self.active = self.main  # the one that the inspector looks through

    @property
    def tree(self) -> Tree | None:
        return self.draft.tree if self.draft else None

    @property
    def selected(self) -> int:
        return self.draft.selected if self.draft else 0

    @property
    def gold_classes(self) -> int:
        return self.draft.gold_classes if self.draft else 5

    def show(self, draft: Draft) -> None:
        tree = draft.tree
        relabelled = draft.book and self.tree and (self.tree.tokens, self.tree.left) == (tree.tokens, tree.left)
        if relabelled:
            self.folded = folds_revealing(tree, self.folded, draft.selected)
        else:
            self.folded = folds_around(tree, draft.selected)
        self.draft = draft
        self.rows_down = 0
        self._chain_node = None
        self._output = None
        self._inspect()
        self.tree_changed.emit()

    def look_through(self, model_view: ModelView, weights: Predictor | None, live: TrainingRun | None) -> None:
        model = live.plan.start if live else weights
        model_view.weights = weights
        if (model, live) != (model_view.model, model_view.live):
            model_view.model = model
            model_view.live = live
            if not self.active.model:
                self.active = self.main
            self._inspect(model_view)

    def receive(self, run: TrainingRun, snapshot: Snapshot) -> None:
        for model_view in (self.main, self.other):
            model_view.receive(run, snapshot)

    @property
    def has_recurrent(self) -> bool:
        return self.main.has_chain or self.other.has_chain

    def chain_of(self, model_view: ModelView) -> Chain | None:
        shape = model_view.inspection.drawn.shape if model_view.inspection else None
        return shape if isinstance(shape, Chain) else None

    def shown_shape(self, model_view: ModelView) -> ShownShape | None:
        if self.tree is None:
            return None
        drawn = model_view.inspection.drawn if model_view.inspection else None
        chain = self.chain_of(model_view)
        return (
            ShownShape(chain, drawn, self._selected_in(chain)) if chain else ShownShape(self.tree, drawn, self.selected)
        )

    def answer_for(self, model: Predictor | None) -> tuple[str, ...] | None:
        return self.corpus.answer_for(self.tree, model) if model and self.tree else None

    def _selected_in(self, chain: Chain) -> int:
        word = self.tree.spans[self.selected][1] - 1 if self.tree else 0
        if chain.captioned:
            if self._chain_node is not None and self._chain_node in chain.shown:
                return self._chain_node
            over = [column for column in chain.outputs if chain.words[column] == word] or chain.outputs
            return chain.first_output + over[0 if chain.decoder else -1]
        return max(0, len(chain.lanes) - self.rows_down) * len(chain.tokens) + word

    def loss(self, model_view: ModelView) -> LossChoice:
        if self.tree is None or model_view.model is None:
            return LossChoice()
        if not model_view.reads_trees:
            if self.scope == "all":
                return LossChoice("all")
            if self.scope == "selected" and self._output is not None:
                return LossChoice(self._output)
            return LossChoice("root")
        classes = model_view.model.classes
        scope = "root" if self.as_chain and model_view.has_chain else self.scope
        has_gold = default_loss(classes, self.tree, self.gold_classes).node == "all"
        # An edit leaves its whole path without labels, so their loss would send no gradient along it.
        if scope == "all" and has_gold and not (self.draft and self.draft.before):
            return LossChoice()
        node = self.selected if scope == "selected" else self.tree.root
        if self.aim is not None and self.aim < classes:
            return LossChoice(node, self.aim)
        return LossChoice(node, None if has_gold and self.tree.labels[node] != UNLABELLED else classes - 1)

    def follow_loss(self, scope: str, aim: int | None) -> None:
        self.scope = scope
        self.aim = aim
        if self._output is None and (chain := self.chain_of(self.active)) and chain.captioned:
            self._output = chain.output_at(self._selected_in(chain))
        self._inspect()

    def colour_by(self, colouring: str) -> None:
        self.colouring = colouring
        self.changed.emit()

    def pick_unit(self, unit: Unit) -> None:
        self.unit = unit
        self.colour_by("unit")
        self.unit_picked.emit()

    @property
    def coloured_unit(self) -> Unit | None:
        return self.unit if self.colouring == "unit" else None

    def rival_of(self, model_view: ModelView) -> Inspection | None:
        """What the model on the other side makes of the tree."""
        return (self.other if model_view is self.main else self.main).tree_inspection

    def draw_as_chain(self, as_chain: bool) -> None:
        self.as_chain = as_chain
        self._inspect()

    def activate(self, model_view: ModelView) -> None:
        self.active = model_view
        self.changed.emit()

    def select(self, node: int) -> None:
        if self.draft:
            self.draft = replace(self.draft, selected=node)
            self.folded = folds_revealing(self.draft.tree, self.folded, node)
        if self.scope == "selected":
            self._inspect()
        else:
            self.changed.emit()

    def select_in(self, chain: Chain, node: int) -> None:
        row, word = divmod(node, len(chain.tokens))
        self.rows_down = len(chain.lanes) - row
        if self.tree and chain.captioned:
            self._chain_node = node
            if node >= chain.first_output:
                self._output = chain.output_at(node)
            self.select(self.tree.spans.index((chain.words[word], chain.words[word] + 1)))
        elif self.tree:
            ending = [node for node in self.tree.nodes_outside(self.folded) if self.tree.spans[node][1] > word]
            self.select(self.tree.root if node == chain.root else ending[0])

    def move(self, across: int, down: int) -> None:
        """One press of an arrow key, in what the active model view draws."""
        if chain := self.chain_of(self.active):
            words = len(chain.tokens)
            row, word = divmod(self._selected_in(chain), words)
            row = min(max(row - down, 0), len(chain.lanes))
            onward = [
                node for node in chain.shown if node // words == row and (node % words - word) * across >= abs(across)
            ]
            self.folded = frozenset()
            if onward:
                self.select_in(chain, min(onward, key=lambda node: abs(node % words - word)))
        elif self.tree:
            node = self._beside(self.tree, across) if across else self._along(self.tree, down)
            if node != NO_NODE:
                if down > 0:
                    self.folded -= {self.selected}
                self.select(node)

    def toggle_fold(self) -> None:
        if self.tree and self.tree.children(self.selected) and not self.chain_of(self.active):
            self.folded ^= {self.selected}
            self.changed.emit()

    def unfold_all(self) -> None:
        self.folded = frozenset()
        self.changed.emit()

    def _along(self, tree: Tree, down: int) -> int:
        return tree.left[self.selected] if down > 0 else tree.parents[self.selected]

    def _beside(self, tree: Tree, direction: int) -> int:
        """The next phrase on that side: the one as deep as this, or the nearest to it."""
        side = 0 if direction > 0 else 1
        border = tree.spans[self.selected][1 - side]
        depth = tree.depths[self.selected]
        touching = [node for node in tree.nodes_outside(self.folded) if tree.spans[node][side] == border]
        return min(touching, key=lambda node: abs(tree.depths[node] - depth), default=NO_NODE)

    def _inspect(self, *model_views: ModelView) -> None:
        if self.draft:
            for model_view in model_views or (self.main, self.other):
                tree = self.draft.tree
                before = self.draft.before
                model_view.ask(
                    Question(tree, self.loss(model_view), self.as_chain, before, self.answer_for(model_view.model))
                )
        self.changed.emit()
