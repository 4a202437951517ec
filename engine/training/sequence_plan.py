"""What a run on a sequence task will do. Its graphs are made a few steps at a time, so they take bounded memory."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...kernels.executor import Bank, Executor
from ...kernels.graph import Graph, Ints, runs_of, starts_of
from ..analysis.inspection import Question
from ..errors import InputError
from ..models.architecture import CLASSIFIER_BIAS, WORD_TABLE, family
from ..models.architectures import NGRAM, settings_for
from ..models.network import Network
from ..models.settings import STRUCTURAL, Settings
from ..models.vocabulary import Vocabulary
from ..progress import Progress, unheard
from ..sequences.decoder import EMPTY_SLOT, Carry
from ..sequences.examples import END, NO_TAG, Examples, Texts
from ..sequences.generated import EXERCISES
from ..sequences.inspection import SequenceInspection, answer_sequence
from ..sequences.kinds import empty_model, empty_slots, is_cased
from ..sequences.language import LanguageModel
from ..sequences.model import SequenceModel, SequenceScores, encoded
from ..sequences.tagging import spelled
from ..vectors.pretrained import Sources, load_vectors
from .course import HELD_OUT_SHARE, Course, Teacher, held_out_places
from .plan import chance_to_forget

MOST_OUTPUTS = 10_000  # the commonest; the softmax over them is most of the work
_STEPS_AT_ONCE = 32
_GATES = {"f": 1, "z": 1, "i": -1}  # which way each leans, to keep a memory
_SEQ2SEQ_TABLE_SCALE = 20  # to unit variance, so that a few symbols are told apart from the first step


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
        return SequenceScores(str(stored[0]), float(stored[1]), int(stored[2]), float(stored[3]))

    def answer(self, executor: Executor, question: Question) -> SequenceInspection:
        return answer_sequence(executor, self.start, question)


class _Teacher(Teacher):
    def __init__(self, plan: SequencePlan) -> None:
        self._plan, self._model = plan, plan.start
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
        (count, length), window = self._plan.streams, self._plan.settings.window
        offsets = window * np.repeat(np.arange(first, min(first + _STEPS_AT_ONCE, self._plan.steps_per_epoch)), count)
        streams, sizes = np.arange(len(offsets)) % count, np.minimum(length - offsets, window)
        places, (inputs, targets) = runs_of(streams * length + offsets, sizes), self._stream
        carry = Carry(np.where(offsets > 0, 1 + streams, EMPTY_SLOT), 1 + streams)
        return self._model.unroll_tokens((inputs[places], targets[places], starts_of(sizes)), carry).graph

    @cached_property
    def _stream(self) -> tuple[Ints, Ints]:
        assert isinstance(self._model, LanguageModel)
        return self._model.stream(self._plan.train)[:2]

    @cached_property
    def _forget(self) -> Any:
        symbols = encoded(self._model.vocabulary, _read(self._plan.train))
        return chance_to_forget(np.bincount(symbols, minlength=len(self._model.vocabulary)), bool(self._model.vectors))


def sequence_settings(source: str, start: Network | None = None, pretrained: bool = False, **choices: Any) -> Settings:
    chosen = {name: value for name, value in choices.items() if value is not None}
    fixed = {name: getattr(start.settings, name) for name in STRUCTURAL} if start else {}
    for name, value in fixed.items():
        if chosen.get(name, value) != value:
            raise InputError(f"the starting model has {name} {value}, which training cannot change")
    usual = {"level": "char", **EXERCISES[source].settings} if source in EXERCISES else {}
    return settings_for(pretrained=pretrained, **{**usual, **chosen, **fixed})


def make_sequence_plan(
    data: Examples,
    dev: Examples | None = None,
    start: SequenceModel | None = None,
    vectors: Sources | None = None,
    progress: Progress = unheard,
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
    model = empty_model(settings, *_vocabularies(train, settings), data_hash=train.fingerprint, running=train.running)
    if settings.arch != NGRAM:
        model = _with_first_weights(model, train)
    if vectors:
        if is_cased(settings) or settings.arch == NGRAM:
            raise InputError("pretrained vectors are for recurrent language models and taggers that read by word")
        found = load_vectors(vectors, set(model.vocabulary.words), progress)
        if choices.get("embed") is None and found.width < settings.embed:
            model = _with_first_weights(replace(model, settings=replace(settings, embed=found.width)), train)
        table, known = model.weights[WORD_TABLE].copy(), [word in model.vocabulary for word in found.words]
        table[[model.vocabulary.row(word) for word in np.array(found.words)[known]]] = found.fitted(
            model.settings.embed
        )[known]
        model = replace(model, weights={**model.weights, WORD_TABLE: table}, vectors=found.name)
        notes += (found.coverage(_counts(train.inputs, cased=False)),)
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
    starts, tenth = train.inputs.starts, len(train.inputs.places) // HELD_OUT_SHARE
    line = int(np.searchsorted(starts, cut := starts[-1] - tenth))
    if starts[line] - cut > tenth // 2:
        train = replace(train, inputs=replace(train.inputs, starts=np.insert(starts, line, cut)))
    note = "There is no dev split, so the last tenth of the text is held out as one."
    return train.take(np.arange(line)), train.take(np.arange(line, len(train))), (note,) * bool(tenth)


def _read(examples: Examples) -> Texts:
    return spelled(examples.inputs)[0] if (examples.task, examples.level) == ("tag", "char") else examples.inputs


def _counts(texts: Texts, cased: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in texts.counts().items():
        counts[token if cased else token.lower()] += count
    return counts


def _vocabulary(texts: Texts, cased: bool, fewest: int = 1, most: int | None = None, ended: bool = False) -> Vocabulary:
    counts = _counts(texts, cased)
    common = sorted(
        (one for one in counts if counts[one] >= fewest and one != NO_TAG), key=lambda one: (-counts[one], one)
    )
    return Vocabulary([*Vocabulary().words, *[END] * ended, *common[:most]], cased)


def _vocabularies(train: Examples, settings: Settings) -> tuple[Vocabulary, Vocabulary]:
    if train.answers is None:
        # Words seen once stand in for the unknown word, so that the model learns how likely one is.
        words = _vocabulary(train.inputs, is_cased(settings), 2 if settings.level == "word" else 1, MOST_OUTPUTS, True)
        return words, words
    outputs = _vocabulary(train.answers, True, most=MOST_OUTPUTS, ended=settings.task == "seq2seq")
    if len(outputs) < 2:
        raise InputError(f"{train.source}: no word has a tag, so there is nothing to learn from")
    return _vocabulary(_read(train), is_cased(settings)), outputs


def _with_first_weights(model: SequenceModel, train: Examples) -> SequenceModel:
    settings, rng = model.settings, np.random.default_rng(model.settings.seed)
    weights = {one.name: model.cell.initial(one, rng, settings) for one in model.program.parameters}
    if isinstance(model, LanguageModel):  # it begins as the unigram model
        weights[CLASSIFIER_BIAS] = np.log(1.0 + np.bincount(model.stream(train)[1], minlength=model.classes))
    if settings.task == "seq2seq":
        weights |= {name: _SEQ2SEQ_TABLE_SCALE * one for name, one in weights.items() if family(name) == WORD_TABLE}
        # The encoder's gates begin by keeping memories for anything up to a whole source (Tallec and Ollivier, 2018).
        for lane in {name[3:] for name in weights if name.startswith(("b_f", "b_z")) and not name.endswith("d")}:
            spans = np.log(rng.uniform(1, max(2, train.inputs.lengths.max()), settings.dim))
            weights |= {name: sign * spans for gate, sign in _GATES.items() if (name := f"b_{gate}{lane}") in weights}
    return replace(
        model, weights={name: one.astype(np.float32) for name, one in weights.items()} | empty_slots(model.program)
    )
