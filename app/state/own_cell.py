"""The user's own cell, kept in step with its file."""

from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

from psygnal import Signal

from ...engine.networks.architecture import Architecture
from ...engine.networks.own_cells import load_cell
from ...engine.outputs import FileKind, write_output
from ...engine.tasks.registry import DEFAULT_TASK
from .jobs import Jobs
from .notices import Notice, Notices
from .training import Training

_TOPIC = "cell"


class OwnCell:
    changed = Signal()

    def __init__(self, jobs: Jobs, notices: Notices, training: Training, train: Callable[[], object]) -> None:
        self._jobs = jobs
        self._notices = notices
        self._training = training
        self._train = train
        self.path: Path | None = None
        self.architecture: Architecture | None = None  # the last that was good
        self._loaded: bytes | None = None  # the file as it was last read

    def open(self, path: Path) -> None:
        """Runs the file, so only a path that the user has just named may come here."""
        self.path = path
        self._load(path, newly_opened=True)
        self.changed.emit()

    def create(self, template: str, path: Path) -> None:
        write_output(path, FileKind.TEXT, (files("sentree.resources") / "cells" / f"{template}.py").read_bytes())
        self.open(path)

    def reload_if_saved(self) -> None:
        """Many editors save by replacing the file, so for a moment there may be none."""
        if self.path and _content(self.path) not in (None, self._loaded):
            self._load(self.path, newly_opened=False)

    def _load(self, path: Path, newly_opened: bool) -> None:
        self._loaded = _content(path)
        self._jobs.submit(_TOPIC, partial(_checked_cell, path), partial(self._take, newly_opened), self._refuse)

    def _take(self, newly_opened: bool, architecture: Architecture) -> None:
        training = self._training
        was_chosen = self.architecture is not None and training.choices.get("arch") is self.architecture
        same_kind = type(architecture) is type(self.architecture)
        self.architecture = architecture
        if not training.task.accepts(architecture):
            training.task = DEFAULT_TASK
        if was_chosen and same_kind and not newly_opened:
            training.choices["arch"] = architecture
        else:
            level = training.choices.get("level") if "level" in training.task.options else None
            training.choose_afresh(arch=architecture, level=level)
        text = f"The cell “{architecture.title}” is ready. Edit and save {self.path} to change it."
        self._notices.post(_TOPIC, Notice(text, "Train it", self._train_afresh))

    def _train_afresh(self) -> None:
        self._training.stop(wait=True)
        self._train()

    def _refuse(self, error: BaseException) -> None:
        kept = f" “{self.architecture.title}” stays as it was." if self.architecture else " Save the file to try again."
        self._notices.post(_TOPIC, Notice(f"{str(error).rstrip('.')}.{kept}"))


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _checked_cell(path: Path) -> Architecture:
    """Recording it once finds a wrong width now, and not when Train is pressed."""
    architecture = load_cell(path)
    DEFAULT_TASK.setup({"arch": architecture})
    return architecture
