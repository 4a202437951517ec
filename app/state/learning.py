"""Learning from the sentence on screen, with a copy of the chosen model that can be kept or discarded."""

from ...engine import InputError, LossChoice, Model, Tree, Treebank, read_treebank
from ...engine.data.trees import UNLABELLED
from ...engine.learning.practice import practice_step, small_model
from ...engine.learning.walkthrough import Walkthrough
from ...engine.networks.architecture import Architecture
from ...engine.networks.own_cells import OWN_CELL
from .answers import Answer
from .open_models import Entry
from .panel_state import PanelState
from .player import Player
from .session import Session

SMALL_SIZES = (2, 3, 4)
RATES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
MOST_WORDS = 200
_FEWEST_TO_TRAIN_ON = 100


class Learning(PanelState):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._focus = session.focus
        self.player = Player(session.jobs)
        self.units: int | None = None  # of a small model, in place of the chosen one
        self.aim: int | None = None  # a class for the whole sentence, in place of its labels
        self.rate: float | None = None  # or the one that lowers the loss most
        self.steps_taken = 0
        self.losses: list[float] = []  # before each earlier step toward the present aim
        self._entry: Entry | None = None
        self._original: Model | None = None
        self._copy: Model | None = None  # once it has taken a step
        self._small = Answer[Model]("small model", session.jobs, self.refresh)
        self._walkthrough = Answer[Walkthrough]("learning", session.jobs, self.refresh)
        self._exercise: tuple[Tree, LossChoice] | None = None
        self._focus.tree_changed.connect(self._take_sentence)

    @property
    def classes(self) -> int:
        model = self._small.value if self.units else self._original
        return model.classes if model else self._focus.gold_classes

    @property
    def has_labels(self) -> bool:
        """Whether the sentence has any that this model can learn. An edit leaves none on its whole path."""
        tree = self._focus.tree
        return tree is not None and self._focus.gold_classes == self.classes and tree.labels[-1] != UNLABELLED

    @property
    def hindrance(self) -> str:
        """Why there is nothing to play."""
        tree = self._focus.tree
        if self._focus.main.model and not self._focus.main.sentiment_weights:
            return "Choose a sentiment network under Model, to watch it learn from this sentence."
        if tree and len(tree.tokens) > MOST_WORDS:
            return f"This text is too long to follow. Choose or type one of up to {MOST_WORDS} words."
        if problem := self._small.problem or self._walkthrough.problem:
            return f"{problem[0].upper()}{problem[1:]}."
        return "Training a small network…" if self.units and not self._small.value else "Working the step out…"

    def choose(self, units: int | None, aim: int | None, rate: float | None) -> None:
        if units != self.units:
            self._forget_steps()
        self.units = units
        self.aim = aim
        self.rate = rate
        self.refresh()

    def repeat(self) -> None:
        """Takes the step on screen, and works out the next."""
        if (walkthrough := self.player.walkthrough) and not self._session.jobs.pending("learning"):
            self._copy = walkthrough.step.model
            self.steps_taken += 1
            self.losses.append(walkthrough.step.loss)
            self.refresh()

    def keep(self) -> None:
        """Adds the model, as the step on screen leaves it, to the list of models."""
        if (walkthrough := self.player.walkthrough) and self._entry:
            steps = self.steps_taken + 1
            origin = (
                f"{self.units}-unit {walkthrough.step.start.title}" if self.units else self._entry.name.split(" (")[0]
            )
            name = f"{origin}, after {steps} step{'s' if steps > 1 else ''}"
            self.units = None
            self._session.open_models.add(Entry(name, walkthrough.step.model, unsaved=True))

    def discard(self) -> None:
        self._forget_steps()
        self._original = None
        self.refresh()

    def refresh(self) -> None:
        tree = self._focus.tree
        model = self._model() if self.wanted else None
        if model is None or tree is None or len(tree.tokens) > MOST_WORDS:
            self._walkthrough.forget()
        else:
            loss = self._loss(model, tree)
            rate = self.rate
            if self._exercise != (tree, loss):
                self._exercise = (tree, loss)
                self.losses = []
            subject = (self._entry, self.units, tree, loss)
            self._walkthrough.ask(subject, (model, rate), lambda: _prepared(model, tree, loss, rate))
        walkthrough = self._walkthrough.value
        if walkthrough is not self.player.walkthrough:
            # Another step on the same sentence stays at the same moment, to show what changed there.
            self.player.load(walkthrough, self.player.number if self.player.walkthrough else 0)
        self.changed.emit()

    def _model(self) -> Model | None:
        """A run's weights are taken once, or the numbers would change while they are being read."""
        main = self._focus.main
        entry = self._session.open_models.current
        if entry is not self._entry:
            self._entry = entry
            self._original = None
            self._forget_steps()
        if self._original is None or not (main.live or self._copy):
            self._original = main.sentiment_weights
        original = self._original
        units = self.units
        if original is None or units is None:
            self._small.forget()
            return self._copy or original
        corpus = self._session.sentences.corpus
        trees = corpus.treebank
        cell = self._session.own_cell.architecture
        self._small.ask((entry, units, corpus), cell, lambda: _small_like(original, cell, trees, units))
        return self._copy or self._small.value

    def _loss(self, model: Model, tree: Tree) -> LossChoice:
        if self.aim is not None and self.aim < model.classes:
            return LossChoice("root", self.aim)
        if not self.has_labels:
            return LossChoice("root", model.classes - 1)
        return LossChoice("root") if model.has_chain else LossChoice()

    def _take_sentence(self) -> None:
        if not (self._focus.draft and self._focus.draft.edited):
            self.aim = None
        self.refresh()

    def _forget_steps(self) -> None:
        self._copy = None
        self.steps_taken = 0
        self.losses = []


def _prepared(model: Model, tree: Tree, loss: LossChoice, rate: float | None) -> Walkthrough:
    walkthrough = Walkthrough(practice_step(model, tree, loss, rate))
    _ = walkthrough.step.loss_after  # here, and not on the GUI thread when it is first shown
    return walkthrough


def _small_like(model: Model, cell: Architecture | None, trees: Treebank, units: int) -> Model:
    """A model holds a user's cell at one size only, so another size needs the cell itself."""
    architecture = model.architecture
    if model.settings.arch == OWN_CELL:
        if cell is None or cell.title != architecture.title:
            raise InputError("to make a small one of this network, open its cell from the Model menu")
        architecture = cell
    if trees.classes != model.classes or len(trees.labelled_trees()) < _FEWEST_TO_TRAIN_ON:
        trees = read_treebank("sample")
    return small_model(model, architecture, trees, units)
