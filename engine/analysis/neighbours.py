"""The words and phrases of a treebank whose vectors lie nearest to a node's."""

from typing import NamedTuple

import numpy as np

from ...kernels.graph import Floats
from ..data.edits import subtree
from ..data.overlap import distinct_phrases
from ..data.trees import Tree, Treebank
from ..networks.architecture import classified_vector
from ..progress import Progress, no_progress
from ..tasks.sentiment.model import Model

LONGEST_PHRASE = 8
MOST_NODES = 500_000  # of a treebank's, from its start; the Stanford treebank has 442,629
_NODES_AT_ONCE = 30_000


class Neighbour(NamedTuple):
    phrase: Tree
    similarity: float  # the cosine
    label: int  # the model's class for it


class PhraseIndex:
    """Every distinct phrase of up to LONGEST_PHRASE words. `progress` cancels by raising."""

    def __init__(self, model: Model, treebank: Treebank, progress: Progress = no_progress) -> None:
        self.model = model
        self.treebank = treebank
        trees = treebank[: int(np.searchsorted(treebank.starts, MOST_NODES, "right")) - 1]
        nodes = distinct_phrases(trees, LONGEST_PHRASE)
        phrases = self._phrases = trees.subtrees(nodes)
        self._is_word = np.diff(phrases.starts) == 1
        self._directions = np.empty((len(phrases), classified_vector(model.program).width), np.float32)
        done = 0
        for part in phrases.batches(_NODES_AT_ONCE, progress):
            self._directions[done : done + len(part)] = _unit(model.root_vectors(part, device="cpu"))
            done += len(part)

    def nearest(self, tree: Tree, node: int | None = None, most: int = 6) -> list[Neighbour]:
        """So many words, then so many longer phrases, each nearest first. The phrase itself is left out."""
        phrase = subtree(tree, tree.root if node is None else node)
        similarities = np.einsum("ij,j->i", self._directions, _unit(self.model.root_vectors(phrase, device="cpu"))[0])
        found: list[tuple[Tree, float]] = []
        for kind in (self._is_word, ~self._is_word):
            places = np.flatnonzero(kind)
            if len(places) > most:
                places = places[np.argpartition(-similarities[places], most)[: most + 1]]
            near = [(self._phrases[place], float(similarities[place])) for place in places.tolist()]
            others = [pair for pair in near if pair[0].text.lower() != phrase.text.lower()]
            found += sorted(others, key=lambda pair: -pair[1])[:most]
        labels = self.model.predict_roots([other for other, _ in found], device="cpu").argmax(axis=1).tolist()
        return [Neighbour(other, similarity, label) for (other, similarity), label in zip(found, labels, strict=True)]


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-30), np.float32)
