"""A map of phrase vectors on their first two principal components."""

from dataclasses import dataclass

import numpy as np

from ...kernels.graph import Floats
from ..data.overlap import distinct_phrases
from ..data.predictions import sentiment_of
from ..data.trees import Treebank
from ..evaluation.contrasts import Nodes
from ..tasks.sentiment.model import Model

MOST_POINTS = 1500
_LONGEST_PHRASE = 12
_MOST_TREES = 3000


@dataclass(frozen=True, eq=False)
class Projection:
    points: Floats  # (phrases, 2)
    probabilities: Floats
    shares: Floats  # of the variance, along each axis
    centre: Floats
    axes: Floats  # (units, 2)

    def place(self, vectors: Floats) -> Floats:
        """Where other vectors of the same model fall."""
        return (vectors - self.centre) @ self.axes


class PhraseMap:
    """A fixed, seeded sample of a treebank's distinct phrases, to be projected through any model."""

    def __init__(self, treebank: Treebank) -> None:
        rng = np.random.default_rng(0)
        chosen = np.sort(rng.permutation(len(treebank))[:_MOST_TREES])
        trees = treebank.take(chosen)
        nodes = np.sort(rng.permutation(distinct_phrases(trees, _LONGEST_PHRASE))[:MOST_POINTS])
        owners = np.searchsorted(trees.starts, nodes, "right") - 1
        self.phrases = trees.subtrees(nodes)
        self.nodes: Nodes = nodes - trees.starts[owners] + treebank.starts[chosen[owners]]  # in the whole treebank

    def project(self, model: Model, before: Projection | None = None) -> Projection:
        """An axis has no direction of its own, so each keeps that of `before`, or else rises with sentiment."""
        vectors = np.nan_to_num(model.root_vectors(self.phrases, device="cpu", threads=1))
        probabilities = model.classify(vectors)
        centre = vectors.mean(axis=0)
        centred = (vectors - centre).astype(np.float64)
        spreads, directions = np.linalg.eigh(np.einsum("ij,ik->jk", centred, centred, optimize=True))
        axes = np.zeros((len(centre), 2))
        shares = np.zeros(2)
        axes[:, : len(centre)] = directions[:, :-3:-1]
        shares[: len(centre)] = spreads[:-3:-1] / (spreads.sum() or 1)
        guide = before.points if before else sentiment_of(probabilities)[:, None]
        axes *= np.where((centred @ axes * guide).sum(axis=0) < 0, -1, 1)
        points = (centred @ axes).astype(np.float32)
        return Projection(points, probabilities, shares.astype(np.float32), centre, axes.astype(np.float32))
