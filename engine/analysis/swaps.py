"""The changes of a single word that move a sentence's sentiment most."""

from typing import NamedTuple

import numpy as np

from ..data.edits import graft, word
from ..data.predictions import sentiment_of
from ..data.trees import Tree
from ..networks.architecture import WORD_TABLE
from ..tasks.sentiment.model import Model
from ..tasks.sentiment.slopes import sentiment_gradients, word_vectors
from .contributions import phrase_to_explain

COMMON_WORDS = 3000
_TRIALS = 160


class Swap(NamedTuple):
    leaf: int
    word: str
    shift: float  # of the root's sentiment


def strongest_swaps(model: Model, tree: Tree, node: int | None = None, most: int = 8) -> list[Swap]:
    """Swaps within the node's phrase, strongest first, among the model's commonest words.

    The gradient picks the likeliest in each direction, and those are then really run. So every shift is exact, but a
    stronger swap may have been passed over.
    """
    node = tree.root if node is None else node
    vectors = word_vectors(model, phrase_to_explain(tree, tree.root))
    slopes = sentiment_gradients(model, tree, vectors[None])[0]
    rows = [row for row, text in enumerate(model.vocabulary.words[: COMMON_WORDS + 1]) if text.isalpha()]
    leaves = [leaf for leaf in tree.subtree(node) if not tree.children(leaf)]
    each_way = max(1, _TRIALS // (2 * len(leaves)))
    trials = {}
    for leaf in leaves:
        order = np.argsort(np.einsum("ij,j->i", model.weights[WORD_TABLE][rows], slopes[tree.spans[leaf][0]])).tolist()
        for place in (*order[:each_way], *order[-each_way:]):
            if (text := model.vocabulary.words[rows[place]]) != tree.phrase(leaf).lower():
                trials[leaf, text] = graft(tree, leaf, word(text))
    *moved, now = sentiment_of(model.predict_roots([*trials.values(), tree], device="cpu")).tolist()
    swaps = [Swap(leaf, text, sentiment - now) for (leaf, text), sentiment in zip(trials, moved, strict=True)]
    return sorted(swaps, key=lambda swap: -abs(swap.shift))[:most]
