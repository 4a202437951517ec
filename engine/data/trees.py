"""Binary trees as arrays of nodes in post-order, so a node's right child is the node before it."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.graph import Ints, cuts_of, runs_of, starts_of
from ..errors import InputError, Message, Option
from ..progress import Progress, no_progress
from .display import as_svg
from .prose import prose
from .scales import USUAL_CLASSES, infer_classes
from .splits import Splits, members

UNLABELLED = -1
NO_NODE = -1


class Accepted(int):
    """A label that a model suggested and the user took. It is learned from, but never counts as gold.

    It is an int, so that it stays with its phrase through every edit.
    """


def same_label(first: int, second: int) -> bool:
    return first == second and isinstance(first, Accepted) == isinstance(second, Accepted)


class Phrases(ABC):
    """Nodes that each stand for a stretch of one sentence. The last is the whole of it."""

    tokens: tuple[str, ...]
    captioned = False  # whether each output is a token, written above its node, and not a phrase's class

    @abstractmethod
    def __len__(self) -> int: ...

    @cached_property
    @abstractmethod
    def spans(self) -> tuple[tuple[int, int], ...]: ...

    @property
    @abstractmethod
    def output_nodes(self) -> Sequence[int]:
        """The nodes that a model gives probabilities for."""

    @abstractmethod
    def output_at(self, node: int) -> int:
        """The number of the output that is nearest to this node."""

    @property
    def root(self) -> int:
        return len(self) - 1

    @property
    def text(self) -> str:
        return " ".join(self.tokens)

    def phrase(self, node: int) -> str:
        start, end = self.spans[node]
        return " ".join(self.tokens[start:end])

    def short_phrase(self, node: int, most_words: int) -> str:
        """The phrase as people write it, without its middle if it is longer."""
        start, end = self.spans[node]
        if end - start <= most_words:
            return prose(self.tokens[start:end])
        half = most_words // 2
        return prose([*self.tokens[start : start + half], "…", *self.tokens[end - half : end]])


@dataclass(frozen=True)
class Tree(Phrases):
    tokens: tuple[str, ...]
    left: tuple[int, ...]  # each node's left child; NO_NODE for a word
    labels: tuple[int, ...]
    # The scale of its labels, if that is known: label 1 is positive among two classes, and negative among five.
    classes: int | None = field(default=None, compare=False)

    @classmethod
    def from_spans(cls, tokens: Sequence[str], spans: Iterable[tuple[int, int]]) -> "Tree":
        """An unlabelled tree with these phrases, which must not cross. Any that they leave open branch to the right."""
        opening: list[list[int]] = [[] for _ in range(len(tokens) + 1)]
        for start, end in {*spans, (0, len(tokens))}:
            opening[end].append(start)
        left: list[int] = []
        waiting: list[tuple[int, int]] = []  # the first word and the node of each phrase that has no parent yet
        for end in range(1, len(tokens) + 1):
            waiting.append((end - 1, len(left)))
            left.append(NO_NODE)
            while waiting[-1][0] > min(opening[end], default=end):
                waiting.pop()
                left.append(waiting[-1][1])
                waiting[-1] = (waiting[-1][0], len(left) - 1)
        return cls(tuple(tokens), tuple(left), (UNLABELLED,) * len(left))

    def __len__(self) -> int:
        return len(self.left)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tree)
            and (self.tokens, self.left, self.labels) == (other.tokens, other.left, other.labels)
            and all(map(same_label, self.labels, other.labels))
        )

    def _repr_svg_(self) -> str | None:
        return as_svg(self)

    @property
    def output_nodes(self) -> Sequence[int]:
        return range(len(self))

    def output_at(self, node: int) -> int:
        return node

    @property
    def has_labels(self) -> bool:
        return max(self.labels) != UNLABELLED

    def children(self, node: int) -> tuple[int, ...]:
        return () if self.left[node] == NO_NODE else (self.left[node], node - 1)

    def unlabelled(self) -> "Tree":
        return replace(self, labels=(UNLABELLED,) * len(self))

    def nodes_outside(self, folded: Container[int]) -> list[int]:
        """In post-order, the nodes that are not below any of `folded`."""
        nodes = []
        node = self.root
        while node >= 0:
            nodes.append(node)
            node = (self.subtree(node).start if node in folded else node) - 1
        return nodes[::-1]

    def subtree(self, node: int) -> range:
        start, end = self.spans[node]
        return range(node - 2 * (end - start - 1), node + 1)

    @cached_property
    def spans(self) -> tuple[tuple[int, int], ...]:
        """Each node's tokens, half-open."""
        spans: list[tuple[int, int]] = []
        end = 0
        for left in self.left:
            if left == NO_NODE:
                end += 1
                spans.append((end - 1, end))
            else:
                spans.append((spans[left][0], end))
        return tuple(spans)

    @cached_property
    def parents(self) -> tuple[int, ...]:
        parents = [NO_NODE] * len(self)
        for node in range(len(self)):
            for child in self.children(node):
                parents[child] = node
        return tuple(parents)

    @cached_property
    def heights(self) -> tuple[int, ...]:
        heights: list[int] = []
        for left in self.left:
            heights.append(0 if left == NO_NODE else 1 + max(heights[left], heights[-1]))
        return tuple(heights)

    @cached_property
    def depths(self) -> tuple[int, ...]:
        depths = [0] * len(self)
        for node in reversed(range(self.root)):
            depths[node] = depths[self.parents[node]] + 1
        return tuple(depths)


@dataclass(frozen=True, eq=False, repr=False)
class Treebank(Sequence[Tree]):
    """Many trees' nodes end to end. Indexing builds one `Tree`; slicing gives a smaller treebank."""

    starts: Ints  # tree i has the nodes starts[i]:starts[i + 1]
    left: Ints  # counted from the tree's first node
    heights: Ints
    labels: Ints
    words: Ints  # a leaf's place in `lexicon`; -1 for other nodes
    lexicon: Sequence[str]
    classes: int = 5
    source: str = "the trees"
    splits: Splits = field(default_factory=dict)
    written: Sequence[str] = ()  # each tree's text as its file has it; empty if the file has brackets
    scale_is_guessed: bool = False  # from too few labels for a tree that is taken out to rely on it
    accepted: NDArray[np.bool_] | None = None  # which labels are `Accepted`, if any are

    @classmethod
    def of(cls, trees: "Tree | Iterable[Tree]", classes: int | None = None) -> "Treebank":
        """On the trees' own scale. For trees that have none it is `classes`, or else is judged from their labels."""
        if isinstance(trees, Treebank):
            return trees
        listed = [trees] if isinstance(trees, Tree) else list(trees)
        lexicon: dict[str, int] = {}
        left = np.array([child for tree in listed for child in tree.left], np.int32)
        given = [label for tree in listed for label in tree.labels]
        labels = np.array(given, np.int32)
        accepted = np.array([isinstance(one, Accepted) for one in given]) if Accepted in map(type, given) else None
        words = np.full(len(left), -1, np.int32)
        words[left == NO_NODE] = [lexicon.setdefault(token, len(lexicon)) for tree in listed for token in tree.tokens]
        return cls(
            starts=np.cumsum([0] + [len(tree) for tree in listed], dtype=np.int32),
            left=left,
            heights=np.array([height for tree in listed for height in tree.heights], np.int32),
            labels=labels,
            words=words,
            lexicon=tuple(lexicon),
            classes=shared_scale(listed) or classes or infer_classes(labels),
            accepted=accepted,
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        parts = "".join(f", {len(trees):,} {name}" for name, trees in self.splits.items())
        return f"<Treebank {self.source}: {len(self):,} trees{parts}>"

    @overload
    def __getitem__(self, index: int) -> Tree: ...
    @overload
    def __getitem__(self, index: slice) -> "Treebank": ...
    def __getitem__(self, index: int | slice) -> "Tree | Treebank":
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        nodes = self.nodes_of(index)
        tokens = tuple(self.lexicon[word] for word in self.words[nodes].tolist() if word >= 0)
        classes = None if self.scale_is_guessed else self.classes
        labels = self.labels[nodes].tolist()
        if self.accepted is not None:
            for node in np.flatnonzero(self.accepted[nodes]):
                labels[node] = Accepted(labels[node])
        return Tree(tokens, tuple(self.left[nodes].tolist()), tuple(labels), classes)

    def accepted_nodes(self) -> NDArray[np.bool_]:
        return np.zeros(len(self.labels), np.bool_) if self.accepted is None else self.accepted

    def gold_only(self) -> "Treebank":
        """Without accepted suggestions, which would only show that a model agrees with itself."""
        if self.accepted is None:
            return self
        return replace(self, labels=np.where(self.accepted, np.int32(UNLABELLED), self.labels), accepted=None)

    @property
    def has_labels(self) -> bool:
        return bool(self.labels.max(initial=UNLABELLED) != UNLABELLED)

    def nodes_of(self, index: int) -> slice:
        index = range(len(self))[index]
        return slice(int(self.starts[index]), int(self.starts[index + 1]))

    @property
    def roots(self) -> Ints:
        return self.starts[1:] - 1

    @property
    def rows(self) -> int:
        return len(self.labels)

    def first_nodes(self) -> Ints:
        """For each node, the first node of its tree."""
        return np.repeat(self.starts[:-1], np.diff(self.starts))

    def left_children(self) -> Ints:
        """As `left`, but numbered through all the trees."""
        return np.where(self.left == NO_NODE, NO_NODE, self.left + self.first_nodes())

    def locate(self, node: int) -> tuple[int, int]:
        """The tree that a node is in, and its number there."""
        index = int(np.searchsorted(self.starts, node, "right")) - 1
        return index, node - int(self.starts[index])

    def word_starts(self) -> Ints:
        """Like `starts`, but counting words: a tree of n words has 2n − 1 nodes."""
        return ((self.starts + np.arange(len(self.starts))) // 2).astype(np.int32)

    def spans(self) -> tuple[Ints, Ints]:
        """Each node's words, half-open, numbered through all the trees."""
        is_word = self.left == NO_NODE
        ends = np.cumsum(is_word, dtype=np.int32)
        leftmost = np.where(is_word, np.arange(len(ends)), self.left + self.first_nodes())
        for _ in range(int(self.heights.max(initial=0)).bit_length()):
            leftmost = leftmost[leftmost]  # each round doubles how far down the left edge it has gone
        return ends[leftmost] - 1, ends

    def batches(self, nodes: int, progress: Progress = no_progress) -> Iterator["Treebank"]:
        """Consecutive parts of about so many nodes."""
        for first, last in pairwise(cuts_of(self.starts, nodes).tolist()):
            progress(first / len(self))
            yield self if last - first == len(self) else self.take(np.arange(first, last))

    def take(self, indices: ArrayLike) -> "Treebank":
        chosen = np.asarray(indices, np.intp)
        cut = self._cut(self.starts[chosen], self.starts[chosen + 1] - self.starts[chosen])
        return replace(cut, written=[self.written[index] for index in chosen.tolist()]) if self.written else cut

    def subtrees(self, nodes: ArrayLike) -> "Treebank":
        """These nodes, each as a tree of its own."""
        chosen = np.asarray(nodes, np.intp)
        (first_word, end) = self.spans()
        sizes = 2 * (end[chosen] - first_word[chosen]) - 1
        firsts = (chosen + 1 - sizes).astype(np.int32)
        cut = self._cut(firsts, sizes)
        moved = np.repeat(firsts - self.first_nodes()[chosen], sizes)
        return replace(cut, left=np.where(cut.left == NO_NODE, NO_NODE, cut.left - moved))

    def _cut(self, firsts: Ints, sizes: Ints) -> "Treebank":
        starts = starts_of(sizes)
        nodes = runs_of(firsts, sizes)
        return replace(
            self,
            starts=starts,
            left=self.left[nodes],
            heights=self.heights[nodes],
            labels=self.labels[nodes],
            words=self.words[nodes],
            accepted=None if self.accepted is None else self.accepted[nodes],
            splits={},
            written=(),
        )

    def split(self, name: str) -> "Treebank":
        return self.take(members(self.splits, name, self.source))

    def followed_by(self, more: "Treebank") -> "Treebank":
        if more.has_labels and more.classes != self.classes:
            raise InputError(f"{more.source} has {more.classes} classes, but {self.source} has {self.classes}")
        words = np.where(more.words >= 0, more.words + len(self.lexicon), -1)
        accepted = np.concatenate([self.accepted_nodes(), more.accepted_nodes()])
        return replace(
            self,
            accepted=accepted if accepted.any() else None,
            starts=np.concatenate([self.starts, more.starts[1:] + self.starts[-1]]),
            left=np.concatenate([self.left, more.left]),
            heights=np.concatenate([self.heights, more.heights]),
            labels=np.concatenate([self.labels, more.labels]),
            words=np.concatenate([self.words, words]),
            lexicon=(*self.lexicon, *more.lexicon),
            splits={},
            written=[*self.texts_as_written(), *more.texts_as_written()] if self.written or more.written else (),
        )

    def replacing(self, trees: Mapping[int, Tree]) -> "Treebank":
        """With other brackets or labels over the same words at these places."""
        new = Treebank.of(trees.values())
        places = np.array(list(trees), np.intp)
        nodes = runs_of(self.starts[places], np.diff(new.starts))
        words = np.full(len(nodes), -1, np.int32)
        words[new.left == NO_NODE] = self.words[nodes][self.left[nodes] == NO_NODE]
        changed: dict[str, Any] = {}
        for name, column in {"left": new.left, "heights": new.heights, "labels": new.labels, "words": words}.items():
            if not np.array_equal(getattr(self, name)[nodes], column):
                changed[name] = getattr(self, name).copy()
                changed[name][nodes] = column
        if self.accepted is not None or new.accepted is not None:
            changed["accepted"] = self.accepted_nodes().copy()
            changed["accepted"][nodes] = new.accepted_nodes()
        return replace(self, **changed)

    def labelled_trees(self) -> NDArray[np.intp]:
        """The places of those that have any label."""
        return np.flatnonzero(np.maximum.reduceat(self.labels, self.starts[:-1]) != UNLABELLED)

    def texts(self) -> list[str]:
        tokens = np.array(self.lexicon, object)[self.words[self.words >= 0]].tolist()
        return [" ".join(tokens[start:end]) for start, end in pairwise(self.word_starts().tolist())]

    def texts_as_written(self) -> Sequence[str]:
        return self.written or self.texts()

    def words_used(self) -> tuple[Ints, Ints]:
        """The places in `lexicon` that these trees use, and how often: a slice shares its parent's lexicon."""
        counts = np.bincount(self.words + 1, minlength=1)[1:]
        used = np.flatnonzero(counts)
        return used.astype(np.int32), counts[used].astype(np.int32)

    @cached_property
    def fingerprint(self) -> str:
        """Depends on the trees alone, not on how their file was laid out or what else it held."""
        digest = hashlib.sha256()
        for array in (self.starts, self.left, self.labels):
            digest.update(array.astype("<i4").tobytes())
        digest.update("\n".join(self.texts()).encode())
        return digest.hexdigest()


def scales_of(trees: Iterable[Tree]) -> list[int]:
    """A tree with no labels fits any scale."""
    return sorted({tree.classes for tree in trees if tree.classes and tree.has_labels})


def shared_scale(trees: Iterable[Tree]) -> int | None:
    scales = scales_of(trees)
    if len(scales) > 1:
        raise InputError(f"these trees are labelled on different scales, of {' and '.join(map(str, scales))} classes")
    return scales[0] if scales else None


def check_scale(trees: Treebank, classes: int) -> None:
    """Refuses labels that a model with so many `classes` would misread."""
    found = max(trees.classes, int(trees.labels.max(initial=0)) + 1)
    if trees.has_labels and found != classes:
        raise InputError(
            Message(
                f"{trees.source}: its labels are on a scale of {found} classes, but the model has {classes}; ",
                "to compare them by polarity give ",
                Option("map", "polarity"),
                ", or if that scale is misjudged, ",
                Option("classes"),
            )
        )


def labelled_for(classes: int, trees: Iterable[Tree]) -> Treebank:
    """Trees that tell no scale get a model's `classes`, unless their labels clearly follow another."""
    if isinstance(trees, Treebank):
        return trees
    listed = [trees] if isinstance(trees, Tree) else list(trees)
    judged = Treebank.of(listed)
    return Treebank.of(listed, classes) if judged.classes == USUAL_CLASSES else judged
