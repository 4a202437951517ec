"""The recurrent language model, and its batches."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ....kernels.executor import Executor
from ....kernels.graph import Floats, Graph, GraphBuilder, Ints, runs_of, starts_of
from ....kernels.program import Program
from ....kernels.work import Work
from ...data.examples import Examples
from ...inspection.inspection import Inspection
from ...inspection.questions import Question
from ...inspection.states import Amounts
from ...networks.architecture import CLASSIFIER_BIAS, WORD_TABLE
from ...networks.lanes import lanes
from ...progress import Progress, no_progress
from ..sequences.batches import STEPS_AT_ONCE, SequenceBatches
from ..sequences.decoder import EMPTY_SLOT, SLOTS_AT_ONCE, Carry, add_decoder, decoder_stages
from ..sequences.model import END_ROW
from ..sequences.network import Infer, SequenceNetwork, Unrolled
from ..sequences.scores import Outcomes, SequenceScores
from .model import LanguageModel, NextToken

_PIECE = 20_000  # running text is scored in pieces of so many tokens side by side, each from a zero state
_NO_CARRY = Carry()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RecurrentLanguageModel(SequenceNetwork, LanguageModel):
    @cached_property
    def program(self) -> Program:
        table = replace(self.architecture.word_table, name=WORD_TABLE)
        return Program.record(decoder_stages(self.architecture, self.settings, table, len(self.vocabulary)))

    def first_weights(self, train: Examples, rng: np.random.Generator) -> dict[str, Floats]:
        """It begins as the unigram model."""
        counts = np.bincount(self.stream(train)[1], minlength=self.classes)
        return super().first_weights(train, rng) | {CLASSIFIER_BIAS: np.log(1.0 + counts).astype(np.float32)}

    def unroll(self, examples: Examples, unknown_rates: NDArray[np.float64] | None = None) -> Unrolled:
        return self.unroll_tokens(self.stream(examples))

    def unroll_tokens(self, tokens: tuple[Ints, Ints, Ints], carry: Carry = _NO_CARRY) -> Unrolled:
        builder = GraphBuilder(self.program.stage_names)
        added = add_decoder(builder, self.settings, tokens, carry)
        return Unrolled(builder.build(), added)

    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores:
        return self.perplexity(examples, self._surprisals(examples, infer, progress))

    def surprisals_of(
        self, examples: Examples, device: str, threads: int | None, progress: Progress = no_progress
    ) -> Amounts:
        with self.open(device, threads, work=Work(examples.rows)) as executor:
            return self._surprisals(examples, executor.infer, progress)

    def inspect_on(self, executor: Executor, question: Question) -> Inspection:
        return self.inspected(question, lanes(self.settings), partial(self.trace, executor, loss=question.loss))

    @contextmanager
    def predicting(self, device: str) -> Iterator[NextToken]:
        slot = EMPTY_SLOT

        def next_token(symbols: Sequence[int]) -> Floats:
            nonlocal slot
            if symbols[0] == END_ROW and not self.running:
                slot = EMPTY_SLOT
            for first in range(0, len(symbols), self.rows_at_once):
                inputs = np.array(symbols[first : first + self.rows_at_once], np.int32)
                chances = infer(self.unroll_tokens((inputs, inputs, starts_of([len(inputs)])), Carry(slot, 1)).graph)
                slot = 1
            return chances[-1]  # type: ignore[no-any-return]

        with self.open(device, threads=1) as executor:
            infer = executor.infer
            yield next_token

    def _surprisals(self, examples: Examples, infer: Infer, progress: Progress) -> NDArray[np.float64]:
        """Texts of any length go through side by side, a window at a time."""
        inputs, targets, starts = self.stream(examples)
        if self.running and examples.running:
            starts = np.append(np.arange(0, len(inputs), _PIECE), len(inputs)).astype(np.int32)
        surprisals = np.zeros(len(inputs))
        done = 0
        lengths = np.diff(starts)
        alike = iter(np.argsort(lengths, kind="stable").tolist())
        while len(group := np.array(list(islice(alike, SLOTS_AT_ONCE)), np.intp)):
            window = max(1, self.rows_at_once // len(group))
            slots = 1 + np.arange(len(group))
            for offset in range(0, int(lengths[group].max()), window):
                progress(done / len(inputs))
                going = lengths[group] > offset
                sizes = np.minimum(lengths[group[going]] - offset, window)
                places = runs_of(starts[group[going]] + offset, sizes)
                carry = Carry(slots[going] if offset else EMPTY_SLOT, slots[going])
                graph = self.unroll_tokens((inputs[places], targets[places], starts_of(sizes)), carry).graph
                surprisals[places] = Outcomes.of(graph, infer(graph)).surprisals
                done = done + len(places)
        return surprisals


class LanguageBatches(SequenceBatches[RecurrentLanguageModel]):
    """Running text is cut into a stream for each place in the batch, and each step takes a window of every stream."""

    @property
    def batch_size(self) -> int:
        if not self.train.running:
            return self.settings.batch
        return min(self.settings.batch, max(1, self._tokens // self.settings.window))

    @property
    def examples_per_epoch(self) -> int:
        return self.batch_size * self.steps_per_epoch if self.train.running else len(self.train)

    @property
    def steps_per_epoch(self) -> int:
        return math.ceil(self._stream_length / self.settings.window) if self.train.running else super().steps_per_epoch

    def members(self, step: int) -> Ints:
        """Of running text, the lines that the step's windows reach into."""
        if not self.train.running:
            return super().members(step)
        offset = self.settings.window * ((step - 1) % self.steps_per_epoch)
        firsts = np.arange(self.batch_size) * self._stream_length + offset
        sizes = np.full(self.batch_size, min(self.settings.window, self._stream_length - offset))
        line_starts = starts_of(self.train.inputs.lengths + 1)
        return np.unique(np.searchsorted(line_starts, runs_of(firsts, sizes), "right") - 1).astype(np.int32)

    def graph_from(self, epoch: int, first_step: int) -> Graph:
        if not self.train.running:
            return super().graph_from(epoch, first_step)
        steps = np.arange(first_step, min(first_step + STEPS_AT_ONCE, self.steps_per_epoch))
        offsets = self.settings.window * np.repeat(steps, self.batch_size)
        streams = np.arange(len(offsets)) % self.batch_size
        sizes = np.minimum(self._stream_length - offsets, self.settings.window)
        places = runs_of(streams * self._stream_length + offsets, sizes)
        inputs, targets, _ = self._text
        # Each stream goes on from the state that it stopped in.
        carry = Carry(np.where(offsets > 0, 1 + streams, EMPTY_SLOT), 1 + streams)
        return self.model.unroll_tokens((inputs[places], targets[places], starts_of(sizes)), carry).graph

    @property
    def _tokens(self) -> int:
        """With each line's end."""
        return self.train.rows + len(self.train)

    @property
    def _stream_length(self) -> int:
        return self._tokens // self.batch_size

    @cached_property
    def _text(self) -> tuple[Ints, Ints, Ints]:
        return self.model.stream(self.train)
