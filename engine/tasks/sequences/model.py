"""What the three sequence tasks share. A task is only how examples become a graph, and where the loss sits."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Floats, Graph, Ints, cuts_of, starts_of
from ....kernels.work import LITTLE_WORK, Work
from ...data.examples import Examples, Texts
from ...data.trees import Treebank
from ...errors import InputError
from ...networks.chains import Lane, LaneRows, RecurrentNetwork
from ...networks.network import Network
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...progress import Progress, no_progress
from ...readers.sequence_columns import MOST_TOKENS
from ...storage import PathLike
from .reading import read_examples, tokens_of

END_ROW = 1  # in the vocabulary of a language model or a decoder
FLOATS_AT_ONCE = 8_000_000  # of probabilities
MOST_ROWS_AT_ONCE = 20_000

Infer = Callable[[Graph], Floats]


class Unrolled(NamedTuple):
    """A graph whose outputs are in the examples' order, and the rows of its lanes."""

    graph: Graph
    readings: dict[Lane, LaneRows]


class Outcomes(NamedTuple):
    """An entry for each output."""

    targets: Ints  # −1 where there is none
    surprisals: NDArray[np.float64]  # in bits
    likeliest: NDArray[np.intp]

    @classmethod
    def of(cls, graph: Graph, probabilities: Floats) -> "Outcomes":
        targets = graph.symbol[graph.first_output :]
        chances = probabilities[np.arange(len(targets)), targets].astype(np.float64)
        return cls(targets, -np.log2(np.maximum(chances, 1e-45)), probabilities.argmax(axis=1))

    @classmethod
    def joined(cls, parts: Iterable["Outcomes"]) -> "Outcomes":
        nothing = cls(np.empty(0, np.int32), np.empty(0), np.empty(0, np.intp))
        return cls(*(np.concatenate(column) for column in zip(nothing, *parts, strict=True)))


class SequenceScores(NamedTuple):
    metric: str  # perplexity, accuracy or exact_match
    amount: float  # the bits in all, or how many are right
    total: int
    bits: float  # likewise for every task, to settle a tie between epochs
    unknown: int = 0  # tokens outside a language model's vocabulary, which flatter its perplexity

    @property
    def value(self) -> float | None:
        """A perplexity, or a percentage."""
        if not self.total:
            return None
        return 2 ** (self.amount / self.total) if self.metric == "perplexity" else 100 * self.amount / self.total

    @property
    def merit(self) -> tuple[float, ...]:
        return -self.bits if self.metric == "perplexity" else self.amount, -self.bits

    @property
    def curves(self) -> dict[str, float | None]:
        return {self.metric.replace("_", " "): self.value}

    @property
    def summary(self) -> str:
        if self.value is None:
            return ""
        if self.metric != "perplexity":
            return f"{self.value:.1f}% {self.metric.replace('_', ' ')}"
        return f"perplexity {self.value:.2f}" + f" ({self.unknown / self.total:.1%} unknown)" * bool(self.unknown)


@dataclass(frozen=True, eq=False, repr=False)
class SequenceModel(Network):
    outputs: Vocabulary = field(default_factory=Vocabulary)  # what each class stands for
    running: bool = False  # whether it learned from running text, and so carries its state from line to line

    noun: ClassVar[str]
    counted: ClassVar[str]  # what its score is out of

    @property
    def title(self) -> str:
        return f"{super().title} {self.noun}"

    @property
    def cell(self) -> RecurrentNetwork:
        assert isinstance(self.architecture, RecurrentNetwork)
        return self.architecture

    @abstractmethod
    def unroll(self, examples: Examples, forget: NDArray[np.float64] | None = None) -> Unrolled:
        """`forget` has, for each input symbol, the chance that training takes it for the unknown one."""

    @abstractmethod
    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores: ...

    def evaluate(
        self,
        data: Examples | Treebank | PathLike,
        split: str | None = None,
        *,
        device: str = "auto",
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> SequenceScores:
        """On the test split, if the data has splits and no other is named."""
        examples = self.examples_from(data)
        examples = examples.split(split or "test") if examples.splits else examples
        with self.inferring(device, threads, Work(self.rows_in(examples))) as infer:
            return self.score(examples, infer, progress)

    def rows_in(self, data: Examples) -> int:
        return len(data.inputs.places)

    def examples_from(self, data: Examples | Treebank | PathLike, **options: Any) -> Examples:
        task = self.settings.task
        level = self.settings.level
        examples = data if isinstance(data, Examples) else read_examples(data, task, level, **options)
        if examples.task != task:
            raise self.wrong_task(examples.task)
        if examples.level != level:
            raise InputError(f"this model reads by {level}, but the examples were read by {examples.level}")
        return examples

    def typed(self, texts: str | Iterable[str]) -> Examples:
        task = self.settings.task
        level = self.settings.level
        cut = [tokens_of(text, task, level) for text in ([texts] if isinstance(texts, str) else texts)]
        if task != "lm" and not all(0 < len(tokens) <= MOST_TOKENS for tokens in cut):
            raise InputError(f"a text needs from 1 to {MOST_TOKENS:,} tokens")
        return Examples(level, Texts.of(cut), task=task)

    def symbols_of(self, words: Sequence[str]) -> Sequence[str]:
        """The tokens that it reads for these words."""
        return " ".join(words) if self.settings.level == "char" else words

    def text_of(self, rows: Iterable[int]) -> str:
        """Of output symbols."""
        between = "" if self.settings.level == "char" else " "
        text = between.join("<unk>" if row == UNKNOWN else self.outputs.words[row] for row in rows)
        return "\n".join(line.strip(between) for line in text.split("\n"))

    @contextmanager
    def inferring(self, device: str = "auto", threads: int | None = None, work: Work = LITTLE_WORK) -> Iterator[Infer]:
        with self.open(device, threads, work=work) as executor:
            yield executor.infer

    def outcomes(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> Outcomes:
        """In bounded memory."""
        sizes = examples.inputs.lengths + (0 if examples.answers is None else examples.answers.lengths)
        cuts = cuts_of(starts_of(sizes), self.rows_at_once).tolist()
        parts = []
        for first, last in pairwise(cuts):
            progress(first / len(examples))
            graph = self.unroll(examples.take(np.arange(first, last))).graph
            parts.append(Outcomes.of(graph, infer(graph)))
        return Outcomes.joined(parts)

    @property
    def rows_at_once(self) -> int:
        return min(math.ceil(FLOATS_AT_ONCE / self.classes), MOST_ROWS_AT_ONCE)


def encoded(vocabulary: Vocabulary, texts: Texts) -> Ints:
    return vocabulary.rows_of(texts.lexicon, texts.places)


def with_ends(symbols: Ints, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """A decoder's inputs, targets and starts: END comes before each text, and is due after it."""
    targets = np.insert(symbols, starts[1:], END_ROW)
    return np.roll(targets, 1), targets, starts_of(np.diff(starts) + 1)
