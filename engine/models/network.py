"""What every model has, whatever its task. It never changes, so threads may share it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...kernels.devices import open_loaded
from ...kernels.executor import Executor
from ...kernels.graph import Floats
from ...kernels.program import Program, Value
from ..errors import InputError
from .architecture import Architecture
from .architectures import architecture_named
from .record import RunRecord
from .settings import TASKS, Settings, check_setting
from .vocabulary import Vocabulary


@dataclass(frozen=True, eq=False, repr=False)
class Network(ABC):
    settings: Settings
    vocabulary: Vocabulary
    classes: int
    weights: Mapping[str, Floats]
    data_hash: str  # the fingerprint of what it was trained on
    vectors: str = ""  # where its word vectors began, if they were pretrained
    record: RunRecord = field(default_factory=RunRecord)

    def __post_init__(self) -> None:
        for tensor in self.weights.values():
            tensor.flags.writeable = False

    def __repr__(self) -> str:
        return f"<{self.description}>"

    @property
    def description(self) -> str:
        symbols = "characters" if self.settings.level == "char" else "words"
        size = f"{self.settings.dim} units, {len(self.vocabulary):,} {symbols}, {self.classes:,} classes"
        return f"{self.title}: {size}" + (f", word vectors from {self.vectors}" if self.vectors else "")

    @property
    def title(self) -> str:
        layers = f"{self.settings.layers}-layer " if self.settings.layers > 1 else ""
        return f"{layers}{'Bi' if self.settings.bidirectional else ''}{self.architecture.title}"

    @property
    def architecture(self) -> Architecture:
        return architecture_named(self.settings.arch)

    @cached_property
    @abstractmethod
    def program(self) -> Program: ...

    def open(self, device: str = "auto", threads: int | None = None, output: Value | None = None) -> Executor:
        """An executor loaded with these weights, for the calling thread to use and close.

        `output` is a value of the classifier's stage to yield in place of the probabilities.
        """
        if threads is not None:
            check_setting("threads", threads)
        return open_loaded(self.program.yielding(output) if output else self.program, self.weights, device, threads)

    def wrong_task(self, wanted: str) -> InputError:
        own = self.settings.task
        return InputError(f"this model is for {TASKS[own]} (--task {own}), not for {TASKS[wanted]} (--task {wanted})")
