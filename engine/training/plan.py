"""What a run will do: its trees, its settings and the model it starts from. Bad input stops here."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..analysis.metrics import Scores, always_neutral
from ..errors import InputError
from ..models.architecture import Lesson
from ..models.architectures import settings_for
from ..models.model import Model
from ..models.settings import Settings
from ..models.vocabulary import count_words
from ..progress import Progress
from ..treebank.trees import UNLABELLED, Treebank
from ..vectors.pretrained import Sources, load_vectors
from .first_model import continued_model, fresh_model

HELD_OUT_SHARE = 10  # one tree in this many


@dataclass(frozen=True, eq=False)
class Plan:
    train: Treebank
    dev: Treebank
    start: Model  # with the run's settings and vocabulary
    notes: tuple[str, ...]  # choices made on the user's behalf

    @property
    def settings(self) -> Settings:
        return self.start.settings

    @property
    def steps_per_epoch(self) -> int:
        return -(-len(self.train) // self.settings.batch)

    @property
    def steps(self) -> int:
        return self.settings.epochs * self.steps_per_epoch

    @cached_property
    def baseline(self) -> Scores:
        return always_neutral(self.dev)

    def lesson(self) -> Lesson:
        weights = np.ones(len(self.train.labels), np.float32)
        weights[self.train.roots] = self.settings.root_weight
        symbols = self.start.vocabulary.encode(self.train)
        return Lesson(
            self.train.labels, weights, chance_to_forget(np.bincount(symbols), bool(self.start.vectors))[symbols]
        )


def chance_to_forget(counts: NDArray[np.int64], pretrained: bool = False) -> NDArray[np.float64]:
    """How often a word seen so many times stands in for the unknown word. Pretrained vectors leave fewer unknown."""
    forgetfulness = 0.1 if pretrained else 0.5
    return forgetfulness / (forgetfulness + counts)


def make_plan(
    data: Treebank,
    dev: Treebank | None = None,
    start: Model | None = None,
    vectors: Sources | None = None,
    progress: Progress = lambda share: None,
    extra: Treebank | None = None,
    **choices: Any,
) -> Plan:
    """`choices` are settings. With `start`, that model is trained further and learns the new words.

    `progress` hears how much of a file of `vectors` has been read, and cancels by raising. `extra` trees are
    trained on as well.
    """
    train, dev, notes = divide(data, dev, extra)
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
    model = continued_model(start, train, choices) if start else fresh_model(train, choices, pretrained)
    model.check_scale(dev)
    return Plan(train, dev, model, notes)


def divide(
    data: Treebank, dev: Treebank | None = None, extra: Treebank | None = None
) -> tuple[Treebank, Treebank, tuple[str, ...]]:
    """The trees to learn from, the trees that pick the best epoch, and what the user should know about them."""
    train, dev, notes = split_off_dev(data, dev)
    if extra is not None:
        train = train.followed_by(extra)
    if not (train.labels != UNLABELLED).any():
        raise InputError(f"{data.source}: no node has a label, so there is nothing to learn from")
    if not (dev.labels != UNLABELLED).any():
        notes.append("There are no labelled dev trees to choose an epoch by, so the last is kept.")
    return train, dev, tuple(notes)


def split_off_dev(data: Treebank, dev: Treebank | None) -> tuple[Treebank, Treebank, list[str]]:
    train, notes = data.split("train") if data.splits else data, []
    if dev is None and "dev" in data.splits:
        dev = data.split("dev")
    if dev is None:
        order, held = np.random.default_rng(0).permutation(len(train)), len(train) // HELD_OUT_SHARE
        train, dev = train.take(np.sort(order[held:])), train.take(np.sort(order[:held]))
        if held:
            notes.append(f"There is no dev split, so {held:,} of the {len(order):,} trees are held out as one.")
    return train, dev, notes
