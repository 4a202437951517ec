"""Tagging: one label for each word, from the states at its two ends."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...kernels.graph import GraphBuilder, Ints, starts_of
from ...kernels.program import Program
from ...kernels.work import Work
from ..data.examples import NO_TAG, Examples, Texts
from ..errors import InputError
from ..networks.architecture import classify, word_vector
from ..networks.chains import Spans, add_lanes, both_ways, top_layer
from ..networks.vocabulary import UNKNOWN
from ..progress import Progress, no_progress
from .sequences.model import Infer, SequenceModel, SequenceScores, Unrolled, encoded


def spelled(words: Texts) -> tuple[Texts, Ints, Ints]:
    """The characters of each text, with spaces between its words, and each word's first and last character."""
    characters = Texts.of(" ".join(words[index]) for index in range(len(words)))
    sizes = np.array([len(words.lexicon[place]) for place in words.places.tolist()], np.int32)
    firsts = starts_of(sizes + 1)[:-1] - np.repeat(np.arange(len(words), dtype=np.int32), words.lengths)
    return characters, firsts, firsts + sizes - 1


@dataclass(frozen=True, eq=False, repr=False)
class Tagger(SequenceModel):
    noun = "tagger"
    counted = "tokens"

    @cached_property
    def program(self) -> Program:
        settings = self.settings
        width = (1 + self.settings.bidirectional) * self.settings.dim
        return Program.record(
            {
                "word": lambda ops: word_vector(ops, settings, len(self.vocabulary)),
                **self.cell.lane_cells(settings),
                "state": lambda ops: both_ways(ops, settings),
                "classifier": lambda ops: classify(ops, settings, width, self.classes),
            }
        )

    def unroll(self, examples: Examples, forget: NDArray[np.float64] | None = None) -> Unrolled:
        words = examples.inputs
        builder = GraphBuilder()
        each = np.arange(len(words.places), dtype=np.int32)
        read, firsts, lasts = spelled(words) if self.settings.level == "char" else (words, each, each)
        symbols = encoded(self.vocabulary, read)
        inputs = builder.add(read.starts, symbol=symbols, forget=0.0 if forget is None else forget[symbols])
        readings = add_lanes(builder, self.settings, Spans.whole(read.starts), inputs, apart=True)
        ends = (one.by_word[places] for one, places in zip(top_layer(readings), (lasts, firsts), strict=False))
        builder.add(words.starts, builder.add(words.starts, *ends), symbol=self._targets(examples))
        return Unrolled(builder.build(), readings)

    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores:
        """A tag that training never saw counts as wrong."""
        targets, surprisals, likeliest = self.outcomes(examples, infer, progress)
        if (targets == UNKNOWN).any() and not (targets > UNKNOWN).any():
            raise InputError(
                f"{examples.source}: none of its tags is among this model's, {', '.join(self.outputs.words[1:9])}"
            )
        right = int(np.count_nonzero((targets == likeliest) & (targets > UNKNOWN)))
        return SequenceScores("accuracy", right, int((targets >= 0).sum()), float(surprisals[targets > UNKNOWN].sum()))

    def tag(
        self, texts: str | Iterable[str] | Examples, *, device: str = "auto", threads: int | None = None
    ) -> list[list[tuple[str, str]]]:
        """For each text, its words with their tags."""
        examples = self.examples_from(texts) if isinstance(texts, Examples) else self.typed(texts)
        with self.inferring(device, threads, Work(self.rows_in(examples))) as infer:
            tags = iter(self.outcomes(examples, infer).likeliest.tolist())
        return [[(word, self.outputs.words[next(tags)]) for word in examples.inputs[i]] for i in range(len(examples))]

    def _targets(self, examples: Examples) -> Ints | int:
        if (tags := examples.answers) is None:
            return -1
        return np.where(np.array([tag == NO_TAG for tag in tags.lexicon])[tags.places], -1, encoded(self.outputs, tags))
