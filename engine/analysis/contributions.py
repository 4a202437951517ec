"""How much each phrase adds to the sentiment of a node above it, by two methods."""

import numpy as np
from numpy.typing import NDArray

from ..data.edits import delete, subtree
from ..data.predictions import sentiment_of
from ..data.trees import Tree
from ..errors import InputError
from ..tasks.sentiment.model import Model
from ..tasks.sentiment.predictor import SentimentPredictor
from ..tasks.sentiment.slopes import sentiment_gradients, word_vectors

MOST_WORDS = 150
PATH_STEPS = 128
_WORDS_AT_ONCE = 600

Contributions = NDArray[np.float64]  # for each node of the tree; NaN where the method has nothing to say


def phrase_to_explain(tree: Tree, node: int) -> Tree:
    """A node's prediction depends on its own words alone, so it is explained as a tree of its own."""
    phrase = subtree(tree, node)
    if len(phrase.tokens) > MOST_WORDS:
        raise InputError(f"explanations are for phrases of up to {MOST_WORDS} words; select a smaller one")
    return phrase


def leave_one_out(model: SentimentPredictor, tree: Tree, node: int | None = None) -> Contributions:
    """The node's sentiment, less what it would be with each phrase below it deleted."""
    node = tree.root if node is None else node
    phrase = phrase_to_explain(tree, node)
    found = np.full(len(tree), np.nan)
    variants = [*(delete(phrase, part) for part in range(phrase.root)), phrase]
    sentiments = sentiment_of(model.predict_roots(variants, device="cpu"))
    found[tree.subtree(node)[:-1]] = sentiments[-1] - sentiments[:-1]
    return found


def integrated_gradients(model: Model, tree: Tree, node: int | None = None) -> Contributions:
    """Sundararajan et al. (2017), from zero word vectors. A phrase gets the sum of its words'.

    So the node's own entry is its sentiment, less what that would be if all its words' vectors were zero.
    """
    node = tree.root if node is None else node
    phrase = phrase_to_explain(tree, node)
    found = np.full(len(tree), np.nan)
    vectors = word_vectors(model, phrase)
    shares = (np.arange(PATH_STEPS, dtype=np.float32) + 0.5) / PATH_STEPS
    parts = np.array_split(shares, min(PATH_STEPS, 1 + PATH_STEPS * len(vectors) // _WORDS_AT_ONCE))
    slopes = np.concatenate([sentiment_gradients(model, phrase, part[:, None, None] * vectors) for part in parts])
    running = np.concatenate([[0], np.cumsum((slopes.mean(axis=0) * vectors).sum(axis=1))])
    found[tree.subtree(node)] = [running[end] - running[start] for start, end in phrase.spans]
    return found
