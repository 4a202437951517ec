"""How much each phrase adds to the sentiment of a node above it, by two methods."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats
from ..data.edits import delete, subtree
from ..data.predictions import class_values, sentiment_of, softmax
from ..data.trees import Tree, Treebank
from ..errors import InputError
from ..networks.architecture import WORD_TABLE
from ..networks.vocabulary import Vocabulary
from ..tasks.sentiment.model import Model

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


def leave_one_out(model: Model, tree: Tree, node: int | None = None) -> Contributions:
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


def word_vectors(model: Model, tree: Tree) -> Floats:
    model = model.suited_to(Treebank.of(tree))
    return model.weights[WORD_TABLE][[model.vocabulary.row(token) for token in tree.tokens]]


def sentiment_gradients(model: Model, tree: Tree, vectors: Floats) -> Floats:
    """The slope of the root's sentiment by each word's vector, for several (word, unit) arrays of those."""
    copies, words, width = vectors.shape
    # Each word of each copy gets a name of its own, and so a row of its own in a table made for the purpose.
    names = [str(number) for number in range(copies * words)]
    trees = Treebank.of(
        [replace(tree, tokens=tuple(names[first : first + words])) for first in range(0, len(names), words)]
    )
    weights = {**model.weights, WORD_TABLE: vectors.reshape(-1, width).copy()}
    stand_in = replace(model, vocabulary=Vocabulary(names), weights=weights, spelling=None)
    (graph, roots) = stand_in.root_graph(trees)
    stages = stand_in.program.stages
    with stand_in.open("cpu", threads=1, output=stages[-1].state[0].inputs[0]) as executor:
        logits = executor.infer(graph)
        chances = softmax(logits[roots])
        pull = np.zeros_like(logits)
        pull[roots] = chances * (class_values(model.classes) - sentiment_of(chances)[:, None])
        _, slopes = executor.trace(graph, pull).read(stages[0].values[0], np.flatnonzero(graph.stage == 0))
    return slopes.reshape(vectors.shape)
