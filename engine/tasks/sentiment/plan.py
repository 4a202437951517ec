"""What a sentiment run will do: its trees, its settings and the model it starts from. Bad input stops here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....kernels.executor import Bank, Executor
from ....kernels.graph import Floats, Graph, Ints
from ...data.mapping import scale_map
from ...data.overlap import overlap_note
from ...data.predictions import Predictions
from ...data.trees import UNLABELLED, Treebank
from ...errors import InputError
from ...evaluation.metrics import Accuracy, Scores, always_neutral, score
from ...inspection.inspection import Inspection, Question, answer
from ...networks.architecture import Targets
from ...networks.architectures import settings_for
from ...networks.vocabulary import count_words
from ...progress import Progress, no_progress
from ...training.plan import Course, Teacher, held_out_places
from ...vectors.pretrained import Sources, load_vectors
from .fine_tuning import FEW_TREES, first_squares
from .first_model import continued_model, fresh_model
from .model import Model

_FEWEST_TO_SPARE = 200


@dataclass(frozen=True, eq=False)
class Plan(Course):
    train: Treebank
    dev: Treebank
    start: Model
    fine_tuning: bool = False

    @cached_property
    def baseline(self) -> dict[str, float | None]:
        return always_neutral(self.dev).curves

    def first_squares(self) -> dict[str, Floats] | None:
        return first_squares(self.start, len(self.train), self.steps) if self.fine_tuning else None

    def teacher(self) -> Teacher:
        return _Teacher(self)

    def scores_from(self, stored: Any) -> Scores:
        return Scores(*(Accuracy(*pair) for pair in stored))

    def answer(self, executor: Executor, question: Question) -> Inspection:
        return answer(executor, self.start, question)

    def lesson(self) -> Targets:
        weights = np.ones(len(self.train.labels), np.float32)
        weights[self.train.roots] = self.settings.root_weight
        symbols = self.start.vocabulary.encode(self.train)
        return Targets(
            self.train.labels, weights, chance_to_forget(np.bincount(symbols), bool(self.start.vectors))[symbols]
        )


class _Teacher(Teacher):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._order = (0, plan.order(0))
        self._train = plan.start.graph(plan.train, plan.lesson())
        self._dev = plan.start.graph(plan.dev)

    def steps(self, epoch: int, done: int, most: int) -> tuple[Graph, Ints, int]:
        if self._order[0] != epoch:
            self._order = epoch, self._plan.order(epoch)
        batch = self._plan.settings.batch
        return self._train, self._order[1][done * batch : (done + most) * batch], batch

    def score(self, executor: Executor, bank: Bank) -> Scores:
        return score(Predictions(self._plan.dev, executor.infer(self._dev, bank)))


def chance_to_forget(counts: NDArray[np.int64], pretrained: bool = False) -> NDArray[np.float64]:
    """How often a word seen so many times stands in for the unknown word. Pretrained vectors leave fewer unknown."""
    forgetfulness = 0.1 if pretrained else 0.5
    return forgetfulness / (forgetfulness + counts)


def make_plan(
    data: Treebank,
    dev: Treebank | None = None,
    start: Model | None = None,
    vectors: Sources | None = None,
    progress: Progress = no_progress,
    extra: Treebank | None = None,
    mapping: str | None = None,
    **choices: Any,
) -> Plan:
    """`choices` are settings. With `start`, that model is trained further and learns the new words.

    `progress` hears how much of a file of `vectors` has been read, and cancels by raising. `extra` trees are
    trained on as well. A `mapping` carries `start` over to the scale of the trees.
    """
    # Among a few corrections, each one held out is one not learned, and they are too few to choose an epoch by.
    hold_out = start is None or len(data.labelled_trees()) >= _FEWEST_TO_SPARE
    train, dev, notes = divide(data, dev, extra, hold_out)
    if start and vectors:
        raise InputError("a model that is trained further keeps its own word vectors, so it cannot be given others")
    pretrained = None
    if vectors:
        settings_for(pretrained=True, **choices)  # a slip in these should not have to wait for a long read
        # Dev and test words are looked up too, which stands in for keeping the source's whole table.
        pretrained = load_vectors(
            vectors, count_words(data).keys() | count_words(train).keys() | count_words(dev).keys(), progress
        )
        notes += (pretrained.coverage(count_words(train)),)
    model = continued_model(start, train, choices, mapping) if start else fresh_model(train, choices, pretrained)
    model.check_scale(dev)
    if start and mapping:
        described = scale_map(mapping, start.classes, train.classes).description
        notes += (f"The model gets a classifier for {train.classes} classes. To begin with, {described}.",)
    return Plan(train, dev, model, notes, fine_tuning=start is not None and len(train) <= FEW_TREES)


def divide(
    data: Treebank, dev: Treebank | None = None, extra: Treebank | None = None, hold_out: bool = True
) -> tuple[Treebank, Treebank, tuple[str, ...]]:
    """The trees to learn from, the trees that pick the best epoch, and what the user should know about them."""
    train = train_split(data)
    notes = []
    if 0 < len(labelled := train.labelled_trees()) < len(train):
        notes.append(f"{len(labelled):,} of the {len(train):,} trees have labels; the others are left out.")
        train = train.take(labelled)
    if dev is None and "dev" in data.splits:
        dev = data.split("dev")
    elif dev is None:
        train, dev, told = held_out(train) if hold_out else (train, train[:0], [])
        notes += told
    if extra is not None:
        train = train.followed_by(extra)
    if not (train.labels != UNLABELLED).any():
        raise InputError(
            f"{data.source}: no node has a label, so there is nothing to learn from. "
            "Label some sentences in the window, or train a language model (--task lm)"
        )
    if not (dev.labels != UNLABELLED).any():
        notes.append("No labelled trees are held out as dev, so all are learned from and the last epoch is kept.")
    test = {"test": data.split("test")} if "test" in data.splits else {}
    return train, dev, tuple(filter(None, [*notes, overlap_note(train, {"dev": dev, **test})]))


def train_split(data: Treebank) -> Treebank:
    return data.split("train") if data.splits else data


def held_out(trees: Treebank) -> tuple[Treebank, Treebank, list[str]]:
    kept, held = held_out_places(len(trees))
    note = f"There is no dev split, so {len(held):,} of the {len(trees):,} trees are held out as one."
    return trees.take(kept), trees.take(held), [note] * bool(len(held))


def split_off_dev(data: Treebank) -> tuple[Treebank, Treebank]:
    """Whatever their labels."""
    return (train_split(data), data.split("dev")) if "dev" in data.splits else held_out(train_split(data))[:2]
