"""One model's reading of the tree on screen. There is a second while two models are compared."""

from psygnal import SignalInstance

from ...engine import InputError, Inspection, Model, Question, TrainingRun, inspect, inspect_sequence
from ...engine.inspection.states import Amounts
from ...engine.networks.network import Network
from ...engine.tasks.sentiment.model import for_sentiment
from ...engine.tasks.sequences.inspection import SequenceInspection
from ...engine.tasks.sequences.model import SequenceModel
from ...engine.training.run import Snapshot
from .jobs import Jobs

Found = Inspection | SequenceInspection | None


class ModelView:
    def __init__(self, name: str, jobs: Jobs, changed: SignalInstance) -> None:
        self._name = name
        self._jobs = jobs
        self._changed = changed
        self.model: Network | None = None
        self.weights: Network | None = None  # `model` itself, or a live run's weights of a moment ago
        self.live: TrainingRun | None = None  # if set, node states stream from it, and `model` only tells its shape
        self.found: Found = None
        self.problem = ""  # why this model cannot read this tree
        self._asked: Question | None = None

    @property
    def inspection(self) -> Inspection | None:
        return self.found if isinstance(self.found, Inspection) else None

    @property
    def steps(self) -> SequenceInspection | None:
        return self.found if isinstance(self.found, SequenceInspection) else None

    @property
    def sentiment_weights(self) -> Model | None:
        return self.weights if isinstance(self.weights, Model) else None

    def gradient_by_distance(self) -> Amounts | None:
        return self.found.gradient_by_distance() if self.found else None

    def ask(self, question: Question) -> None:
        """Until the answer comes, an earlier one for the same tree stays on screen."""
        model = self.model
        self._asked = question
        self._jobs.cancel(self._name)
        if model is None or (self.found and self.found.tree != question.tree):
            self.found = None
            self.problem = ""
        if self.live:
            self.live.watch(question)
        elif model:
            self._jobs.submit(self._name, lambda: _read(model, question), lambda read: self._show(*read), quick=True)

    def receive(self, run: TrainingRun, snapshot: Snapshot) -> None:
        if run is self.live and snapshot.watched == self._asked:
            self._show(snapshot.inspection, "" if snapshot.inspection else "this text is too long for this network")

    def _show(self, found: Found, problem: str) -> None:
        self.found = found
        self.problem = problem
        self._changed.emit()


def _read(model: Network, question: Question) -> tuple[Found, str]:
    tree, loss, chain, before, answer = question
    try:
        if isinstance(model, SequenceModel):
            return inspect_sequence(model, tree, loss, before, answer), ""
        return inspect(for_sentiment(model), tree, loss, chain, before), ""
    except InputError as error:
        return None, str(error)
