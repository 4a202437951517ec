"""What a run will do: its trees, its settings and the model it starts from. Bad input stops here."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...kernels.graph import Floats
from ..errors import InputError
from ..models.architecture import Lesson
from ..models.architectures import architecture_named, settings_for
from ..models.model import Model
from ..models.settings import Settings
from ..models.vocabulary import UNKNOWN, Vocabulary
from ..treebank.trees import UNLABELLED, Treebank

HELD_OUT_SHARE = 10  # one tree in this many
_FORGETFULNESS = 0.5  # a word seen n times is trained as the unknown word with the chance this / (this + n)
_SHAPE_SETTINGS = ("arch", "dim", "embed")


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

    def lesson(self) -> Lesson:
        weights = np.ones(len(self.train.labels), np.float32)
        weights[self.train.roots] = self.settings.root_weight
        symbols = self.start.vocabulary.encode(self.train)
        return Lesson(self.train.labels, weights, (_FORGETFULNESS / (_FORGETFULNESS + np.bincount(symbols)))[symbols])


def make_plan(data: Treebank, dev: Treebank | None = None, start: Model | None = None, **choices: Any) -> Plan:
    """`choices` are settings. With `start`, that model is trained further and learns the new words."""
    train, dev, notes = divide(data, dev)
    if start is None:
        settings, vocabulary = settings_for(**choices), Vocabulary().grown(train)
    else:
        start.check_scale(train)
        settings, vocabulary = settings_after(start, choices), start.vocabulary.grown(train)
    model = Model(settings, vocabulary, train.classes, {}, train.fingerprint)
    model.check_scale(dev)
    weights = _first_weights(model) if start is None else _grown_weights(model, start)
    return Plan(train, dev, replace(model, weights=weights), notes)


def divide(data: Treebank, dev: Treebank | None = None) -> tuple[Treebank, Treebank, tuple[str, ...]]:
    """The trees to learn from, the trees that pick the best epoch, and what the user should know about them."""
    train, notes = data.split("train") if data.splits else data, []
    if dev is None and "dev" in data.splits:
        dev = data.split("dev")
    if dev is None:
        order, held = np.random.default_rng(0).permutation(len(train)), len(train) // HELD_OUT_SHARE
        train, dev = train.take(np.sort(order[held:])), train.take(np.sort(order[:held]))
        if held:
            notes.append(f"There is no dev split, so {held:,} of the {len(order):,} trees are held out as one.")
    if not (train.labels != UNLABELLED).any():
        raise InputError(f"{data.source}: no node has a label, so there is nothing to learn from")
    if not (dev.labels != UNLABELLED).any():
        notes.append("There are no labelled dev trees to choose an epoch by, so the last is kept.")
    return train, dev, tuple(notes)


def settings_after(start: Model, choices: dict[str, Any]) -> Settings:
    shape = {name: getattr(start.settings, name) for name in _SHAPE_SETTINGS}
    for name, value in shape.items():
        if choices.get(name) not in (None, value):
            raise InputError(f"the starting model has {name} {value}, which training cannot change")
    return settings_for(**choices | shape)


def _first_weights(model: Model) -> dict[str, Floats]:
    initial, rng = architecture_named(model.settings.arch).initial, np.random.default_rng(model.settings.seed)
    return {parameter.name: initial(parameter, rng).astype(np.float32) for parameter in model.program.parameters}


def _grown_weights(model: Model, start: Model) -> dict[str, Floats]:
    """New words begin as the unknown word, so the model begins by predicting what it did before."""
    rows = np.arange(len(model.vocabulary))
    rows[len(start.vocabulary) :] = UNKNOWN
    return {**start.weights, "L": start.weights["L"][rows]}
