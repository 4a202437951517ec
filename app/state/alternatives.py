"""What could stand in place of the selected phrase: other words, and its neighbours in the treebank."""

from ...engine import Model, PhraseIndex, Tree, strongest_swaps
from ...engine.analysis.likeness import WordLikeness
from ...engine.analysis.neighbours import Neighbour
from ...engine.analysis.swaps import Swap
from .answers import Answer
from .focus import Focus
from .jobs import Jobs
from .panel_state import PanelState


class Alternatives(PanelState):
    def __init__(self, jobs: Jobs, focus: Focus) -> None:
        super().__init__()
        self._focus = focus
        self.swaps = Answer[list[Swap]]("swaps", jobs, self.refresh)
        self.likeness = Answer[WordLikeness]("likeness", jobs, self.refresh)
        self.neighbours = Answer[list[Neighbour]]("neighbours", jobs, self.refresh)
        self.index = Answer[PhraseIndex]("index", jobs, self.refresh)
        focus.changed.connect(self.refresh)

    def refresh(self) -> None:
        focus = self._focus
        if not self.wanted:
            self.index.forget()  # it is the largest thing in the window
            self.likeness.forget()
        elif focus.tree and (model := focus.active.sentiment_weights):
            self._ask_about_words(model, focus.active.model, focus.tree, focus.selected)
        self.changed.emit()

    def _ask_about_words(self, model: Model, owner: object, tree: Tree, node: int) -> None:
        treebank = self._focus.corpus.book.original
        self.likeness.ask(treebank, None, lambda: WordLikeness(treebank))
        if likeness := self.likeness.value:
            subject = (owner, likeness, tree, node)
            self.swaps.ask(subject, model, lambda: strongest_swaps(model, tree, node, likeness=likeness))
        else:
            self.swaps.forget()
        # An index takes as long as an epoch, so a running model keeps the one it began with.
        self.index.ask((owner, treebank), None, lambda: PhraseIndex(model, treebank, self.index.progress))
        if index := self.index.value:
            self.neighbours.ask((index, tree, node), None, lambda: index.nearest(tree, node))
        else:
            self.neighbours.forget()
