"""The table of runs: every open model, how well it did, and the settings in which the ticked ones differ."""

from pathlib import Path
from typing import NamedTuple

from ...engine.networks.architecture import Architecture
from ...engine.networks.network import Network, TrainedModel
from ...engine.networks.settings import adjustable
from ...engine.sheets import write_csv
from ...engine.tasks.registry import task_of
from .open_models import Entry
from .panel_state import PanelState
from .session import Session


class RunColumn(NamedTuple):
    title: str
    about: str


class RunRow(NamedTuple):
    entry: Entry
    ticked: bool
    cells: dict[RunColumn, str]  # it lacks what does not apply to the model, or is not known


class RunTable(NamedTuple):
    rows: list[RunRow]  # in the order of the open models, which fixes their colours
    differing: list[RunColumn]


BEST_DEV = RunColumn("Best dev", "The best score on held-out data after any epoch: root accuracy, for sentiment")
DEV_LOSS = RunColumn("Dev loss", "The lowest cross-entropy on held-out data after any epoch")
EPOCHS_DONE = RunColumn("Epochs done", "Whole passes over the training data so far")
RESULTS = (BEST_DEV, DEV_LOSS)

_TASK = RunColumn("Task", "What the model does")
_ARCHITECTURE = RunColumn("Architecture", "The kind of model")
_DATA = RunColumn("Data", "Models with the same number learned from the very same text and labels")
_VECTORS = RunColumn("Word vectors", "Where the word vectors began")
_SETTINGS = {setting.name: RunColumn(setting.metadata["title"], setting.metadata["about"]) for setting in adjustable()}
_CHOICES = (_TASK, _ARCHITECTURE, _DATA, _VECTORS, *_SETTINGS.values())


class RunsState(PanelState):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._open_models = session.open_models
        self._training = session.training
        self._overlay = session.overlay
        self._overlay.changed.connect(self.refresh)
        self._open_models.changed.connect(self.refresh)

    def refresh(self) -> None:
        if self.wanted:
            self.changed.emit()

    def table(self) -> RunTable:
        rows = [
            RunRow(entry, entry in self._overlay.ticked, self._results(entry) | self._choices(entry))
            for entry in self._open_models.entries
        ]
        ticked = [row.cells for row in rows if row.ticked]
        differing = [column for column in _CHOICES if len({cells[column] for cells in ticked if column in cells}) > 1]
        return RunTable(rows, differing)

    def rename(self, entry: Entry, name: str) -> None:
        entry.name = " ".join(name.split()) or entry.name
        self._open_models.changed.emit()

    def export(self, path: Path) -> None:
        """With every setting, and not only those that differ."""
        rows = self.table().rows
        columns = [column for column in (*RESULTS, EPOCHS_DONE, *_CHOICES) if any(column in row.cells for row in rows)]
        header = ["Name", *(column.title for column in columns)]
        write_csv(header, ([row.entry.name, *map(row.cells.get, columns)] for row in rows), path)

    def _results(self, entry: Entry) -> dict[RunColumn, str]:
        record = self._training.record_of(entry)
        cells = {}
        if record.dev_root:
            lower_is_better = task_of(entry.model).measure == "perplexity"
            cells[BEST_DEV] = f"{min(record.dev_root):.1f}" if lower_is_better else f"{max(record.dev_root):.1f}%"
            cells[EPOCHS_DONE] = str(len(record.dev_root) - 1)
        if record.dev_loss:
            cells[DEV_LOSS] = f"{min(record.dev_loss):.3f}"
        return cells

    def _choices(self, entry: Entry) -> dict[RunColumn, str]:
        model = entry.model
        task = task_of(model)
        cells = {_TASK: task.title, _ARCHITECTURE: model.title}
        if not isinstance(model, TrainedModel):
            return cells
        kind = model.architecture if isinstance(model, Network) else task.kinds[model.settings.arch]
        cells[_ARCHITECTURE] = kind.title
        cells[_DATA] = f"set {self._data_hashes().index(str(model.data_hash)) + 1}"
        if isinstance(kind, Architecture):
            cells[_VECTORS] = model.vectors or "random"
        for name, column in _SETTINGS.items():
            if task.uses(kind, name):
                cells[column] = _told(getattr(model.settings, name))
        origin = self._training.origins.get(entry)
        if origin and origin.learning_rate != model.settings.learning_rate:
            cells[_SETTINGS["learning_rate"]] += f" → {origin.learning_rate:g}"
        return cells

    def _data_hashes(self) -> list[str]:
        models = [entry.model for entry in self._open_models.entries]
        return list(dict.fromkeys(str(model.data_hash) for model in models if isinstance(model, TrainedModel)))


def _told(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.12g}" if isinstance(value, int | float) else str(value)
