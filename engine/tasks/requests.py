"""What is asked of a task, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..data.examples import Examples
from ..data.trees import Tree
from ..networks.architecture import Architecture, ModelKind
from ..networks.network import Network
from ..networks.predictor import Predictor
from ..networks.settings import Settings
from ..progress import Progress, no_progress
from ..readers.options import ReadOptions
from ..sheets import SheetValue
from ..storage import PathLike
from ..text.parser import Parser
from ..vectors.pretrained import Sources

type GivenData = PathLike | Iterable[Tree] | Examples
type Arch = str | Path | ModelKind  # a built-in name, a cell's file, or a cell

PLAIN_READING = ReadOptions()


@dataclass(frozen=True)
class TrainingRequest[Data]:
    data: Data
    dev: Data | None = None  # in place of the data's own
    extra: Data | None = None  # more to train on
    start: Predictor | None = None  # to train further
    vectors: Sources | None = None
    mapping: str | None = None  # carries `start` over to the data's scale
    choices: Mapping[str, Any] = field(default_factory=dict)  # settings, and `arch`; None for a default
    progress: Progress = no_progress


@dataclass(frozen=True, kw_only=True)
class ScoringRequest:
    split: str | None = None  # by default the test split, if the data has splits
    mapping: str | None = None
    device: str = "auto"
    threads: int | None = None
    progress: Progress = no_progress


@dataclass(frozen=True, kw_only=True)
class PredictionRequest:
    """The options of `sentree predict`."""

    data: PathLike
    format: str
    reading: ReadOptions = PLAIN_READING
    parser: Parser | None = None
    split: str | None = None
    whole_lines: bool = False
    reparse: bool = False
    states: bool = False
    beam: int | None = None
    device: str = "auto"
    threads: int | None = None
    progress: Progress = no_progress  # of the reading
    written: Callable[[int], object] = lambda _count: None  # hears how many more sentences are done


class Evaluation(NamedTuple):
    text: str  # for people
    figures: dict[str, Any]  # for JSON
    headline: dict[str, SheetValue]  # one row of a table that compares models


class Setup(NamedTuple):
    """What a run's choices come to."""

    kind: ModelKind
    settings: Settings

    @property
    def architecture(self) -> Architecture:
        assert isinstance(self.kind, Architecture)
        return self.kind


class Context(NamedTuple):
    """What defaults depend on, beside the choices."""

    start: Network | None = None  # the model that is trained further
    pretrained: bool = False  # whether its word vectors are
    source: str = ""  # the data's name
    examples: int = 0  # how many there are to learn from
