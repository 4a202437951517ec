"""The model that a run starts from: fresh, fresh with pretrained words, or an earlier one with new words added."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..models.architecture import WORD_TABLE
from ..models.architectures import settings_for
from ..models.model import Model
from ..models.settings import STRUCTURAL, Settings
from ..models.vocabulary import UNKNOWN, Vocabulary
from ..treebank.trees import Treebank
from ..vectors.pretrained import Pretrained


def fresh_model(train: Treebank, choices: Mapping[str, Any], vectors: Pretrained | None) -> Model:
    settings, vocabulary = settings_for(pretrained=vectors is not None, **choices), Vocabulary().grown(train)
    if vectors:
        vocabulary = Vocabulary(dict.fromkeys([*vocabulary.words, *vectors.words]))
        if choices.get("embed") is None and vectors.width < settings.embed:
            settings = settings_for(pretrained=True, **{**choices, "embed": vectors.width})
    model = Model(settings, vocabulary, train.classes, {}, train.fingerprint, vectors.name if vectors else "")
    initial, rng = model.architecture.initial, np.random.default_rng(settings.seed)
    weights = {one.name: initial(one, rng, settings).astype(np.float32) for one in model.program.parameters}
    if vectors:
        weights[WORD_TABLE][[vocabulary.row(word) for word in vectors.words]] = vectors.fitted(settings.embed)
    return replace(model, weights=weights)


def continued_model(start: Model, train: Treebank, choices: Mapping[str, Any]) -> Model:
    """New words begin as the unknown word, so the model begins by predicting what it did before."""
    start.check_scale(train)
    vocabulary = start.vocabulary.grown(train)
    rows = np.arange(len(vocabulary))
    rows[len(start.vocabulary) :] = UNKNOWN
    weights = {**start.weights, WORD_TABLE: start.weights[WORD_TABLE][rows]}
    return Model(settings_after(start, choices), vocabulary, start.classes, weights, train.fingerprint, start.vectors)


def settings_after(start: Model, choices: Mapping[str, Any]) -> Settings:
    fixed = {name: getattr(start.settings, name) for name in STRUCTURAL}
    for name, value in fixed.items():
        if choices.get(name) not in (None, value):
            raise InputError(f"the starting model has {name} {value}, which training cannot change")
    return settings_for(pretrained=bool(start.vectors), **{**choices, **fixed})
