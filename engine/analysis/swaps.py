"""The changes of a single word that move a sentence's sentiment most."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..data.edits import graft, word
from ..data.predictions import sentiment_of
from ..data.trees import Tree
from ..networks.architecture import WORD_TABLE
from ..tasks.sentiment.model import Model
from ..tasks.sentiment.slopes import sentiment_gradients, word_vectors
from .contributions import phrase_to_explain
from .likeness import WordLikeness

COMMON_WORDS = 3000
_TRIALS = 160


class Swap(NamedTuple):
    leaf: int
    word: str
    shift: float  # of the root's sentiment


def strongest_swaps(
    model: Model, tree: Tree, node: int | None = None, most: int = 8, likeness: WordLikeness | None = None
) -> list[Swap]:
    """Swaps within the node's phrase, strongest first. Punctuation stays as it is.

    With a treebank's `likeness`, they are among the words that could stand there; without, among the model's commonest.
    The gradient picks the likeliest in each direction, and those are then really run. So every shift is exact, but a
    stronger swap may have been passed over.
    """
    node = tree.root if node is None else node
    vectors = word_vectors(model, phrase_to_explain(tree, tree.root))
    slopes = sentiment_gradients(model, tree, vectors[None])[0]
    candidates = _candidates(model, tree, node, likeness)
    each_way = max(1, _TRIALS // (2 * max(1, len(candidates))))
    trials = {}
    for leaf, words in candidates.items():
        table = model.weights[WORD_TABLE][model.vocabulary.rows(words)]
        order = np.argsort(np.einsum("ij,j->i", table, slopes[tree.spans[leaf][0]])).tolist()
        for place in (*order[:each_way], *order[-each_way:]):
            if words[place] != tree.phrase(leaf).lower():
                trials[leaf, words[place]] = graft(tree, leaf, word(words[place]))
    *moved, now = sentiment_of(model.predict_roots([*trials.values(), tree], device="cpu")).tolist()
    swaps = [Swap(leaf, text, sentiment - now) for (leaf, text), sentiment in zip(trials, moved, strict=True)]
    return _varied(swaps, most)


def _varied(swaps: list[Swap], most: int) -> list[Swap]:
    """The strongest, with no more than half of them for one word while other words have any."""
    tried: Counter[int] = Counter()
    first_choice: list[Swap] = []
    spare: list[Swap] = []
    for swap in sorted(swaps, key=_weakness):
        (first_choice if 2 * tried[swap.leaf] < most else spare).append(swap)
        tried[swap.leaf] += 1
    return sorted([*first_choice, *spare][:most], key=_weakness)


def _weakness(swap: Swap) -> float:
    return -abs(swap.shift)


def _candidates(model: Model, tree: Tree, node: int, likeness: WordLikeness | None) -> dict[int, list[str]]:
    """For each leaf that has any. The model must know them, or the shift would say nothing about the word."""
    leaves = [leaf for leaf in tree.subtree(node) if not tree.children(leaf)]
    if likeness is None:
        common = [text for text in model.vocabulary.words[: COMMON_WORDS + 1] if text.isalpha()]
        return {leaf: common for leaf in leaves if any(map(str.isalnum, tree.phrase(leaf)))}
    found = likeness.stand_ins(tree, leaves)
    known = {leaf: [text for text in words if text in model.vocabulary] for leaf, words in found.items()}
    return {leaf: words for leaf, words in known.items() if words}
