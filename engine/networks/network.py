"""What every model has, whatever its task. It never changes, so threads may share it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...kernels.devices import open_loaded
from ...kernels.executor import Executor
from ...kernels.graph import Floats
from ...kernels.program import Program, Value
from ...kernels.work import LITTLE_WORK, Work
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

    @abstractmethod
    def rows_in(self, data: Any) -> int:
        """The nodes or tokens in data of this model's kind, for a `Work`."""

    def open(
        self, device: str = "auto", threads: int | None = None, output: Value | None = None, *, work: Work = LITTLE_WORK
    ) -> Executor:
        """An executor loaded with these weights, for the calling thread to use and close.

        `output` is a value of the classifier's stage to yield in place of the probabilities.
        The device `auto` takes a GPU only if `work` is large.
        """
        if threads is not None:
            check_setting("threads", threads)
        program = self.program.yielding(output) if output else self.program
        return open_loaded(program, self.weights, device, threads, work=work)

    def wrong_task(self, wanted: str) -> InputError:
        own = self.settings.task
        return InputError(f"this model is for {TASKS[own]} (--task {own}), not for {TASKS[wanted]} (--task {wanted})")
