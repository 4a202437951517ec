"""The models at hand. Training adds to them and replaces none, so a model goes only when the user closes it."""

from dataclasses import dataclass
from pathlib import Path

from psygnal import Signal

from ...engine import Predictor, save_model
from ...engine.training.claims import Claim


@dataclass(eq=False)
class Entry:
    name: str
    model: Predictor
    unsaved: bool = False
    disposable: bool = False  # made by an example in seconds, so not worth asking about
    backup: Claim | None = None  # a finished run's checkpoint, kept in case of a crash until the model is dealt with

    @property
    def title(self) -> str:
        return f"{self.name} (unsaved)" if self.unsaved else self.name

    def drop_backup(self) -> None:
        if self.backup:
            self.backup.release(delete=True)


class OpenModels:
    changed = Signal()

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.current: Entry | None = None
        self.compared: Entry | None = None  # shown beside the current one

    @property
    def unsaved(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.unsaved]

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.choose(entry)

    def remove(self, entry: Entry) -> None:
        """There must be another."""
        self.entries.remove(entry)
        entry.drop_backup()
        if entry is self.compared:
            self.compared = None
        if entry is self.current:
            self.current = self.compared or self.entries[0]
            self.compared = None
        self.changed.emit()

    def choose(self, entry: Entry) -> None:
        if entry is self.compared:
            self.compared = self.current
        self.current = entry
        self.changed.emit()

    def compare_with(self, entry: Entry | None) -> None:
        self.compared = None if entry is self.current else entry
        self.changed.emit()

    def put_beside(self, current: Entry, entry: Entry, replacing: Entry | None = None) -> None:
        """Adds `entry` and shows the two side by side, all as one change."""
        if replacing in self.entries:
            self.entries.remove(replacing)
        self.entries.append(entry)
        self.current = current
        self.compared = entry
        self.changed.emit()

    def save(self, entry: Entry, path: Path) -> None:
        save_model(entry.model, path)
        self.mark_saved(entry, entry.model, path)

    def mark_saved(self, entry: Entry, model: Predictor, path: Path) -> None:
        """A run may have moved on while `model` was being written."""
        entry.name = path.name
        entry.unsaved = entry.model is not model
        if not entry.unsaved:
            entry.drop_backup()
        self.changed.emit()
