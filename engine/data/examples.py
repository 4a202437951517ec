"""Sequences of tokens held as arrays, and a task's examples made of them."""

import hashlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.graph import Ints, runs_of, starts_of
from .splits import Splits, members
from .trees import Treebank

END = "\n"  # the token that ends a line or an output, and stands before the next
NO_TAG = ""


@dataclass(frozen=True, eq=False)
class Texts:
    starts: Ints  # text i has the tokens starts[i]:starts[i + 1]
    places: Ints  # of each token, in `lexicon`
    lexicon: Sequence[str]

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]]) -> "Texts":
        """A string counts as its characters."""
        lexicon: dict[str, int] = {}
        starts = array("i", [0])
        places = array("i")
        for tokens in texts:
            places.extend(lexicon.setdefault(token, len(lexicon)) for token in tokens)
            starts.append(len(places))
        return cls(np.frombuffer(starts, np.int32), np.frombuffer(places, np.int32), tuple(lexicon))

    @classmethod
    def of_trees(cls, trees: Treebank) -> "Texts":
        return cls(trees.word_starts(), trees.words[trees.words >= 0], trees.lexicon)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> tuple[str, ...]:
        return tuple(self.lexicon[place] for place in self.places[self.starts[index] : self.starts[index + 1]].tolist())

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    def take(self, indices: NDArray[np.intp]) -> "Texts":
        sizes = self.starts[indices + 1] - self.starts[indices]
        return Texts(starts_of(sizes), self.places[runs_of(self.starts[indices], sizes)], self.lexicon)

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.places)
        return {self.lexicon[place]: int(counts[place]) for place in np.flatnonzero(counts).tolist()}


@dataclass(frozen=True, eq=False, repr=False)
class Examples:
    """A language model has no `answers`. A tagger's `inputs` are words at either level, with an answer for each."""

    level: str
    inputs: Texts
    answers: Texts | None = None
    source: str = "the examples"
    splits: Splits = field(default_factory=dict)
    running: bool = False  # whether these are the lines of one text, each following on from the last
    task: str = ""  # the name of the one that they were read for

    def __len__(self) -> int:
        return len(self.inputs)

    def __repr__(self) -> str:
        return f"<Examples {self.source}: {len(self):,} for {self.task}, by {self.level}>"

    @property
    def rows(self) -> int:
        return len(self.inputs.places)

    def take(self, indices: ArrayLike) -> "Examples":
        chosen = np.asarray(indices, np.intp)
        answers = None if self.answers is None else self.answers.take(chosen)
        return replace(self, inputs=self.inputs.take(chosen), answers=answers, splits={})

    def texts(self) -> list[str]:
        """The inputs, with spaces between their tokens."""
        tokens = np.array(list(self.inputs.lexicon), object)[self.inputs.places].tolist()
        return [" ".join(tokens[start:end]) for start, end in pairwise(self.inputs.starts.tolist())]

    def split(self, name: str) -> "Examples":
        return self.take(members(self.splits, name, self.source))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for texts in (self.inputs, self.answers) if self.answers is not None else (self.inputs,):
            digest.update(texts.starts.tobytes() + texts.places.tobytes() + "\0".join(texts.lexicon).encode())
        return digest.hexdigest()
