"""The tree on screen: which node is selected, what is folded, whose loss is followed, and through which models."""

import weakref
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...engine import LossChoice, Model, Question, TrainingRun, Tree, Treebank
from ...engine.data.trees import NO_NODE, UNLABELLED
from ...engine.inspection.inspection import default_loss
from ...engine.inspection.states import NodeStates
from ...engine.labelling.book import LabelBook
from ...engine.networks.chains import RecurrentNetwork
from ...engine.networks.network import Network
from ...engine.tasks.sentiment.chains import Chain
from ...engine.tasks.sequences.inspection import SequenceChain, SequenceInspection
from ...engine.tasks.sequences.model import SequenceModel
from ...engine.training.run import Snapshot
from .corpus import Corpus
from .events import Event
from .jobs import Jobs
from .lens import Lens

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


class Reading(NamedTuple):
    """What one lens has to draw."""

    shape: Tree | Chain
    states: NodeStates | None
    selected: int
    steps: SequenceInspection | None = None


class Focus:
    """In a chain, the selection is the last word of the selected phrase, so trees and chains stay linked."""

    def __init__(self, jobs: Jobs) -> None:
        self.tree_changed: Event[[]] = Event()
        self.changed: Event[[]] = Event()
        self.draft: Draft | None = None
        self.rows_down = 0  # in a chain, from the top row
        self._step: int | None = None  # in a sequence model's chain: the selected node
        self._output: int | None = None  # and the output last selected, whose loss may be followed from elsewhere
        self.corpus = Corpus(Treebank.of([]))
        self.folded: frozenset[int] = frozenset()
        self.colouring = "prediction"
        self.as_chain = False  # how recurrent models are drawn
        self.scope = "all"
        self.aim: int | None = None  # a class chosen in place of the gold label
        self.main, self.other = Lens("inspect", jobs, self.changed), Lens("inspect other", jobs, self.changed)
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
        self.draft, self.rows_down, self.folded, self._step, self._output = draft, 0, frozenset(), None, None
        self._inspect()
        self.tree_changed.emit()

    def look_through(self, lens: Lens, weights: Network | None, live: TrainingRun | None) -> None:
        model, lens.weights = live.plan.start if live else weights, weights
        if (model, live) != (lens.model, lens.live):
            lens.model, lens.live = model, live
            self.active = self.active if self.active.model else self.main
            self._inspect(lens)

    def receive(self, run: TrainingRun, snapshot: Snapshot) -> None:
        for lens in (self.main, self.other):
            lens.receive(run, snapshot)

    @property
    def has_recurrent(self) -> bool:
        return any(_is_recurrent(lens) for lens in (self.main, self.other))

    def chain_of(self, lens: Lens) -> Chain | None:
        if lens.steps:
            return lens.steps.chain
        return lens.inspection.chain.chain if lens.inspection and lens.inspection.chain else None

    def reading(self, lens: Lens) -> Reading | None:
        if self.tree is None:
            return None
        if steps := lens.steps:
            return Reading(steps.chain, steps.states, self._selected_in(steps.chain), steps)
        if lens.inspection and (found := lens.inspection.chain):
            return Reading(found.chain, found, self._selected_in(found.chain))
        return Reading(self.tree, lens.inspection, self.selected)

    def answer_for(self, model: Network | None) -> tuple[str, ...] | None:
        return (
            self.corpus.answer_for(self.tree, model.settings.task, model.settings.level)
            if model and self.tree
            else None
        )

    def _selected_in(self, chain: Chain) -> int:
        word = self.tree.spans[self.selected][1] - 1 if self.tree else 0
        if isinstance(chain, SequenceChain):
            if self._step is not None and self._step in chain.shown:
                return self._step
            over = [column for column in chain.outputs if chain.words[column] == word] or chain.outputs
            return chain.first_output + over[0 if chain.decoder else -1]
        return max(0, len(chain.lanes) - self.rows_down) * len(chain.tokens) + word

    def loss(self, lens: Lens) -> LossChoice:
        if self.tree is None or lens.model is None:
            return LossChoice()
        if isinstance(lens.model, SequenceModel):
            chosen = self.scope == "selected" and self._output is not None
            return LossChoice("all" if self.scope == "all" else self._output or 0 if chosen else "root")
        classes, scope = lens.model.classes, "root" if self.as_chain and _is_recurrent(lens) else self.scope
        has_gold = default_loss(classes, self.tree, self.gold_classes).node == "all"
        # An edit leaves its whole path without labels, so their loss would send no gradient along it.
        if scope == "all" and has_gold and not (self.draft and self.draft.before):
            return LossChoice()
        node = self.selected if scope == "selected" else self.tree.root
        if self.aim is not None and self.aim < classes:
            return LossChoice(node, self.aim)
        return LossChoice(node, None if has_gold and self.tree.labels[node] != UNLABELLED else classes - 1)

    def follow_loss(self, scope: str, aim: int | None) -> None:
        self.scope, self.aim = scope, aim
        if self._output is None and (steps := self.active.steps):
            self._output = steps.chain.output_at(self._selected_in(steps.chain))
        self._inspect()

    def colour_by(self, colouring: str) -> None:
        self.colouring = colouring
        self.changed.emit()

    def draw_as_chain(self, as_chain: bool) -> None:
        self.as_chain = as_chain
        self._inspect()

    def activate(self, lens: Lens) -> None:
        self.active = lens
        self.changed.emit()

    def select(self, node: int) -> None:
        self.draft = self.draft and replace(self.draft, selected=node)
        if self.scope == "selected":
            self._inspect()
        else:
            self.changed.emit()

    def select_in(self, chain: Chain, node: int) -> None:
        row, word = divmod(node, len(chain.tokens))
        self.rows_down = len(chain.lanes) - row
        if self.tree and isinstance(chain, SequenceChain):
            self._step, self._output = node, chain.output_at(node) if node >= chain.first_output else self._output
            self.select(self.tree.spans.index((chain.words[word], chain.words[word] + 1)))
        elif self.tree:
            ending = [node for node in self.tree.nodes_outside(self.folded) if self.tree.spans[node][1] > word]
            self.select(self.tree.root if node == chain.root else ending[0])

    def move(self, across: int, down: int) -> None:
        """One step with an arrow key, in what the active lens draws."""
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
                self.folded -= {self.selected} if down > 0 else set()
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
        border, depth = tree.spans[self.selected][1 - side], tree.depths[self.selected]
        touching = [node for node in tree.nodes_outside(self.folded) if tree.spans[node][side] == border]
        return min(touching, key=lambda node: abs(tree.depths[node] - depth), default=NO_NODE)

    def _inspect(self, *lenses: Lens) -> None:
        if self.draft:
            for lens in lenses or (self.main, self.other):
                tree, before = self.draft.tree, self.draft.before
                lens.ask(Question(tree, self.loss(lens), self.as_chain, before, self.answer_for(lens.model)))
        self.changed.emit()


def _is_recurrent(lens: Lens) -> bool:
    return isinstance(lens.model, Model) and isinstance(lens.model.architecture, RecurrentNetwork)
