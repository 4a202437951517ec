"""Predicts every phrase of a long review with a recurrent network, for which the whole tree is too large."""

import numpy as np

from ....kernels.graph import Floats
from ...data.predictions import Predictions
from ...data.trees import Treebank
from ...networks.chains import MOST_STEPS, RecurrentNetwork
from .model import Model

_MOST_WORDS = 10_000_000  # in all the phrases of one tree; a review of 10,000 words has about 3,000,000
_WORDS_AT_ONCE = 200_000


def predict_any_length(model: Model, trees: Treebank, device: str, threads: int | None) -> Predictions:
    """Such a network reads each phrase on its own, so a long tree's phrases can go through as whole sentences."""
    if not (isinstance(model.architecture, RecurrentNetwork) and len(trees)):
        return model.predict(trees, device=device, threads=threads)
    first, end = trees.spans()
    words = np.add.reduceat((end - first).astype(np.int64), trees.starts[:-1])
    is_long = (words > MOST_STEPS) & (words <= _MOST_WORDS)
    if not is_long.any():
        return model.predict(trees, device=device, threads=threads)
    probabilities = np.empty((len(trees.labels), model.classes), np.float32)
    others = model.predict(trees.take(np.flatnonzero(~is_long)), device=device, threads=threads)
    probabilities[np.repeat(~is_long, np.diff(trees.starts))] = others.probabilities
    for place in np.flatnonzero(is_long).tolist():
        probabilities[trees.nodes_of(place)] = _phrase_by_phrase(model, trees.take([place]), device, threads)
    return Predictions(trees, probabilities)


def _phrase_by_phrase(model: Model, tree: Treebank, device: str, threads: int | None) -> Floats:
    first, end = tree.spans()
    batch_of_node = np.cumsum(end - first) // _WORDS_AT_ONCE
    batches = [np.flatnonzero(batch_of_node == batch) for batch in np.unique(batch_of_node)]
    return np.concatenate(
        [model.predict_roots(tree.subtrees(nodes), device=device, threads=threads) for nodes in batches]
    )
