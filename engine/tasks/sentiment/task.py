"""The sentiment task."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TextIO

from ...data.examples import Examples
from ...data.mapping import scale_map
from ...data.scales import USUAL_CLASSES
from ...data.trees import Treebank, check_scale, labelled_for
from ...errors import InputError
from ...evaluation.report import Report
from ...evaluation.search import Search
from ...networks.architecture import Architecture, ModelKind
from ...networks.architectures import ARCHITECTURES
from ...networks.predictor import Predictor
from ...networks.settings import complete_settings
from ...networks.spelling import Spelling, spelling_program
from ...networks.vocabulary import Vocabulary, count_words
from ...progress import Progress, no_progress
from ...readers.importing import read_treebank, with_my_labels
from ...readers.options import ReadOptions
from ...tensor_files import Tensors, from_group, weights_for
from ...text.parser import Parser
from ...training.division import Division
from ...training.plan import TrainingPlan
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
from .batches import TreeBatches
from .division import divide_trees
from .fine_tuning import FEW_TREES, fine_defaults, initial_adagrad_sums
from .first_model import continued_model, fresh_model
from .formats import write_predictions
from .model import Model
from .predictor import SentimentPredictor
from .scoring import comparable
from .spelling import add_spelling
from .summary import chosen_split, evaluation_of

_FEWEST_TO_SPARE = 200


class SentimentTask(Task[Treebank, Model]):
    title = "Sentiment"
    measure = "root accuracy, %"
    model_class = Model
    kinds = ARCHITECTURES
    cell_class = Architecture
    batch_source = TreeBatches
    learns_from_labels = True
    extras = frozenset({"extra", "mapping", "spelling"})

    def read(
        self,
        source: GivenData,
        reading: ReadOptions = PLAIN_READING,
        *,
        level: str | None = None,
        like: Treebank | Predictor | None = None,
        parser: Parser | None = None,
        progress: Progress = no_progress,
    ) -> Treebank:
        if isinstance(source, Examples):
            raise InputError(f"these examples are for --task {source.task}, not for sentiment")
        if isinstance(source, str | os.PathLike):
            # More trees for the same run are on the same scale. A model's is no guide to a file's.
            options = replace(reading, classes=like.classes) if isinstance(like, Treebank) else reading
            return read_treebank(source, parser=parser, progress=progress, **vars(options))
        trees = labelled_for(USUAL_CLASSES if like is None else like.classes, source)
        return with_my_labels(trees) if reading.my_labels else trees

    def defaults(self, kind: ModelKind, choices: Mapping[str, Any], context: Context) -> dict[str, Any]:
        """On few trees, those for training a model further are gentler."""
        assert isinstance(kind, Architecture)
        values = dict(kind.pretrained_defaults) if context.pretrained else {}
        if context.start and context.examples <= FEW_TREES:
            usual = complete_settings({**kind.defaults, **values, **choices})
            values |= fine_defaults(usual, context.pretrained, max(context.examples, 1), choices.get("batch"))
        return values

    def divide(self, request: TrainingRequest[Treebank], may_hold_out: bool) -> Division[Treebank]:
        return divide_trees(request.data, request.dev, request.extra, may_hold_out)

    def prepare(self, request: TrainingRequest[Treebank]) -> TrainingPlan[Treebank, Model]:
        plan = self._further(request, Model.required(request.start)) if request.start else self._afresh(request)
        check_scale(plan.dev, plan.start.classes)
        return plan

    def rebuild(self, setup: Setup, description: Mapping[str, Any], tensors: Tensors, **origin: Any) -> Model:
        spelling = None
        if description["alphabet"] is not None:
            alphabet = str(description["alphabet"])
            program = spelling_program(alphabet, setup.settings.embed)
            spelling = Spelling(alphabet, setup.settings.embed, weights_for(program, from_group("spelling", tensors)))
        model = Model(
            architecture=setup.architecture,
            settings=setup.settings,
            vocabulary=Vocabulary(description["vocabulary"]),
            classes=description["classes"],
            spelling=spelling,
            **origin,
        )
        return model.with_weights(tensors)

    def evaluate(self, model: Predictor, data: Treebank, request: ScoringRequest) -> Evaluation:
        trees = chosen_split(data, request.split or "test")
        if not trees.has_labels:
            raise InputError(f"{trees.source}: no node has a label, so there is nothing to score")
        predictions = comparable(
            SentimentPredictor.required(model),
            trees,
            request.mapping,
            device=request.device,
            threads=request.threads,
            progress=request.progress,
        )
        mapping = scale_map(request.mapping, model.classes, trees.classes).description if request.mapping else None
        return evaluation_of(Report(predictions), mapping)

    def write_predictions(self, model: Predictor, request: PredictionRequest, out: TextIO) -> None:
        if request.beam is not None:
            raise InputError("--beam is for an encoder-decoder, not for sentiment")
        options = {name: value for name, value in vars(request).items() if name not in ("data", "beam")}
        write_predictions(Model.required(model), request.data, out, **options)

    def with_spelling(self, model: Model, device: str) -> Model:
        return add_spelling(model, device=device)

    def gains(self, before: Predictor, after: Model, data: Treebank, device: str) -> str:
        if before.classes != after.classes:
            return ""
        labelled = data.take(data.labelled_trees())
        predictions = (SentimentPredictor.required(one).predict(labelled, device=device) for one in (after, before))
        better, worse = Search(*predictions).sentences_changed()
        return f"Of the {len(labelled):,} labelled sentences, {better:,} got better and {worse:,} got worse."

    def _afresh(self, request: TrainingRequest[Treebank]) -> TrainingPlan[Treebank, Model]:
        train, dev, notes = self.divide(request, may_hold_out=True)
        context = Context(pretrained=bool(request.vectors))
        # Before the vectors, so that a slip in the settings does not wait for a long read.
        setup = self.setup(request.choices, context)
        pretrained = None
        if request.vectors:
            # Dev and test words are looked up too, which stands in for keeping the source's whole table.
            words = count_words(request.data).keys() | count_words(train).keys() | count_words(dev).keys()
            pretrained = load_vectors(request.vectors, words, request.progress)
            notes += (pretrained.coverage(count_words(train)),)
            if request.choices.get("embed") is None and pretrained.width < setup.settings.embed:
                setup = self.setup({**request.choices, "embed": pretrained.width}, context)
        return TrainingPlan(train, dev, fresh_model(train, setup, pretrained), TreeBatches, notes)

    def _further(self, request: TrainingRequest[Treebank], start: Model) -> TrainingPlan[Treebank, Model]:
        if request.vectors:
            raise InputError("a model that is trained further keeps its own word vectors, so it cannot be given others")
        # Among a few corrections, each one held out is one not learned, and they are too few to choose an epoch by.
        train, dev, notes = self.divide(request, may_hold_out=len(request.data.labelled_trees()) >= _FEWEST_TO_SPARE)
        context = Context(start, pretrained=bool(start.vectors), examples=len(train))
        model = continued_model(start, train, self.setup(request.choices, context).settings, request.mapping)
        if request.mapping:
            described = scale_map(request.mapping, start.classes, train.classes).description
            notes += (f"The model gets a classifier for {train.classes} classes. To begin with, {described}.",)
        sums = partial(initial_adagrad_sums, model, len(train)) if len(train) <= FEW_TREES else None
        return TrainingPlan(train, dev, model, TreeBatches, notes, sums)


def make_plan(
    data: Treebank,
    dev: Treebank | None = None,
    start: Model | None = None,
    vectors: Sources | None = None,
    progress: Progress = no_progress,
    extra: Treebank | None = None,
    mapping: str | None = None,
    **choices: Any,
) -> TrainingPlan[Treebank, Model]:
    """`choices` are settings. With `start`, that model is trained further and learns the new words.

    `progress` hears how much of a file of `vectors` has been read, and cancels by raising. `extra` trees are
    trained on as well. A `mapping` carries `start` over to the scale of the trees.
    """
    return SentimentTask().prepare(TrainingRequest(data, dev, extra, start, vectors, mapping, choices, progress))
