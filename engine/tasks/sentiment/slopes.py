"""How a sentence's sentiment changes with each of its words' vectors."""

from dataclasses import replace

import numpy as np

from ....kernels.graph import Floats
from ...data.predictions import class_values, sentiment_of, softmax
from ...data.trees import Tree, Treebank
from ...networks.architecture import WORD_STAGE, WORD_TABLE, logits_of
from ...networks.vocabulary import Vocabulary
from .model import Model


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
    graph, roots = stand_in.root_graph(trees)
    with stand_in.open("cpu", threads=1, output=logits_of(stand_in.program)) as executor:
        logits = executor.infer(graph)
        chances = softmax(logits[roots])
        pull = np.zeros_like(logits)
        pull[roots] = chances * (class_values(model.classes) - sentiment_of(chances)[:, None])
        lookup = stand_in.program.stage(WORD_STAGE).values[0]
        word_rows = np.flatnonzero(graph.stage == stand_in.program.stage_names.index(WORD_STAGE))
        _, slopes = executor.trace(graph, pull).read(lookup, word_rows)
    return slopes.reshape(vectors.shape)
