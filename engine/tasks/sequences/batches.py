"""What a run on a sequence task will do. Its graphs are made a few steps at a time, so they take bounded memory."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ....kernels.executor import Bank, Executor
from ....kernels.graph import Graph, Ints, runs_of, starts_of
from ...data.examples import Examples
from ...errors import InputError
from ...inspection.inspection import Question
from ...networks.architectures import NGRAM, settings_for
from ...networks.network import Network
from ...networks.settings import Settings
from ...progress import Progress, no_progress
from ...readers.exercises import EXERCISES
from ...training.plan import HELD_OUT_SHARE, Course, Teacher, held_out_places
from ...vectors.pretrained import Sources
from ..language.model import LanguageModel
from ..sentiment.first_model import choices_after
from ..sentiment.plan import chance_to_forget
from .decoder import EMPTY_SLOT, Carry
from .first_model import fresh_sequence_model, symbols_read, with_vectors
from .inspection import SequenceInspection, answer_sequence
from .kinds import empty_slots
from .model import SequenceModel, SequenceScores, encoded

_STEPS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class SequencePlan(Course):
    train: Examples
    dev: Examples
    start: SequenceModel

    unit = "examples"
    average_rate = 0.15

    @cached_property
    def streams(self) -> tuple[int, int]:
        """How many stretches running text is cut into, one for each place in a batch, and how long they are."""
        tokens = len(self.train.inputs.places) + len(self.train)
        count = min(self.settings.batch, max(1, tokens // self.settings.window))
        return count, tokens // count

    @property
    def examples_per_epoch(self) -> int:
        return self.streams[0] * self.steps_per_epoch if self.train.running else len(self.train)

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.streams[1] // self.settings.window) if self.train.running else super().steps_per_epoch

    def teacher(self) -> Teacher:
        return _Teacher(self)

    def scores_from(self, stored: Any) -> SequenceScores:
        return SequenceScores(str(stored[0]), float(stored[1]), int(stored[2]), float(stored[3]), int(stored[4]))

    def answer(self, executor: Executor, question: Question) -> SequenceInspection:
        return answer_sequence(executor, self.start, question)


class _Teacher(Teacher):
    def __init__(self, plan: SequencePlan) -> None:
        self._plan = plan
        self._model = plan.start
        self._made: tuple[tuple[int, int], Graph] | None = None
        self._order = (-1, np.empty(0, np.int32))
        self._batch = plan.streams[0] if plan.train.running else plan.settings.batch

    def steps(self, epoch: int, done: int, most: int) -> tuple[Graph, Ints, int]:
        block, within = divmod(done, _STEPS_AT_ONCE)
        if self._made is None or self._made[0] != (epoch, block):
            first = block * _STEPS_AT_ONCE
            self._made = (
                (epoch, block),
                self._windows(first) if self._plan.train.running else self._shuffled(epoch, first),
            )
        graph = self._made[1]
        order = np.arange(within * self._batch, min((within + most) * self._batch, graph.examples), dtype=np.int32)
        return graph, order, self._batch

    def score(self, executor: Executor, bank: Bank) -> SequenceScores:
        return self._model.score(self._plan.dev, partial(executor.infer, bank=bank))

    def _shuffled(self, epoch: int, first: int) -> Graph:
        if self._order[0] != epoch:
            self._order = epoch, self._plan.order(epoch)
        chosen = self._order[1][first * self._batch : (first + _STEPS_AT_ONCE) * self._batch]
        return self._model.unroll(self._plan.train.take(chosen), self._forget).graph

    def _windows(self, first: int) -> Graph:
        """Each place in the batch goes on along its own stretch of the text, from the state that it stopped in."""
        assert isinstance(self._model, LanguageModel)
        (count, length) = self._plan.streams
        window = self._plan.settings.window
        offsets = window * np.repeat(np.arange(first, min(first + _STEPS_AT_ONCE, self._plan.steps_per_epoch)), count)
        streams = np.arange(len(offsets)) % count
        sizes = np.minimum(length - offsets, window)
        places = runs_of(streams * length + offsets, sizes)
        (inputs, targets) = self._stream
        carry = Carry(np.where(offsets > 0, 1 + streams, EMPTY_SLOT), 1 + streams)
        return self._model.unroll_tokens((inputs[places], targets[places], starts_of(sizes)), carry).graph

    @cached_property
    def _stream(self) -> tuple[Ints, Ints]:
        assert isinstance(self._model, LanguageModel)
        return self._model.stream(self._plan.train)[:2]

    @cached_property
    def _forget(self) -> Any:
        symbols = encoded(self._model.vocabulary, symbols_read(self._plan.train))
        return chance_to_forget(np.bincount(symbols, minlength=len(self._model.vocabulary)), bool(self._model.vectors))


def sequence_settings(source: str, start: Network | None = None, **choices: Any) -> Settings:
    usual = {"level": "char", **EXERCISES[source].settings} if source in EXERCISES else {}
    return settings_for(**{**usual, **choices_after(start, choices)})


def make_sequence_plan(
    data: Examples,
    dev: Examples | None = None,
    start: SequenceModel | None = None,
    vectors: Sources | None = None,
    progress: Progress = no_progress,
    **choices: Any,
) -> SequencePlan:
    """With `start`, that model is trained further and keeps its vocabulary."""
    if start and (vectors or start.settings.arch == NGRAM):
        raise InputError(
            "a model that is trained further keeps its word vectors, and an n-gram model is counted afresh"
        )
    data = start.examples_from(data) if start else data
    settings = sequence_settings(data.source, start, **{**choices, "task": data.task, "level": data.level})
    train, dev, notes = divide_examples(data, dev)
    if start:
        model = replace(start, settings=settings, data_hash=train.fingerprint, running=train.running)
        return SequencePlan(train, dev, replace(model, weights={**start.weights, **empty_slots(model.program)}), notes)
    model = fresh_sequence_model(train, settings)
    if vectors:
        model, coverage = with_vectors(model, train, vectors, choices.get("embed") is None, progress)
        notes += (coverage,)
    return SequencePlan(train, dev, model, notes)


def divide_examples(data: Examples, dev: Examples | None) -> tuple[Examples, Examples, tuple[str, ...]]:
    train = data.split("train") if data.splits else data
    if dev is not None or "dev" in data.splits:
        return train, data.split("dev") if dev is None else dev, ()
    if not train.running:
        kept, held = held_out_places(len(train))
        note = f"There is no dev split, so {len(held):,} of the {len(train):,} examples are held out as one."
        return train.take(kept), train.take(held), (note,) * bool(len(held))
    # The cut falls between lines, unless that would move it far.
    starts = train.inputs.starts
    tenth = len(train.inputs.places) // HELD_OUT_SHARE
    line = int(np.searchsorted(starts, cut := starts[-1] - tenth))
    if starts[line] - cut > tenth // 2:
        train = replace(train, inputs=replace(train.inputs, starts=np.insert(starts, line, cut)))
    note = "There is no dev split, so the last tenth of the text is held out as one."
    return train.take(np.arange(line)), train.take(np.arange(line, len(train))), (note,) * bool(tenth)
