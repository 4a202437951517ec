"""Predicts every phrase of a long review with a recurrent network, for which the whole tree is too large."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Floats
from ...data.trees import Treebank
from ...networks.lanes import MOST_STEPS

_MOST_WORDS = 10_000_000  # in all the phrases of one tree; a review of 6,000 words has about 1,000,000
_WORDS_AT_ONCE = 200_000

Predict = Callable[[Treebank], Floats]


def needs_pieces(trees: Treebank) -> NDArray[np.bool_]:
    """Which trees are too large to go through a recurrent network whole, but can be predicted phrase by phrase."""
    first, end = trees.spans()
    words = np.add.reduceat((end - first).astype(np.int64), trees.starts[:-1])
    return np.asarray((words > MOST_STEPS) & (words <= _MOST_WORDS))


def of_any_length(trees: Treebank, predict_nodes: Predict, predict_roots: Predict) -> Floats:
    """A row for every node. The network reads each phrase on its own, so a long tree's can go in as whole sentences."""
    if not len(trees):
        return predict_nodes(trees)
    is_long = needs_pieces(trees)
    if not is_long.any():
        return predict_nodes(trees)
    others = predict_nodes(trees.take(np.flatnonzero(~is_long)))
    probabilities = np.empty((len(trees.labels), others.shape[1]), np.float32)
    probabilities[np.repeat(~is_long, np.diff(trees.starts))] = others
    for place in np.flatnonzero(is_long).tolist():
        probabilities[trees.nodes_of(place)] = _phrase_by_phrase(trees.take([place]), predict_roots)
    return probabilities


def _phrase_by_phrase(tree: Treebank, predict_roots: Predict) -> Floats:
    first, end = tree.spans()
    batch_of_node = np.cumsum(end - first) // _WORDS_AT_ONCE
    batches = [np.flatnonzero(batch_of_node == batch) for batch in np.unique(batch_of_node)]
    return np.concatenate([predict_roots(tree.subtrees(nodes)) for nodes in batches])
