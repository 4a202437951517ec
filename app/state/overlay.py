"""The models whose gradient flow and training curves are plotted together."""

from typing import NamedTuple

from ...engine import InputError, Predictor, Tree, gradient_flow
from ...engine.inspection.states import Amounts
from ...engine.networks.record import RunRecord
from ...engine.tasks.registry import task_of
from .focus import Focus
from .jobs import Jobs
from .open_models import Entry, OpenModels
from .panel_state import PanelState
from .training import Training


class Series(NamedTuple):
    number: int  # the model's place among the open ones, which fixes its colour
    name: str
    flow: Amounts | None
    record: RunRecord
    measure: str  # of its score on dev


class Overlay(PanelState):
    def __init__(self, jobs: Jobs, open_models: OpenModels, training: Training, focus: Focus) -> None:
        super().__init__()
        self._jobs = jobs
        self._open_models = open_models
        self._training = training
        self._focus = focus
        self.ticked: set[Entry] = set()
        self._ticked_by_hand: set[Entry] = set()
        self._on_screen: tuple[Entry | None, Entry | None] = (None, None)
        self._flows: dict[Entry, tuple[Predictor, Tree, Amounts | None]] = {}
        open_models.changed.connect(self._follow_models)
        focus.tree_changed.connect(self.refresh)
        training.started.connect(self._keep_to_runs)

    def series(self) -> list[Series]:
        return [
            Series(
                number,
                entry.name,
                self._flows[entry][2] if entry in self._flows else None,
                self._training.record_of(entry),
                task_of(entry.model).measure,
            )
            for number, entry in enumerate(self._open_models.entries)
            if entry in self.ticked
        ]

    def tick(self, entries: set[Entry]) -> None:
        self.ticked = entries
        self.refresh()
        self.changed.emit()

    def set_ticked(self, entry: Entry, ticked: bool) -> None:
        self._ticked_by_hand.add(entry)
        self.tick(self.ticked | {entry} if ticked else self.ticked - {entry})

    def refresh(self) -> None:
        tree = self._focus.tree
        if not (self.wanted and tree and self._focus.main.model):
            return
        models = {entry: self._training.shown_model(entry) for entry in self.ticked}
        stale = {entry: model for entry, model in models.items() if self._flows.get(entry, ())[:2] != (model, tree)}

        answers = {entry: self._focus.answer_for(model) for entry, model in stale.items()}

        def work() -> dict[Entry, tuple[Predictor, Tree, Amounts | None]]:
            return {entry: (model, tree, _flow(model, tree, answers[entry])) for entry, model in stale.items()}

        def done(flows: dict[Entry, tuple[Predictor, Tree, Amounts | None]]) -> None:
            self._flows |= flows
            self.changed.emit()

        if stale:
            self._jobs.submit("flow", work, done)
        self.changed.emit()

    def _keep_to_runs(self) -> None:
        """A model that only happened to be on screen would bury the one setting in which two runs differ."""
        wanted = {*self._training.origins, *self._ticked_by_hand, self._open_models.compared}
        self.tick({entry for entry in self.ticked if entry in wanted})

    def _follow_models(self) -> None:
        """A model that comes on screen joins the plots, and a comparison has them to itself."""
        self.ticked &= set(self._open_models.entries)
        self._ticked_by_hand &= self.ticked
        self._flows = {entry: flow for entry, flow in self._flows.items() if entry in self.ticked}
        on_screen = (self._open_models.current, self._open_models.compared)
        if on_screen != self._on_screen:
            self._on_screen = on_screen
            shown = {entry for entry in on_screen if entry}
            self.tick(shown if self._open_models.compared else shown | self.ticked)


def _flow(model: Predictor, tree: Tree, answer: tuple[str, ...] | None) -> Amounts | None:
    try:
        return gradient_flow(model, tree, answer=answer)
    except InputError:
        return None
