"""A model's answers for every node, held as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import Floats
from .display import as_svg
from .mapping import POLARITY, ScaleMap, scale_map
from .trees import UNLABELLED, Tree, Treebank


def class_values(classes: int) -> Floats:
    """From −2 for the most negative class to +2 for the most positive, on any scale."""
    return np.linspace(-2, 2, classes, dtype=np.float32)


def sentiment_of(probabilities: Floats) -> Floats:
    """Class probabilities as one number: the expected class value."""
    return probabilities @ class_values(probabilities.shape[-1])


def softmax(logits: Floats) -> Floats:
    shares = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def pooled(probabilities: Floats, mapping: ScaleMap) -> Floats:
    """On the shared scale, given that the class is not one that the mapping leaves out."""
    sums = np.einsum(
        "ij,jk->ik", probabilities, (mapping.model[:, None] == np.arange(mapping.classes)).astype(np.float32)
    )
    return sums / np.maximum(sums.sum(axis=1, keepdims=True), np.float32(1e-30))  # type: ignore[no-any-return]


def _likeliest(probabilities: Floats) -> NDArray[np.intp]:
    """As argmax(axis=1), which is slow over many short rows."""
    columns = np.ascontiguousarray(probabilities.T)
    best = columns.max(axis=0)
    labels = np.zeros(len(probabilities), np.int16)
    behind = np.ones(len(probabilities), np.bool_)
    for column in columns[:-1]:
        behind &= column < best
        labels += behind
    return labels.astype(np.intp)


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    tree: Tree
    probabilities: Floats  # (nodes, classes), in post-order

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}: {self.tree.short_phrase(self.tree.root, 12)}>"

    def _repr_svg_(self) -> str | None:
        return as_svg(self)

    @property
    def labels(self) -> NDArray[np.intp]:
        return self.probabilities.argmax(axis=1)

    def suggested(self, classes: int) -> NDArray[np.intp]:
        """A label for each node on that scale: by polarity if it is coarser than the model's, and none if finer."""
        if classes == self.probabilities.shape[1]:
            return self.labels
        shared = scale_map(POLARITY, self.probabilities.shape[1], classes)
        found: NDArray[np.intp] = pooled(self.probabilities, shared).argmax(axis=1)
        return found if shared.classes == classes else np.full_like(found, UNLABELLED)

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

    @cached_property
    def confidence(self) -> Floats:
        """The probability of each node's predicted class."""
        return np.take_along_axis(self.probabilities, self.labels[:, None], axis=1)[:, 0]

    def mapped(self, mapping: ScaleMap) -> "Predictions":
        """With the model's classes and the gold labels both on the mapping's shared scale."""
        gold = np.append(mapping.data, np.int32(UNLABELLED))[self.trees.labels]
        return Predictions(
            replace(self.trees, labels=gold, classes=mapping.classes), pooled(self.probabilities, mapping)
        )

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
