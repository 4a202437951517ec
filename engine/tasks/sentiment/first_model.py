"""The model that a run starts from: fresh, fresh with pretrained words, or an earlier one with new words added."""

from dataclasses import replace

import numpy as np

from ....kernels.graph import Floats
from ...data.mapping import ScaleMap, scale_map
from ...data.trees import Treebank, check_scale
from ...networks.architecture import CLASSIFIER, CLASSIFIER_BIAS, WORD_TABLE
from ...networks.initial import initial_weights
from ...networks.record import RunRecord
from ...networks.settings import Settings
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...vectors.pretrained import Pretrained
from ..requests import Setup
from .model import Model


def fresh_model(train: Treebank, setup: Setup, vectors: Pretrained | None) -> Model:
    vocabulary = Vocabulary().grown(train)
    if vectors:
        vocabulary = Vocabulary(dict.fromkeys([*vocabulary.words, *vectors.words]))
    model = Model(
        architecture=setup.architecture,
        settings=setup.settings,
        vocabulary=vocabulary,
        classes=train.classes,
        data_hash=train.fingerprint,
        vectors=vectors.name if vectors else "",
    )
    weights = initial_weights(model.program, np.random.default_rng(setup.settings.seed))
    if vectors:
        weights[WORD_TABLE][vocabulary.rows(vectors.words)] = vectors.fitted(setup.settings.embed)
    return replace(model, weights=weights)


def continued_model(start: Model, train: Treebank, settings: Settings, mapping: str | None) -> Model:
    """New words begin with the vectors that they were read with, so the model begins by predicting what it did."""
    if not mapping:
        check_scale(train, start.classes)
    vocabulary = start.vocabulary.grown(train)
    table = start.weights[WORD_TABLE]
    new = vocabulary.words[len(start.vocabulary) :]
    added = start.spelling.vectors(new) if start.spelling and new else table[[UNKNOWN] * len(new)]
    weights = {**start.weights, WORD_TABLE: np.concatenate([table, added])}
    if mapping:
        weights |= _regrouped_classifier(start, scale_map(mapping, start.classes, train.classes))
    return replace(
        start,
        settings=settings,
        vocabulary=vocabulary,
        classes=train.classes,
        weights=weights,
        data_hash=train.fingerprint,
        record=RunRecord(),
    )


def _regrouped_classifier(start: Model, mapping: ScaleMap) -> dict[str, Floats]:
    """Each new class begins as the mean of the old ones that it shares a class with, or failing any, of them all."""
    members = mapping.data[:, None] == mapping.model
    members[~members.any(axis=1)] = True
    shares = (members / members.sum(axis=1, keepdims=True)).astype(np.float32)
    return {name: shares @ start.weights[name] for name in (CLASSIFIER, CLASSIFIER_BIAS)}
