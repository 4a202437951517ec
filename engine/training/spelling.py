"""Fits a spelling model to a finished model's word vectors."""

from collections import Counter, deque
from dataclasses import replace

import numpy as np

from ..models.architecture import WORD_TABLE, usual_weights
from ..models.model import Model
from ..models.spelling import READER, TARGETS, Spelling, spelling_graph, spelling_program
from .fitting import Progress, fit

EPOCHS = 20
_MOST_LETTERS = 200


def add_spelling(
    model: Model, *, epochs: int = EPOCHS, device: str = "auto", progress: Progress = lambda share: None
) -> Model:
    """The same model, with vectors for the words it does not know."""
    words, vectors = model.vocabulary.words[1:], model.weights[WORD_TABLE][1:]
    alphabet = "".join(letter for letter, _ in Counter("".join(words)).most_common(_MOST_LETTERS))
    program, rng = (
        spelling_program(alphabet, model.settings.embed, len(words)),
        np.random.default_rng(model.settings.seed),
    )
    # Fitted at one scale whatever the model's, so that one learning rate suits all.
    centre, spread = vectors.mean(axis=0), np.float32(vectors.std() or 1)
    weights = {one.name: usual_weights(one, rng, READER).astype(np.float32) for one in program.parameters}
    weights |= {TARGETS: (vectors - centre) / spread, "letters": 10 * weights["letters"]}
    epochs_done = fit(
        program,
        weights,
        spelling_graph(alphabet, words),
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
    learned |= {"W_vector": learned["W_vector"] * spread, "b_vector": learned["b_vector"] * spread + centre}
    return replace(model, spelling=Spelling(alphabet, model.settings.embed, learned))
