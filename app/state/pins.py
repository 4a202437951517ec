"""Variants of a sentence kept side by side, with what one or several models make of each."""

from pathlib import Path

from psygnal import Signal

from ...engine import InputError, Tree, save_variants
from ...engine.data.variants import MOST_VARIANTS, export_variants
from ...engine.tasks.sentiment.predictor import SentimentPredictor
from ...kernels.graph import Floats
from .answers import Answer
from .jobs import Jobs
from .open_models import Entry, OpenModels
from .panel_state import PanelState
from .training import Training


class Pins(PanelState):
    pinned = Signal()

    def __init__(self, jobs: Jobs, open_models: OpenModels, training: Training) -> None:
        super().__init__()
        self._open_models = open_models
        self._training = training
        self.trees: tuple[Tree, ...] = ()
        self.unsaved = False
        self.all_models = False  # or only those on screen
        self.ready = False
        self.results = Answer[list[Floats]]("pins", jobs, self.refresh)  # for each entry, a row for each tree

    @property
    def entries(self) -> list[Entry]:
        open_models = self._open_models
        wanted = open_models.entries if self.all_models else (open_models.current, open_models.compared)
        return [entry for entry in wanted if entry and entry.model.reads_trees]

    def pin(self, *trees: Tree, already_kept: bool = False) -> None:
        """Trees from a file or an example are `already_kept`, so quitting need not ask about them."""
        unsaved = self.unsaved
        pinned = {(tree.tokens, tree.left): tree for tree in (*self.trees, *trees)}
        if len(pinned) > MOST_VARIANTS:
            raise InputError(f"at most {MOST_VARIANTS:,} variants can be pinned")
        self._keep(tuple(pinned.values()))
        if already_kept:
            self.unsaved = unsaved
        self.pinned.emit()

    def unpin(self, rows: set[int]) -> None:
        self._keep(tuple(tree for row, tree in enumerate(self.trees) if row not in rows))

    def show_all_models(self, all_models: bool) -> None:
        self.all_models = all_models
        self.refresh()

    def save(self, path: Path) -> None:
        save_variants(self.trees, path)
        self.unsaved = False

    def export(self, path: Path) -> None:
        names = [entry.name for entry in self.entries]
        unique = [name if names.count(name) == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]
        export_variants(self.trees, dict(zip(unique, _predict(self._models(), self.trees), strict=True)), path)

    def refresh(self) -> None:
        if self.ready and self.trees:
            models = self._models()
            trees = self.trees
            self.results.ask((self.entries, trees), models, lambda: _predict(models, trees))
        self.changed.emit()

    def _models(self) -> list[SentimentPredictor]:
        return [SentimentPredictor.required(self._training.shown_model(entry)) for entry in self.entries]

    def _keep(self, trees: tuple[Tree, ...]) -> None:
        self.unsaved = bool(trees) and (self.unsaved or trees != self.trees)
        self.trees = trees
        self.refresh()


def _predict(models: list[SentimentPredictor], trees: tuple[Tree, ...]) -> list[Floats]:
    return [model.predict_roots(trees, device="cpu", threads=1) for model in models]
