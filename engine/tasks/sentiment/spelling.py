"""Fits a spelling model to a finished model's word vectors."""

from collections import Counter, deque
from dataclasses import replace

import numpy as np

from ....kernels.graph import Floats
from ...data.edits import word
from ...networks.architecture import WORD_TABLE
from ...networks.initial import initial_weights
from ...networks.spelling import TARGETS, Spelling, spelling_graph, spelling_program
from ...networks.vocabulary import UNKNOWN
from ...progress import Progress, no_progress
from ...training.fitting import fit
from .model import Model
from .slopes import sentiment_gradients

EPOCHS = 40
_MOST_LETTERS = 200
_WORDS_SAMPLED = 5000
_EMPHASIS = 3.0
_TRUST = 0.4


def add_spelling(
    model: Model, *, epochs: int = EPOCHS, device: str = "auto", progress: Progress = no_progress
) -> Model:
    """The same model, with vectors for the words it does not know."""
    words = model.vocabulary.words[1:]
    vectors = model.weights[WORD_TABLE][1:]
    alphabet = "".join(letter for letter, _ in Counter("".join(words)).most_common(_MOST_LETTERS))
    program = spelling_program(alphabet, model.settings.embed, len(words))
    rng = np.random.default_rng(model.settings.seed)
    centre = vectors.mean(axis=0)
    stretch = _stretch(model, vectors)
    stretch /= ((vectors - centre) @ stretch).std() or 1  # one learning rate then suits every model
    weights = initial_weights(program, rng)
    weights |= {TARGETS: (vectors - centre) @ stretch, "letters": 10 * weights["letters"]}
    epochs_done = fit(
        program,
        weights,
        spelling_graph(program, alphabet, words),
        rate=0.005,
        factors={TARGETS: 0},
        epochs=epochs,
        batch=64,
        seed=model.settings.seed,
        device=device,
        threads=model.settings.threads,
        progress=progress,
    )
    [learned] = deque(epochs_done, maxlen=1)
    del learned[TARGETS]
    # A guess is only partly trusted: it is mixed with the unknown word, which stands for how little is known.
    back = _TRUST * np.linalg.inv(stretch)
    unknown = model.weights[WORD_TABLE][UNKNOWN]
    learned["W_vector"] = back @ learned["W_vector"]
    learned["b_vector"] = back @ learned["b_vector"] + _TRUST * centre + (1 - _TRUST) * unknown
    return replace(model, spelling=Spelling(alphabet, model.settings.embed, learned))


def _stretch(model: Model, vectors: Floats) -> Floats:
    """A symmetric matrix that lengthens the directions in which a word's vector moves its sentiment.

    Most of a vector says other things, and plain squared error would spend the network on those.
    """
    slopes = sentiment_gradients(model, word("any"), vectors[:_WORDS_SAMPLED, None])[:, 0].astype(np.float64)
    spreads, axes = np.linalg.eigh(slopes.T @ slopes)
    lengths = np.sqrt(1 + _EMPHASIS * len(spreads) * np.maximum(spreads, 0) / (spreads.sum() or 1))
    return ((axes * lengths) @ axes.T).astype(np.float32)
