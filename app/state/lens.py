"""One model's reading of the tree on screen. There is a second while two models are compared."""

from ...engine import InputError, Inspection, Model, Question, TrainingRun, inspect
from ...engine.training.run import Snapshot
from .events import Event
from .jobs import Jobs


class Lens:
    def __init__(self, name: str, jobs: Jobs, changed: Event[[]]) -> None:
        self._name, self._jobs, self._changed = name, jobs, changed
        self.model: Model | None = None
        self.weights: Model | None = None  # `model` itself, or a live run's weights of a moment ago
        self.live: TrainingRun | None = None  # if set, node states stream from it, and `model` only tells its shape
        self.inspection: Inspection | None = None
        self.problem = ""  # why this model cannot read this tree
        self._asked: Question | None = None

    def ask(self, question: Question) -> None:
        """Until the answer comes, an earlier one for the same tree stays on screen."""
        model, self._asked = self.model, question
        self._jobs.cancel(self._name)
        if model is None or (self.inspection and self.inspection.tree != question.tree):
            self.inspection, self.problem = None, ""
        if self.live:
            self.live.watch(question)
        elif model:

            def work() -> tuple[Inspection | None, str]:
                try:
                    return inspect(model, *question), ""
                except InputError as error:
                    return None, str(error)

            self._jobs.submit(self._name, work, lambda answer: self._show(*answer), quick=True)

    def receive(self, run: TrainingRun, snapshot: Snapshot) -> None:
        if run is self.live and snapshot.watched == self._asked:
            self._show(snapshot.inspection, "" if snapshot.inspection else "this tree is too large for this network")

    def _show(self, inspection: Inspection | None, problem: str) -> None:
        self.inspection, self.problem = inspection, problem
        self._changed.emit()
