"""The tree on screen: which node is selected, what is folded, whose loss is followed, and its node states."""

from ...engine import Inspection, LossChoice, Model, TrainingRun, Tree, inspect
from ...engine.analysis.inspection import default_loss
from ...engine.training.run import Snapshot
from ...engine.treebank.trees import NO_NODE, UNLABELLED
from .events import Event
from .jobs import Jobs

LOSS_SCOPES = {"all": "all nodes", "root": "the root", "selected": "the selected node"}


class Focus:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.tree: Tree | None = None
        self.index = -1  # in the open treebank
        self.gold_classes = 5
        self.selected = 0
        self.folded: frozenset[int] = frozenset()
        self.colouring = "prediction"
        self.scope = "all"
        self.aim: int | None = None  # a class chosen in place of the gold label
        self.model: Model | None = None
        self.inspection: Inspection | None = None
        self._live: TrainingRun | None = None
        self.tree_changed: Event[[]] = Event()
        self.changed: Event[[]] = Event()

    def show(self, tree: Tree, index: int, gold_classes: int) -> None:
        self.tree, self.index, self.gold_classes = tree, index, gold_classes
        self.selected, self.folded, self.inspection = tree.root, frozenset(), None
        self.tree_changed.emit()
        self._inspect()

    def look_through(self, model: Model, live: TrainingRun | None = None) -> None:
        """With `live`, node states stream from that run, and `model` only tells its words and classes."""
        if (model, live) != (self.model, self._live):
            if self.model and self.model.classes != model.classes:
                self.aim = None
            self.model, self._live = model, live
            self._inspect()

    def receive(self, run: TrainingRun, snapshot: Snapshot) -> None:
        if run is self._live and snapshot.watched == (self.tree, self.loss):
            self._set_inspection(snapshot.inspection)

    @property
    def loss(self) -> LossChoice:
        if self.tree is None or self.model is None:
            return LossChoice()
        fallback = default_loss(self.model.classes, self.tree, self.gold_classes)
        if self.scope == "all" and fallback.node == "all":
            return fallback
        node = self.selected if self.scope == "selected" else self.tree.root
        labelled = fallback.node == "all" and self.tree.labels[node] != UNLABELLED
        return LossChoice(node, self.model.classes - 1 if self.aim is None and not labelled else self.aim)

    def follow_loss(self, scope: str, aim: int | None) -> None:
        self.scope, self.aim = scope, aim
        self._inspect()

    def colour_by(self, colouring: str) -> None:
        self.colouring = colouring
        self.changed.emit()

    def select(self, node: int) -> None:
        self.selected = node
        if self.scope == "selected":
            self._inspect()
        else:
            self.changed.emit()

    def climb(self) -> None:
        if self.tree and self.tree.parents[self.selected] != NO_NODE:
            self.select(self.tree.parents[self.selected])

    def descend(self) -> None:
        if self.tree and self.tree.children(self.selected):
            self.folded -= {self.selected}
            self.select(self.tree.left[self.selected])

    def move_across(self, direction: int) -> None:
        """To the next phrase on that side: the one as deep as this, or the nearest to it."""
        if (tree := self.tree) is None:
            return
        side = 0 if direction > 0 else 1
        border, depth = tree.spans[self.selected][1 - side], tree.depths[self.selected]
        touching = [node for node in tree.nodes_outside(self.folded) if tree.spans[node][side] == border]
        if touching:
            self.select(min(touching, key=lambda node: abs(tree.depths[node] - depth)))

    def toggle_fold(self) -> None:
        if self.tree and self.tree.children(self.selected):
            self.folded ^= {self.selected}
            self.changed.emit()

    def unfold_all(self) -> None:
        self.folded = frozenset()
        self.changed.emit()

    def _inspect(self) -> None:
        tree, model, loss = self.tree, self.model, self.loss
        self._jobs.cancel("inspect")
        if tree and self._live:
            self._live.watch(tree, loss)
        elif tree and model:
            self._jobs.submit("inspect", lambda: inspect(model, tree, loss), self._set_inspection, quick=True)
        self.changed.emit()

    def _set_inspection(self, inspection: Inspection | None) -> None:
        self.inspection = inspection
        self.changed.emit()
