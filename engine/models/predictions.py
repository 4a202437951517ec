"""A model's answers for every node, held as arrays."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats
from ..treebank.trees import Tree, Treebank


def class_values(classes: int) -> Floats:
    """From −2 for the most negative class to +2 for the most positive, on any scale."""
    return np.linspace(-2, 2, classes, dtype=np.float32)


def sentiment_of(probabilities: Floats) -> Floats:
    """Class probabilities as one number: the expected class value."""
    return probabilities @ class_values(probabilities.shape[-1])


def _likeliest(probabilities: Floats) -> NDArray[np.intp]:
    """As argmax(axis=1), which is slow over many short rows."""
    columns = np.ascontiguousarray(probabilities.T)
    best, labels, behind = (
        columns.max(axis=0),
        np.zeros(len(probabilities), np.int16),
        np.ones(len(probabilities), np.bool_),
    )
    for column in columns[:-1]:
        behind &= column < best
        labels += behind
    return labels.astype(np.intp)


class Prediction:
    def __init__(self, tree: Tree, probabilities: Floats) -> None:
        self.tree = tree
        self.probabilities = probabilities  # (nodes, classes), in post-order

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: {self.tree.short_phrase(self.tree.root, 12)}>"

    @property
    def labels(self) -> NDArray[np.intp]:
        return self.probabilities.argmax(axis=1)  # type: ignore[no-any-return]

    @property
    def sentiment(self) -> Floats:
        return sentiment_of(self.probabilities)

    @property
    def label(self) -> int:
        """The whole sentence's."""
        return int(self.probabilities[-1].argmax())


class Predictions(Sequence[Prediction]):
    """`probabilities` and `labels` run over all the trees' nodes, as `trees.labels` does."""

    def __init__(self, trees: Treebank, probabilities: Floats) -> None:
        self.trees = trees
        self.probabilities = probabilities
        self.labels = _likeliest(probabilities)

    @property
    def root_labels(self) -> NDArray[np.intp]:
        return self.labels[self.trees.roots]

    def __len__(self) -> int:
        return len(self.trees)

    @overload
    def __getitem__(self, index: int) -> Prediction: ...
    @overload
    def __getitem__(self, index: slice) -> list[Prediction]: ...
    def __getitem__(self, index: int | slice) -> Prediction | list[Prediction]:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        return Prediction(self.trees[index], self.probabilities[self.trees.nodes_of(index)])
