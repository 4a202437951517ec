"""What the tasks on plain sequences do alike."""

import csv
import json
import os
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TextIO

import numpy as np

from ...data.examples import Examples
from ...data.trees import Treebank
from ...errors import InputError
from ...networks.architecture import WORD_TABLE, ModelKind
from ...networks.architectures import ARCHITECTURES
from ...networks.cells.lstm import LSTM
from ...networks.initial import empty_slots
from ...networks.predictor import Predictor
from ...networks.recurrent import RecurrentNetwork
from ...networks.settings import Settings, check_setting
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...progress import Progress, no_progress
from ...readers.options import ReadOptions
from ...sheets import SheetValue, csv_row
from ...tensor_files import Tensors
from ...text.parser import Parser
from ...training.division import Division, hold_out, train_and_dev
from ...training.plan import AnyPlan, TrainingPlan
from ...vectors.pretrained import Sources, load_vectors
from ..requests import (
    PLAIN_READING,
    Context,
    Evaluation,
    GivenData,
    PredictionRequest,
    ScoringRequest,
    Setup,
    TrainingRequest,
)
from ..task import Task
from .batches import SequenceBatches
from .model import Row, SequenceModel
from .network import SequenceNetwork
from .vocabularies import token_counts

_EXAMPLES_AT_ONCE = 2000
_DEFAULTS = {"optimizer": "adam", "dim": 128, "embed": 128, "batch": 32, "gain": 1.0, "root_weight": 1.0}

RECURRENT_KINDS: dict[str, ModelKind] = {
    "lstm": LSTM,
    **{name: kind for name, kind in ARCHITECTURES.items() if isinstance(kind, RecurrentNetwork)},
}


class Listed(NamedTuple):
    """An example as the window lists it."""

    words: tuple[str, ...]
    answer: tuple[str, ...] | None
    remark: str = ""  # follows the words in the list


class SequenceTask[Model: SequenceModel](Task[Examples, Model]):
    kinds = RECURRENT_KINDS
    cell_class = RecurrentNetwork
    batch_source = SequenceBatches
    options = frozenset({"level"})
    unused_settings = frozenset({"root_weight"})

    network_class: type[SequenceNetwork]
    word_defaults: Mapping[str, Any]
    character_defaults: Mapping[str, Any]  # where they differ from those
    adam_rate: float
    columns: tuple[str, ...]  # the header of its predictions as CSV
    cuts_by_level = True  # or its examples are words at either level

    @abstractmethod
    def vocabularies(self, train: Examples) -> tuple[Vocabulary, Vocabulary]:
        """What a model reads, and what it answers."""

    @abstractmethod
    def table_rows(self, number: int, prediction: Row) -> list[list[SheetValue]]: ...

    def listed(self, examples: Examples, index: int) -> Listed:
        tokens = examples.inputs[index]
        words = "".join(tokens).split() if examples.level == "char" and self.cuts_by_level else tokens
        return Listed(tuple(words), None if examples.answers is None else examples.answers[index])

    def as_text(self, prediction: Row) -> str:
        return "".join(f"{token}\t{answer}\n" for _, token, answer in self.table_rows(0, prediction))

    def header(self, prediction: Row) -> Sequence[str]:
        return self.columns

    def predictions(self, model: Model, examples: Examples, request: PredictionRequest) -> Iterator[Row]:
        for some in in_pieces(examples):
            yield from model.predict(some, device=request.device, threads=request.threads)

    def check_request(self, model: Model, request: PredictionRequest) -> None:
        if request.beam is not None or request.states:
            raise InputError(f"--beam and --states are not for the {model.title}, but for an encoder-decoder")

    def read(
        self,
        source: GivenData,
        reading: ReadOptions = PLAIN_READING,
        *,
        level: str | None = None,
        like: Examples | Predictor | None = None,
        parser: Parser | None = None,
        progress: Progress = no_progress,
        answers_needed: bool = True,
    ) -> Examples:
        level = level or (None if like is None else like.level)
        if isinstance(source, Examples):
            if (source.task, source.level) != (self.name, level or source.level):
                wanted = f"{self.name} by {level or source.level}"
                raise InputError(f"these examples were read for {source.task} by {source.level}, not for {wanted}")
            return source
        data = source if isinstance(source, str | os.PathLike) else Treebank.of(source)
        level = level or ("char" if data in self.exercises else "word")
        check_setting("level", level)
        return replace(self.model_class.read_data(data, level, reading, progress, answers_needed), task=self.name)

    def defaults(self, kind: ModelKind, choices: Mapping[str, Any], context: Context) -> dict[str, Any]:
        exercise = self.exercises.get(context.source)
        of_exercise = {"level": "char", **exercise.settings} if exercise else {}
        by_character = self.character_defaults if {**of_exercise, **choices}.get("level") == "char" else {}
        return {**_DEFAULTS, **self.word_defaults, **by_character, **of_exercise}

    def learning_rates(self) -> Mapping[str, float]:
        return {"adam": self.adam_rate}

    def takes_vectors(self, kind: ModelKind, level: str) -> bool:
        return super().takes_vectors(kind, level) and not self.model_class.is_cased(level)

    def divide(self, request: TrainingRequest[Examples], may_hold_out: bool) -> Division[Examples]:
        return train_and_dev(request.data, request.dev, lambda examples: hold_out(examples, "examples"))

    def prepare(self, request: TrainingRequest[Examples]) -> AnyPlan | Model:
        return self.plan(request, self.setup_for(request))

    def setup_for(self, request: TrainingRequest[Examples], **more: Any) -> Setup:
        start = self.network_class.required(request.start) if request.start else None
        if start and request.vectors:
            raise InputError("a model that is trained further keeps its own word vectors, so it cannot be given others")
        choices = {**request.choices, "level": request.data.level, **more}
        setup = self.setup(choices, Context(start, source=request.data.source))
        if request.vectors and not self.takes_vectors(setup.kind, request.data.level):
            raise InputError("pretrained vectors are for recurrent language models and taggers that read by word")
        return setup

    def plan(self, request: TrainingRequest[Examples], setup: Setup) -> AnyPlan:
        train, dev, notes = self.divide(request, may_hold_out=True)
        if request.start:
            start = self.network_class.required(request.start)
            model = replace(start, settings=setup.settings, data_hash=train.fingerprint, running=train.running)
            model = replace(model, weights={**start.weights, **empty_slots(model.program)})
        elif request.vectors:
            model, coverage = self._with_pretrained_words(request, setup, train, request.vectors)
            notes += (coverage,)
        else:
            model = self._fresh_network(setup, train)
        return TrainingPlan(train, dev, model, self.batch_source, notes)

    def stored_vocabularies(self, settings: Settings, description: Mapping[str, Any]) -> dict[str, Any]:
        """The fields of a model that its file's description gives."""
        words = Vocabulary(description["vocabulary"], self.model_class.is_cased(settings.level))
        stored = description["outputs"]
        outputs = words if stored is None else Vocabulary(map(str, stored), cased=True)
        if len(outputs) < 2:
            raise ValueError("it has no outputs")
        return {
            "vocabulary": words,
            "outputs": outputs,
            "classes": len(outputs),
            "running": bool(description["running"]),
        }

    def rebuild(self, setup: Setup, description: Mapping[str, Any], tensors: Tensors, **origin: Any) -> Model:
        facts = {**self.stored_vocabularies(setup.settings, description), **origin, "architecture": setup.kind}
        return self.model_class.required(self.network_class(settings=setup.settings, **facts).with_weights(tensors))

    def new_vocabularies(self, train: Examples) -> dict[str, Any]:
        """The fields of a model that its training examples give."""
        words, outputs = self.vocabularies(train)
        origin = {"running": train.running, "data_hash": train.fingerprint}
        return {"vocabulary": words, "outputs": outputs, "classes": len(outputs), **origin}

    def evaluate(self, model: Predictor, data: Examples, request: ScoringRequest) -> Evaluation:
        model = self.model_class.required(model)
        scores = model.evaluate(
            data, request.split, device=request.device, threads=request.threads, progress=request.progress
        )
        if not scores.total:
            raise InputError(f"{data.source}: nothing in it has an answer, so there is nothing to score")
        figures = {
            scores.metric: scores.value,
            model.counted: scores.total,
            "task": self.name,
            "level": model.level,
            "vocabulary": len(model.vocabulary),
        }
        if scores.metric == "perplexity":
            figures["unknown"] = scores.unknown
        headline: dict[str, SheetValue] = {**scores.curves, model.counted: scores.total}
        return Evaluation(f"{scores.summary}, over {scores.total:,} {model.counted}", figures, headline)

    def write_predictions(self, model: Predictor, request: PredictionRequest, out: TextIO) -> None:
        model = self.model_class.required(model)
        if request.format == "ptb" or request.reparse:
            raise InputError(f"the {model.title} writes text, jsonl or csv, and has no use for brackets")
        self.check_request(model, request)
        examples = self.read(request.data, request.reading, like=model, progress=request.progress, answers_needed=False)
        if request.split and examples.splits:
            examples = examples.split(request.split)
        table = csv.writer(out, lineterminator="\n")
        for number, prediction in enumerate(self.predictions(model, examples, request), 1):
            if request.format == "jsonl":
                print(json.dumps(prediction, ensure_ascii=False), file=out)
            elif request.format == "text":
                print(self.as_text(prediction), file=out)
            else:
                if number == 1:
                    table.writerow(self.header(prediction))
                table.writerows(map(csv_row, self.table_rows(number, prediction)))

    def _fresh_network(self, setup: Setup, train: Examples) -> SequenceNetwork:
        facts = {**self.new_vocabularies(train), "architecture": setup.kind}
        model = self.network_class(settings=setup.settings, **facts)
        return replace(model, weights=model.first_weights(train, np.random.default_rng(setup.settings.seed)))

    def _with_pretrained_words(
        self, request: TrainingRequest[Examples], setup: Setup, train: Examples, sources: Sources
    ) -> tuple[SequenceNetwork, str]:
        """And how much of the text they cover."""
        found = load_vectors(sources, set(self.vocabularies(train)[0].words), request.progress)
        if request.choices.get("embed") is None and found.width < setup.settings.embed:
            setup = self.setup_for(request, embed=found.width)
        model = self._fresh_network(setup, train)
        table = model.weights[WORD_TABLE].copy()
        rows = model.vocabulary.rows(found.words)
        table[rows[rows != UNKNOWN]] = found.fitted(setup.settings.embed)[rows != UNKNOWN]
        model = replace(model, weights={**model.weights, WORD_TABLE: table}, vectors=found.name)
        return model, found.coverage(token_counts(train.inputs, cased=False))


def in_pieces(examples: Examples) -> Iterator[Examples]:
    for first in range(0, len(examples), _EXAMPLES_AT_ONCE):
        yield examples.take(np.arange(first, min(first + _EXAMPLES_AT_ONCE, len(examples))))
