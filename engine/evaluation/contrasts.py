"""Sentences of the form "X but Y", as in Socher et al. (2013)."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.predictions import Predictions
from ..data.scales import class_sides
from ..data.trees import NO_NODE, UNLABELLED, Treebank
from .metrics import Accuracy

RULE = "X and Y differ in gold polarity; right where X, Y and the lowest node over “but Y” all get their polarity"
# After these, "but" means "except": "nothing but love", "can't help but smile".
_BEFORE_EXCEPT = ("nothing", "anything", "everything", "all", "none", "nobody", "anyone", "everyone", "help", "choice")

Nodes = NDArray[np.intp]


class Contrasts(NamedTuple):
    whole: Nodes
    x: Nodes
    y: Nodes
    but_y: Nodes  # the lowest node over "but" and Y


def find_contrasts(trees: Treebank) -> Contrasts:
    """The treebank brackets them ((X but) Y); other parsers, (X (but Y)). A comma after X is no part of it."""
    left = trees.left_children()
    is_word = partial(_is_word, trees)
    inner = np.flatnonzero(left != NO_NODE)
    after_x = inner[(left[left[inner]] != NO_NODE) & is_word(left[inner] - 1, "but")]
    before_y = inner[(left[inner - 1] != NO_NODE) & is_word(left[inner - 1], "but")]
    x = np.concatenate([left[left[after_x]], left[before_y]])
    x = np.where((left[x] != NO_NODE) & is_word(x - 1, ",", "--", ";", "..."), left[x], x)
    whole = np.concatenate([after_x, before_y])
    y = np.concatenate([after_x - 1, before_y - 2])
    return Contrasts(whole, x, y, np.concatenate([after_x, before_y - 1]))


def truest_first(predictions: Predictions) -> Nodes:
    """The whole phrases: first where X and Y are opposed, then where one is neutral, then where they agree.

    Last are those where "but" means "except". A side with no gold label goes by its prediction.
    """
    trees = predictions.trees
    contrasts = find_contrasts(trees)
    nodes = np.array([contrasts.x, contrasts.y])
    labels = np.where(trees.labels[nodes] == UNLABELLED, predictions.labels[nodes], trees.labels[nodes])
    x_side, y_side = class_sides(predictions.probabilities.shape[1])[labels]
    leaves = np.flatnonzero(trees.left == NO_NODE)
    _, ends = trees.spans()
    last_of_x = ends[contrasts.x] - 1
    means_except = _is_word(trees, leaves[last_of_x], *_BEFORE_EXCEPT) & _is_word(trees, leaves[last_of_x + 1], "but")
    ranked = contrasts.whole[np.lexsort((contrasts.whole, -np.abs(x_side - y_side), means_except))]
    return np.array(list(dict.fromkeys(ranked.tolist())), np.intp)


def contrast_accuracy(predictions: Predictions) -> Accuracy:
    trees = predictions.trees
    sides = class_sides(predictions.probabilities.shape[1])
    contrasts = find_contrasts(trees)
    nodes = np.array([contrasts.x, contrasts.y, contrasts.but_y])
    gold = sides[trees.labels[nodes]]
    found = sides[predictions.labels[nodes]]
    counted = (trees.labels[nodes] != UNLABELLED).all(axis=0) & (gold[0] != gold[1])
    return Accuracy.of((gold == found).all(axis=0), counted)


def _is_word(trees: Treebank, nodes: NDArray[np.integer], *words: str) -> NDArray[np.bool_]:
    return np.array([*(text.lower() in words for text in trees.lexicon), False])[trees.words[nodes]]  # type: ignore[no-any-return]
