"""The models that Sentree trains and saves, and among them the networks, which run on the kernels."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from ...kernels.devices import open_loaded
from ...kernels.executor import Executor
from ...kernels.graph import Floats
from ...kernels.ops import Value
from ...kernels.program import Program
from ...kernels.work import LITTLE_WORK, Work
from ..data.seen import SeenSentences
from ..inspection.inspection import Inspection
from ..inspection.questions import Question
from ..readiness import prepare
from ..tensor_files import Tensors, weights_for
from . import ablation
from .architecture import Architecture
from .initial import empty_slots
from .own_cells import OWN_CELL, architecture_as_data
from .predictor import Predictor
from .record import RunRecord
from .settings import Settings, check_setting
from .vocabulary import Vocabulary


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainedModel(Predictor):
    settings: Settings
    vocabulary: Vocabulary
    classes: int
    data_hash: str  # the fingerprint of what it was trained on
    weights: Mapping[str, Floats] = field(default_factory=dict)
    vectors: str = ""  # where its word vectors began, if they were pretrained
    record: RunRecord = field(default_factory=RunRecord)
    seen: SeenSentences = field(default_factory=SeenSentences)

    def __post_init__(self) -> None:
        for tensor in self.weights.values():
            tensor.flags.writeable = False

    @property
    def level(self) -> str:
        return self.settings.level

    def file_description(self) -> dict[str, Any]:
        return {
            "settings": asdict(self.settings),
            "classes": self.classes,
            "data_hash": self.data_hash,
            "vectors": self.vectors,
            "record": self.record._asdict(),
            "seen": self.seen.as_data(),
            "vocabulary": self.vocabulary.words,
        }

    def file_tensors(self) -> Tensors:
        return self.weights


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network(TrainedModel):
    architecture: Architecture

    @cached_property
    @abstractmethod
    def program(self) -> Program: ...

    @abstractmethod
    def inspect_on(self, executor: Executor, question: Question) -> Inspection:
        """With the executor's weights, which in a training run are newer than the model's own."""

    def inspect(self, question: Question, *, device: str = "cpu") -> Inspection:
        with self.open(device, threads=1) as executor:
            return self.inspect_on(executor, question)

    @property
    def title(self) -> str:
        layers = f"{self.settings.layers}-layer " if self.settings.layers > 1 else ""
        direction = "Bi" if self.settings.bidirectional else ""
        return f"{layers}{direction}{self.architecture.title}"

    @property
    def description(self) -> str:
        symbols = "characters" if self.level == "char" else "words"
        size = f"{self.settings.dim} units, {len(self.vocabulary):,} {symbols}, {self.classes:,} classes"
        origin = f", word vectors from {self.vectors}" if self.vectors else ""
        return f"{self.title}: {size}{origin}"

    def open(
        self, device: str = "auto", threads: int | None = None, output: Value | None = None, *, work: Work = LITTLE_WORK
    ) -> Executor:
        """An executor loaded with these weights, for the calling thread to use and close.

        `output` is a value of the classifier's stage to yield in place of the probabilities.
        The device `auto` takes a GPU only if `work` is large.
        """
        if threads is not None:
            check_setting("threads", threads)
        prepare(device)
        program = self.program.yielding(output) if output else self.program
        return open_loaded(program, self.weights, device, threads, work=work)

    @property
    def term_names(self) -> list[str]:
        """The named values of its cell, which `without` can switch off."""
        return ablation.term_names(self.architecture, self.settings)

    def without(self, units: Iterable[int] = (), terms: Iterable[str] = ()) -> Self:
        """A copy in which these units of the node vector, and these named terms of the cell, are zero at every node.

        They stay so when the copy is saved or trained further.
        """
        width = ablation.vector_width(self.settings)
        numbers = sorted({ablation.checked_unit(unit, width) for unit in units})
        known = self.term_names
        wanted = [terms] if isinstance(terms, str) else terms
        names = list(dict.fromkeys(ablation.term_called(term, known) for term in wanted))
        if not (numbers or names):
            return self
        changed = replace(
            self,
            architecture=ablation.rewritten(self.architecture, self.settings, numbers, names),
            settings=replace(self.settings, arch=OWN_CELL),
            record=RunRecord(),  # the curves were the whole model's
        )
        switches = ablation.switch_weights(changed.program, self.settings, self.weights, numbers)
        return replace(changed, weights={**self.weights, **switches})

    def with_weights(self, tensors: Tensors) -> Self:
        """From a file, and so checked, within `opened`."""
        return replace(self, weights=weights_for(self.program, {**empty_slots(self.program), **tensors}))

    def file_description(self) -> dict[str, Any]:
        description = super().file_description()
        if self.settings.arch == OWN_CELL:
            description["cell"] = architecture_as_data(self.architecture, self.settings)
        return description

    def file_tensors(self) -> Tensors:
        weights = {one.name: self.weights[one.name] for one in self.program.parameters if one.saved}
        return {**weights, **self.helper_tensors()}

    def helper_tensors(self) -> Tensors:
        """What its file holds that training does not change."""
        return {}
