"""Slower answers about the selected node, worked out only while something shows them."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from ...engine import InputError, Model, PhraseIndex, Tree, Treebank, strongest_swaps
from ...engine.analysis.contributions import Contributions
from ...engine.analysis.neighbours import Neighbour
from ...engine.analysis.swaps import Swap
from ..drawing.colouring import EXPLAINERS
from .events import Event
from .focus import Focus
from .jobs import CancelledError, Jobs
from .lens import Lens

Result = TypeVar("Result")


class Answer(Generic[Result]):
    """One question at a time: a newer one waits for the last to end, and any in between are never asked."""

    def __init__(self, name: str, jobs: Jobs, done: Callable[[], object]) -> None:
        self._name, self._jobs, self._done = name, jobs, done
        self.value: Result | None = None
        self.problem = ""
        self._subject: object = None
        self._asked: object = None

    def ask(self, subject: object, source: object, work: Callable[[], Result]) -> None:
        """An answer stays on show while its `source`, such as the weights, changes, but not its `subject`."""
        if subject != self._subject:
            self._subject, self.value, self.problem = subject, None, ""
        if self._asked == (subject, source) or self._jobs.pending(self._name):
            return
        self._asked = (subject, source)

        def attempt() -> tuple[Result | None, str]:
            try:
                return work(), ""
            except (InputError, CancelledError) as error:
                return None, str(error)

        def done(outcome: tuple[Result | None, str]) -> None:
            if subject == self._subject:
                self.value, self.problem = outcome
            else:
                self._asked = None
            self._done()

        self._jobs.submit(self._name, attempt, done)

    def forget(self) -> None:
        self.value, self.problem, self._subject, self._asked = None, "", None, None


class Explainer:
    def __init__(self, jobs: Jobs, focus: Focus, closing: threading.Event) -> None:
        self._focus, self._closing = focus, closing
        self.changed: Event[[]] = Event()
        self.wanted = False  # whether the panel of neighbours and swaps is open
        self.treebank = Treebank.of([])
        self.indexed = 0.0  # the share of the treebank's phrases that have been read
        self.contributions = {
            lens: Answer[Contributions](f"contributions {side}", jobs, self._arrived)
            for side, lens in enumerate((focus.main, focus.other))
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
        for lens in self.contributions:
            self._ask_contributions(lens, tree, node)
        if self.wanted and (model := focus.active.weights):
            self._ask_about_words(model, focus.active.model, tree, node)

    def _arrived(self) -> None:
        self.refresh()
        self.changed.emit()

    def _ask_contributions(self, lens: Lens, tree: Tree, node: int) -> None:
        method, model = EXPLAINERS.get(self._focus.colouring), lens.weights
        if method and model:
            self.contributions[lens].ask((method, lens.model, tree, node), model, lambda: method(model, tree, node))
        else:
            self.contributions[lens].forget()

    def _ask_about_words(self, model: Model, owner: object, tree: Tree, node: int) -> None:
        treebank = self.treebank

        def progress(share: float) -> None:
            self.indexed = share
            if self._closing.is_set() or not self.wanted:
                raise CancelledError

        self.swaps.ask((owner, tree, node), model, lambda: strongest_swaps(model, tree, node))
        # An index takes as long as an epoch, so a running model keeps the one it began with.
        self.index.ask((owner, id(treebank)), None, lambda: PhraseIndex(model, treebank, progress))
        if index := self.index.value:
            self.neighbours.ask((index, tree, node), None, lambda: index.nearest(tree, node))
        else:
            self.neighbours.forget()
