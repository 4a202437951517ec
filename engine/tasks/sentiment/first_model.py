"""The model that a run starts from: fresh, fresh with pretrained words, or an earlier one with new words added."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ....kernels.graph import Floats
from ...data.mapping import ScaleMap, scale_map
from ...data.trees import Treebank
from ...errors import InputError
from ...networks.architecture import CLASSIFIER, CLASSIFIER_BIAS, WORD_TABLE
from ...networks.architectures import settings_for
from ...networks.network import Network
from ...networks.settings import STRUCTURAL, Settings
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...vectors.pretrained import Pretrained
from .fine_tuning import FEW_TREES, fine_defaults
from .model import Model


def fresh_model(train: Treebank, choices: Mapping[str, Any], vectors: Pretrained | None) -> Model:
    settings = settings_for(pretrained=vectors is not None, **choices)
    vocabulary = Vocabulary().grown(train)
    if vectors:
        vocabulary = Vocabulary(dict.fromkeys([*vocabulary.words, *vectors.words]))
        if choices.get("embed") is None and vectors.width < settings.embed:
            settings = settings_for(pretrained=True, **{**choices, "embed": vectors.width})
    model = Model(settings, vocabulary, train.classes, {}, train.fingerprint, vectors.name if vectors else "")
    initial = model.architecture.initial
    rng = np.random.default_rng(settings.seed)
    weights = {one.name: initial(one, rng, settings).astype(np.float32) for one in model.program.parameters}
    if vectors:
        weights[WORD_TABLE][[vocabulary.row(word) for word in vectors.words]] = vectors.fitted(settings.embed)
    return replace(model, weights=weights)


def continued_model(start: Model, train: Treebank, choices: Mapping[str, Any], mapping: str | None = None) -> Model:
    """New words begin with the vectors that they were read with, so the model begins by predicting what it did."""
    if not mapping:
        start.check_scale(train)
    vocabulary = start.vocabulary.grown(train)
    table = start.weights[WORD_TABLE]
    new = vocabulary.words[len(start.vocabulary) :]
    added = start.spelling.vectors(new) if start.spelling and new else table[[UNKNOWN] * len(new)]
    weights = {**start.weights, WORD_TABLE: np.concatenate([table, added])}
    if mapping:
        weights |= _regrouped_classifier(start, scale_map(mapping, start.classes, train.classes))
    settings = settings_after(start, choices, len(train))
    return Model(
        settings, vocabulary, train.classes, weights, train.fingerprint, start.vectors, spelling=start.spelling
    )


def choices_after(start: Network | None, choices: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are made, and those that a starting model makes."""
    chosen = {name: value for name, value in choices.items() if value is not None}
    fixed = {name: getattr(start.settings, name) for name in STRUCTURAL} if start else {}
    for name, value in fixed.items():
        if chosen.get(name, value) != value:
            raise InputError(f"the starting model has {name} {value}, which training cannot change")
    return chosen | fixed


def settings_after(start: Model, choices: Mapping[str, Any], trees: int) -> Settings:
    """With few trees the defaults are those for fine-tuning."""
    chosen = choices_after(start, choices)
    usual = settings_for(pretrained=bool(start.vectors), **chosen)
    if trees > FEW_TREES:
        return usual
    gentle = fine_defaults(usual, bool(start.vectors), max(trees, 1), chosen.get("batch"))
    return settings_for(pretrained=bool(start.vectors), **{**gentle, **chosen})


def _regrouped_classifier(start: Model, mapping: ScaleMap) -> dict[str, Floats]:
    """Each new class begins as the mean of the old ones that it shares a class with, or failing any, of them all."""
    members = mapping.data[:, None] == mapping.model
    members[~members.any(axis=1)] = True
    shares = (members / members.sum(axis=1, keepdims=True)).astype(np.float32)
    return {name: shares @ start.weights[name] for name in (CLASSIFIER, CLASSIFIER_BIAS)}
