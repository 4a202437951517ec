"""A task: how to read its examples, its defaults, its first model, its batches, its score and its predictions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, TextIO

from ..errors import InputError
from ..networks.architecture import Architecture, ModelKind
from ..networks.network import Network, TrainedModel
from ..networks.own_cells import CELL_SUFFIX, OWN_CELL, architecture_from, load_cell, recorded, same_recording
from ..networks.predictor import Predictor
from ..networks.record import RunRecord
from ..networks.settings import OPTIONAL, STRUCTURAL, Settings, complete_settings
from ..progress import Progress, no_progress
from ..readers.exercises import Exercise
from ..readers.options import ReadOptions
from ..storage import PathLike
from ..tensor_files import Tensors, from_group, opened
from ..text.parser import Parser
from ..training.division import Division
from ..training.plan import AnyPlan, BatchSource, Dataset, TrainingPlan
from .requests import (
    PLAIN_READING,
    Arch,
    Context,
    Evaluation,
    GivenData,
    PredictionRequest,
    ScoringRequest,
    Setup,
    TrainingRequest,
)


class Task[Data: Dataset, Model: TrainedModel](ABC):
    title: str  # in menus
    measure: str  # on the axis of a plot of its score on dev
    model_class: type[Model]
    kinds: Mapping[str, ModelKind]  # the built-in ones by name, the default first
    cell_class: type[Architecture]  # what a user's own cell must be
    batch_source: type[BatchSource[Data, Any]]
    options: frozenset[str] = frozenset()  # the optional settings that it adds to its networks' own
    unused_settings: frozenset[str] = frozenset()
    extras: frozenset[str] = frozenset()  # which of `extra`, `mapping` and `spelling` its training takes
    exercises: Mapping[str, Exercise] = MappingProxyType({})
    suffixes: tuple[str, ...] = ()  # of files that can only be for it
    writes = False  # whether its models put out text of their own
    needs_own_data = False  # or a treebank will do
    learns_from_labels = False  # whether a treebank's labels matter to it, and so those that a user makes

    @property
    def name(self) -> str:
        return self.model_class.task_name

    @property
    def activity(self) -> str:
        return self.model_class.activity

    @abstractmethod
    def read(
        self,
        source: GivenData,
        reading: ReadOptions = PLAIN_READING,
        *,
        level: str | None = None,
        like: Data | Predictor | None = None,
        parser: Parser | None = None,
        progress: Progress = no_progress,
    ) -> Data:
        """What the source does not tell, such as its scale, is taken from the data or the model that it is `like`."""

    @abstractmethod
    def defaults(self, kind: ModelKind, choices: Mapping[str, Any], context: Context) -> dict[str, Any]:
        """Where they differ from the kind's own."""

    @abstractmethod
    def divide(self, request: TrainingRequest[Data], may_hold_out: bool) -> Division[Data]: ...

    @abstractmethod
    def prepare(self, request: TrainingRequest[Data]) -> AnyPlan | Model:
        """A plan to run; or the finished model, if its kind is counted and takes no steps."""

    @abstractmethod
    def rebuild(self, setup: Setup, description: Mapping[str, Any], tensors: Tensors, **origin: Any) -> Model:
        """From a file. `origin` has the fields that tell where any model came from."""

    @abstractmethod
    def evaluate(self, model: Predictor, data: Data, request: ScoringRequest) -> Evaluation: ...

    @abstractmethod
    def write_predictions(self, model: Predictor, request: PredictionRequest, out: TextIO) -> None: ...

    def learning_rates(self) -> Mapping[str, float]:
        """For each optimiser, where it differs from the kind's own."""
        return {}

    def takes_vectors(self, kind: ModelKind, level: str) -> bool:
        return isinstance(kind, Architecture) and level == "word"

    def with_spelling(self, model: Model, device: str) -> Model:
        """For a task that has `spelling` among its extras."""
        return model

    def gains(self, before: Predictor, after: Model, data: Data, device: str) -> str:
        """What training a model further did for it, if there is something to tell."""
        return ""

    def uses(self, kind: ModelKind, setting: str) -> bool:
        """Whether this setting has any effect on that kind of model."""
        if setting in self.unused_settings:
            return False
        return kind.uses(setting) or (setting in self.options and isinstance(kind, Architecture))

    def kind_named(self, arch: Arch | None) -> ModelKind:
        """The name of a .py file runs that file, so it must come from the user, never from stored data."""
        if arch is None:
            return next(iter(self.kinds.values()))
        if isinstance(arch, ModelKind):
            kind = arch
        elif str(arch).endswith(CELL_SUFFIX):
            kind = load_cell(arch)
        elif arch in self.kinds:
            kind = self.kinds[str(arch)]
        else:
            raise InputError(
                f"arch {arch} is not for {self.activity} (--task {self.name}); "
                f"choose from {', '.join(self.kinds)}, or give a cell's {CELL_SUFFIX} file"
            )
        if not self.accepts(kind):
            raise InputError(f"{self.activity} needs a {self.cell_class.__name__}, which the {kind.title} is not")
        return kind

    def accepts(self, kind: ModelKind) -> bool:
        return kind in self.kinds.values() or isinstance(kind, self.cell_class)

    def name_of(self, kind: ModelKind) -> str:
        return next((name for name, built_in in self.kinds.items() if built_in is kind), OWN_CELL)

    def setup(self, choices: Mapping[str, Any], context: Context | None = None) -> Setup:
        """Each layer overrides the one before: the kind's defaults, the task's, the starting model's, the user's."""
        context = context or Context()
        chosen = {name: value for name, value in choices.items() if value is not None}
        arch = chosen.pop("arch", None)
        if context.start:
            kind = self._kind_after(context.start, arch)
            chosen |= fixed_by(context.start, chosen)
        else:
            kind = self.kind_named(arch)
        values = {**kind.defaults, **self.defaults(kind, chosen, context), **chosen}
        values |= {"arch": self.name_of(kind), "task": self.name}
        rates = {**kind.learning_rates, **self.learning_rates()}
        settings = complete_settings(values, rates)
        settings = complete_settings({**kind.implied_settings(vars(settings)), **values}, rates)
        self.check(kind, settings)
        if settings.arch == OWN_CELL and isinstance(kind, Architecture):
            kind = recorded(kind, settings)
        return Setup(kind, settings)

    def check(self, kind: ModelKind, settings: Settings) -> None:
        for name, plain in OPTIONAL.items():
            if getattr(settings, name) != plain and not self.uses(kind, name):
                takers = ", ".join(other for other, one in self.kinds.items() if self.uses(one, name))
                remedy = f"; it is for {takers}" if takers else f" in {self.activity}"
                raise InputError(f"{settings.arch} has no setting {name}{remedy}")
        kind.check(settings)

    def load(self, description: Mapping[str, Any], tensors: Tensors) -> Model:
        """Within `opened`, which turns whatever is malformed into a message."""
        settings = replace(complete_settings(description["settings"]), task=self.name)
        own_cell = settings.arch == OWN_CELL
        kind = architecture_from(description["cell"], settings) if own_cell else self.kinds.get(settings.arch)
        if kind is None or not self.accepts(kind):
            raise ValueError(f"there is no architecture {settings.arch!r:.40} for {self.activity}")
        self.check(kind, settings)
        words = description["vocabulary"]
        classes = description["classes"]
        if not words or not all(isinstance(word, str) for word in words) or not isinstance(classes, int) or classes < 2:
            raise ValueError("its vocabulary or classes make no sense")
        if not isinstance(description["record"], dict):
            raise ValueError("its record is not a table of curves")
        record = RunRecord(**{name: tuple(map(float, points)) for name, points in description["record"].items()})
        origin = {"data_hash": description["data_hash"], "vectors": str(description["vectors"]), "record": record}
        return self.rebuild(Setup(kind, settings), description, tensors, **origin)

    def resumed_plan(self, checkpoint: PathLike, request: TrainingRequest[Data]) -> AnyPlan:
        """With the checkpoint's own settings, on data that must be what it began with."""
        with opened(checkpoint, "checkpoint") as (description, tensors):
            model = self.load(description, {**tensors, **from_group("weights", tensors)})
            dev_hash = description["run"]["dev_hash"]
            train, dev, notes = self.divide(request, may_hold_out=dev_hash != request.data.take([]).fingerprint)
            if (model.data_hash, dev_hash) != (train.fingerprint, dev.fingerprint):
                unit = self.batch_source.unit
                raise InputError(f"this run was started on other {unit} than those now in {train.source}")
        return TrainingPlan(train, dev, model, self.batch_source, notes)

    def _kind_after(self, start: Network, arch: Arch | None) -> ModelKind:
        wanted = start.architecture if arch is None else self.kind_named(arch)
        if wanted is not start.architecture and not same_recording(wanted, start.architecture, start.settings):
            raise InputError(f"the starting model has arch {start.settings.arch}, which training cannot change")
        return start.architecture


type AnyTask = Task[Any, Any]


def fixed_by(start: Network, chosen: Mapping[str, Any]) -> dict[str, Any]:
    fixed = {name: getattr(start.settings, name) for name in STRUCTURAL}
    for name, value in fixed.items():
        if chosen.get(name, value) != value:
            raise InputError(f"the starting model has {name} {value}, which training cannot change")
    return fixed
