"""Slower answers about the selected node, worked out only while something shows them."""

from ...engine import Model, PhraseIndex, Tree, Treebank, strongest_swaps
from ...engine.analysis.contributions import Contributions
from ...engine.analysis.neighbours import Neighbour
from ...engine.analysis.swaps import Swap
from ..drawing.colouring import EXPLAINERS
from .answers import Answer
from .events import Event
from .focus import Focus
from .jobs import Jobs
from .model_view import ModelView


class Explainer:
    def __init__(self, jobs: Jobs, focus: Focus) -> None:
        self._focus = focus
        self.changed: Event[[]] = Event()
        self.wanted = False  # whether the panel of neighbours and swaps is open
        self.treebank = Treebank.of([])
        self.contributions = {
            model_view: Answer[Contributions](f"contributions {side}", jobs, self._arrived)
            for side, model_view in enumerate((focus.main, focus.other))
        }
        self.swaps = Answer[list[Swap]]("swaps", jobs, self._arrived)
        self.neighbours = Answer[list[Neighbour]]("neighbours", jobs, self._arrived)
        self.index = Answer[PhraseIndex]("index", jobs, self._arrived)
        focus.changed.connect(self.refresh)

    def want(self, wanted: bool) -> None:
        self.wanted = wanted
        if not wanted:
            self.index.forget()  # it is the largest thing in the window
        self._arrived()

    def refresh(self) -> None:
        focus, tree, node = self._focus, self._focus.tree, self._focus.selected
        if tree is None:
            return
        for model_view in self.contributions:
            self._ask_contributions(model_view, tree, node)
        if self.wanted and (model := focus.active.sentiment_weights):
            self._ask_about_words(model, focus.active.model, tree, node)

    def _arrived(self) -> None:
        self.refresh()
        self.changed.emit()

    def _ask_contributions(self, model_view: ModelView, tree: Tree, node: int) -> None:
        method, model = EXPLAINERS.get(self._focus.colouring), model_view.sentiment_weights
        if method and model:
            self.contributions[model_view].ask(
                (method, model_view.model, tree, node), model, lambda: method(model, tree, node)
            )
        else:
            self.contributions[model_view].forget()

    def _ask_about_words(self, model: Model, owner: object, tree: Tree, node: int) -> None:
        treebank = self.treebank

        self.swaps.ask((owner, tree, node), model, lambda: strongest_swaps(model, tree, node))
        # An index takes as long as an epoch, so a running model keeps the one it began with.
        self.index.ask((owner, treebank), None, lambda: PhraseIndex(model, treebank, self.index.progress))
        if index := self.index.value:
            self.neighbours.ask((index, tree, node), None, lambda: index.nearest(tree, node))
        else:
            self.neighbours.forget()
