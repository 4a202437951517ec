"""The task of language modelling."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...data.examples import END, Examples
from ...networks.vocabulary import Vocabulary
from ...sheets import SheetValue
from ...tensor_files import Tensors
from ...training.division import HELD_OUT_SHARE, Division, train_and_dev
from ...training.plan import AnyPlan
from ..requests import PredictionRequest, Setup, TrainingRequest
from ..sequences.model import Row
from ..sequences.task import RECURRENT_KINDS, Listed, SequenceTask
from ..sequences.vocabularies import MOST_OUTPUTS, token_counts, vocabulary_of
from .model import LanguageModel
from .ngram import NGRAM, NgramModel
from .recurrent import LanguageBatches, RecurrentLanguageModel

_MOST_WORDS_LISTED = 60  # of running text, only each line's start
_MOST_POOLED = 1 / 3  # of the tokens; a text of a few lines would otherwise have hardly a word left


class LanguageTask(SequenceTask[LanguageModel]):
    title = "Language model"
    measure = "perplexity"
    model_class = LanguageModel
    network_class = RecurrentLanguageModel
    batch_source = LanguageBatches
    kinds = RECURRENT_KINDS | {"ngram": NGRAM}
    options = frozenset({"level", "window"})
    unused_settings = frozenset({"root_weight", "bidirectional"})  # it may not read what it is to predict
    word_defaults = {"dim": 192, "embed": 192, "epochs": 8, "dropout": 0.55, "cell_dropout": 0.1, "clip": 20.0}
    character_defaults = {"embed": 32, "dropout": 0.05, "cell_dropout": 0.05}
    writes = True
    adam_rate = 0.004
    columns = ("line", "token", "surprisal")

    def vocabularies(self, train: Examples) -> tuple[Vocabulary, Vocabulary]:
        """Words seen once stand in for the unknown word, so that the model learns how likely one is."""
        cased = LanguageModel.is_cased(train.level)
        counts = token_counts(train.inputs, cased)
        seen_once = sum(count == 1 for count in counts.values())
        pooled = train.level == "word" and seen_once <= _MOST_POOLED * counts.total()
        words = vocabulary_of(train.inputs, cased, fewest=2 if pooled else 1, most=MOST_OUTPUTS, with_end=True)
        return words, words

    def divide(self, request: TrainingRequest[Examples], may_hold_out: bool) -> Division[Examples]:
        if request.data.running:
            return train_and_dev(request.data, request.dev, _hold_out_the_end)
        return super().divide(request, may_hold_out)

    def prepare(self, request: TrainingRequest[Examples]) -> AnyPlan | LanguageModel:
        setup = self.setup_for(request)
        if setup.kind is not NGRAM:
            return self.plan(request, setup)
        train, dev, notes = self.divide(request, may_hold_out=True)
        for note in notes:
            logging.getLogger("sentree").warning(note)
        uncounted = NgramModel(settings=setup.settings, **self.new_vocabularies(train))
        return uncounted.counted_on(train, dev, request.progress)

    def rebuild(self, setup: Setup, description: Mapping[str, Any], tensors: Tensors, **origin: Any) -> LanguageModel:
        if setup.kind is not NGRAM:
            return super().rebuild(setup, description, tensors, **origin)
        facts = self.stored_vocabularies(setup.settings, description)
        return NgramModel(settings=setup.settings, **facts, **origin).with_tables(tensors)

    def predictions(self, model: LanguageModel, examples: Examples, request: PredictionRequest) -> Iterator[Row]:
        """All at once, since in running text each line is read after the one before."""
        return iter(model.predict(examples, device=request.device, threads=request.threads))

    def listed(self, examples: Examples, index: int) -> Listed:
        return Listed(super().listed(examples, index).words[:_MOST_WORDS_LISTED], None)

    def table_rows(self, number: int, prediction: Row) -> list[list[SheetValue]]:
        pairs = zip(prediction["tokens"], prediction["surprisals"], strict=True)
        return [[number, "<end>" if token == END else token, bits] for token, bits in pairs]


def _hold_out_the_end(text: Examples) -> Division[Examples]:
    """The cut falls between lines, unless that would move it far."""
    starts = text.inputs.starts
    tenth = text.rows // HELD_OUT_SHARE
    cut = starts[-1] - tenth
    line = int(np.searchsorted(starts, cut))
    if starts[line] - cut > tenth // 2:
        text = replace(text, inputs=replace(text.inputs, starts=np.insert(starts, line, cut)))
    note = "There is no dev split, so the last tenth of the text is held out as one."
    return Division(text.take(np.arange(line)), text.take(np.arange(line, len(text))), (note,) if tenth else ())
