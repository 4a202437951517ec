"""Each word's contribution to the selected node, worked out only while the tree is coloured by it."""

from psygnal import Signal

from ...engine import Tree
from ...engine.analysis.contributions import Contributions
from .answers import Answer
from .colourings import EXPLAINERS
from .focus import Focus
from .jobs import Jobs
from .model_view import ModelView


class Explainer:
    changed = Signal()

    def __init__(self, jobs: Jobs, focus: Focus) -> None:
        self._focus = focus
        self.contributions = {
            model_view: Answer[Contributions](f"contributions {side}", jobs, self._arrived)
            for side, model_view in enumerate((focus.main, focus.other))
        }
        focus.changed.connect(self.refresh)

    def refresh(self) -> None:
        if tree := self._focus.tree:
            for model_view in self.contributions:
                self._ask_contributions(model_view, tree, self._focus.selected)

    def _arrived(self) -> None:
        self.refresh()
        self.changed.emit()

    def _ask_contributions(self, model_view: ModelView, tree: Tree, node: int) -> None:
        method = EXPLAINERS.get(self._focus.colouring)
        model = model_view.sentiment_weights
        if method and model:
            self.contributions[model_view].ask(
                (method, model_view.model, tree, node), model, lambda: method(model, tree, node)
            )
        else:
            self.contributions[model_view].forget()
