"""One model's reading of the tree on screen. There is a second while two models are compared."""

from psygnal import SignalInstance

from ...engine import InputError, Inspection, Model, Predictor, Question, TrainingRun
from ...engine.inspection.states import Amounts
from ...engine.training.run import Snapshot
from .jobs import Jobs


class ModelView:
    def __init__(self, name: str, jobs: Jobs, changed: SignalInstance) -> None:
        self._name = name
        self._jobs = jobs
        self._changed = changed
        self.model: Predictor | None = None
        self.weights: Predictor | None = None  # `model` itself, or a live run's weights of a moment ago
        self.live: TrainingRun | None = None  # if set, node states stream from it, and `model` only tells its shape
        self.inspection: Inspection | None = None
        self.problem = ""  # why this model cannot read this tree
        self._asked: Question | None = None

    @property
    def tree_inspection(self) -> Inspection | None:
        """The inspection, if it has an output for each node of the tree."""
        return self.inspection if self.inspection and self.inspection.on_tree else None

    @property
    def sentiment_weights(self) -> Model | None:
        return self.weights if isinstance(self.weights, Model) else None

    @property
    def reads_trees(self) -> bool:
        return self.model is None or self.model.reads_trees

    @property
    def has_chain(self) -> bool:
        return self.model is not None and self.model.has_chain

    def gradient_by_distance(self) -> Amounts | None:
        return self.inspection.gradient_by_distance() if self.inspection else None

    def ask(self, question: Question) -> None:
        """Until the answer comes, an earlier one for the same tree stays on screen."""
        model = self.model
        self._asked = question
        self._jobs.cancel(self._name)
        if model is None or (self.inspection and self.inspection.tree != question.tree):
            self.inspection = None
            self.problem = ""
        if self.live:
            self.live.watch(question)
        elif model:
            self._jobs.submit(self._name, lambda: _read(model, question), lambda read: self._show(*read), quick=True)

    def receive(self, run: TrainingRun, snapshot: Snapshot) -> None:
        if run is self.live and snapshot.watched == self._asked:
            self._show(snapshot.inspection, "" if snapshot.inspection else "this text is too long for this network")

    def _show(self, inspection: Inspection | None, problem: str) -> None:
        self.inspection = inspection
        self.problem = problem
        self._changed.emit()


def _read(model: Predictor, question: Question) -> tuple[Inspection | None, str]:
    try:
        return model.inspect(question), ""
    except InputError as error:
        return None, str(error)
