"""The models whose gradient flow and training curves are plotted together."""

from typing import NamedTuple

from ...engine import InputError, Tree, gradient_flow
from ...engine.inspection.inspection import root_loss
from ...engine.inspection.states import Amounts
from ...engine.networks.network import Network
from ...engine.networks.record import RunRecord
from ...engine.tasks.sentiment.model import for_sentiment
from ...engine.tasks.sequences.inspection import sequence_gradient_flow
from ...engine.tasks.sequences.model import SequenceModel
from .events import Event
from .focus import Focus
from .jobs import Jobs
from .shelf import Entry, Shelf
from .training import Training


class Series(NamedTuple):
    number: int  # the model's place on the shelf, which fixes its colour
    name: str
    flow: Amounts | None
    record: RunRecord
    task: str


class Overlay:
    def __init__(self, jobs: Jobs, shelf: Shelf, training: Training, focus: Focus) -> None:
        self._jobs, self._shelf, self._training, self._focus = jobs, shelf, training, focus
        self.ticked: set[Entry] = set()
        self.wanted = False  # nothing is computed while the panel is closed
        self._on_screen: tuple[Entry | None, Entry | None] = (None, None)
        self._flows: dict[Entry, tuple[Network, Tree, Amounts | None]] = {}
        self.changed: Event[[]] = Event()
        shelf.changed.connect(self._follow_shelf)
        focus.tree_changed.connect(self.refresh)

    def series(self) -> list[Series]:
        return [
            Series(
                number,
                entry.name,
                self._flows[entry][2] if entry in self._flows else None,
                self._training.record_of(entry),
                entry.model.settings.task,
            )
            for number, entry in enumerate(self._shelf.entries)
            if entry in self.ticked
        ]

    def tick(self, entries: set[Entry]) -> None:
        self.ticked = entries
        self.refresh()

    def want(self, wanted: bool) -> None:
        self.wanted = wanted
        self.refresh()

    def refresh(self) -> None:
        tree, gold_classes = self._focus.tree, self._focus.gold_classes
        if not (self.wanted and tree and self._focus.main.model):
            return
        models = {entry: self._training.shown_model(entry) for entry in self.ticked}
        stale = {entry: model for entry, model in models.items() if self._flows.get(entry, ())[:2] != (model, tree)}

        answers = {entry: self._focus.answer_for(model) for entry, model in stale.items()}

        def work() -> dict[Entry, tuple[Network, Tree, Amounts | None]]:
            return {
                entry: (model, tree, _flow(model, tree, gold_classes, answers[entry])) for entry, model in stale.items()
            }

        def done(flows: dict[Entry, tuple[Network, Tree, Amounts | None]]) -> None:
            self._flows |= flows
            self.changed.emit()

        if stale:
            self._jobs.submit("flow", work, done)
        self.changed.emit()

    def _follow_shelf(self) -> None:
        """A model that comes on screen joins the plots, and a comparison has them to itself."""
        self.ticked &= set(self._shelf.entries)
        self._flows = {entry: flow for entry, flow in self._flows.items() if entry in self.ticked}
        on_screen = (self._shelf.current, self._shelf.compared)
        if on_screen != self._on_screen:
            self._on_screen = on_screen
            self.tick({entry for entry in on_screen if entry} | (set() if on_screen[1] else self.ticked))


def _flow(model: Network, tree: Tree, gold_classes: int, answer: tuple[str, ...] | None) -> Amounts | None:
    try:
        if isinstance(model, SequenceModel):
            return sequence_gradient_flow(model, tree, answer)
        return gradient_flow(for_sentiment(model), tree, root_loss(model.classes, tree, gold_classes))
    except InputError:
        return None
