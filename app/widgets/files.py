"""Opening, saving and exporting: the file dialogs, the recent files, and the question before quitting."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from ...engine import save_model, write_graphml, write_treebank
from ...engine.data import variants
from ...engine.labelling.book import LabelBook
from ...engine.networks.own_cells import CELL_SUFFIX
from ...engine.outputs import FileKind, check_not_an_input, check_output
from ...engine.pictures.palette import Theme
from ...engine.progress import Progress
from ...engine.readers.exercises import EXERCISES
from ...engine.readers.places import NAMED_TREEBANKS, data_suffixes, files_of
from ...engine.sheets import table_kind, write_table
from ...engine.tasks.model_files import bundled_models
from ...engine.tasks.sentiment.scored_tables import labelled_table
from ...engine.tensor_files import SUFFIX
from ..drawing.export import FORMATS, export_tree
from ..state.open_models import Entry
from ..state.session import Session
from . import dialogs
from .dialogs import Button

_MOST_RECENT = 10
_WRITING = "Writing"
_CELLS = f"Cells (*{CELL_SUFFIX})"
_MODELS = f"Sentree models (*{SUFFIX})"
_VARIANTS = f"Sentree variants (*{variants.SUFFIX})"


class Files:
    def __init__(self, session: Session, preferences: QSettings, parent: QWidget) -> None:
        self._session = session
        self._preferences = preferences
        self._parent = parent
        session.file_used.connect(self._remember)

    @property
    def recent(self) -> list[str]:
        stored = self._preferences.value("recent", [], list)
        return [str(path) for path in stored] if isinstance(stored, list) else []

    def open_treebank(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in data_suffixes())
        kinds = f"Data ({patterns});;All files (*)"
        if path := QFileDialog.getOpenFileName(self._parent, "Open data", self._folder(), kinds)[0]:
            self._session.open(path)

    def open_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self._parent, "Open a folder of splits", self._folder()):
            self._session.open_treebank(path)

    def open_model(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self._parent, "Open a model", self._folder(), f"{_MODELS};;All files (*)"
        )[0]:
            self._session.open_model(path)

    def open_cell(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self._parent, "Open a cell, and run its file", self._folder(), _CELLS)
        if path:
            self._session.open(path)

    def new_cell(self, template: str) -> None:
        if path := self._ask_where("Save the new cell", "my_cell", {_CELLS: CELL_SUFFIX}):
            self._attempt(lambda: self._session.own_cell.create(template, path))

    def save_model(self) -> None:
        entry = self._session.open_models.current
        open_models = self._session.open_models
        if entry and (path := self._ask_where("Save the model", "model", {_MODELS: SUFFIX})):
            model = entry.model

            def done(_: None) -> None:
                open_models.mark_saved(entry, model, path)
                self._remember(str(path))

            self._write_aside(path, lambda _: save_model(model, path), done)

    def close_model(self) -> None:
        if entry := self._session.open_models.current:
            answer = Button.Discard
            if entry.unsaved:
                answer = dialogs.ask_to_save(self._parent, f"the model “{entry.name}”", several=False)
            if answer == Button.Discard or (answer == Button.Save and self._save_at_once(entry)):
                self._session.training.let_go(entry)
                self._session.open_models.remove(entry)

    def export_table(self, name: str, write: Callable[[Path], object]) -> None:
        if path := self._ask_where_to_export(name, ["csv"]):
            self._attempt(lambda: write(path))

    def export_plots(self, paint: Callable[[Path], Callable[[], None]] | None) -> None:
        def paint_then_write(path: Path) -> None:
            write = paint(path) if paint else lambda: None
            self._write_aside(path, lambda _: write())

        if path := self._ask_where_to_export("plots", FORMATS):
            self._attempt(lambda: paint_then_write(path))

    def export_slowly(self, name: str, write: Callable[[Path, Progress], object], formats: Iterable[str]) -> None:
        """Off the GUI thread, for what may be as large as the treebank."""
        if path := self._ask_where_to_export(name, formats):
            self._write_aside(path, partial(write, path))

    def export_tree(self, theme: Theme) -> None:
        scene = self._session.scene(self._session.focus.active)

        def write(path: Path, _progress: Progress) -> None:
            if scene and path.suffix.lower() == ".graphml":
                write_graphml(scene.inspection or scene.tree, path)
            elif scene:
                export_tree(path, scene, theme)

        self.export_slowly("tree", write, (*FORMATS, "graphml"))

    def export_trees(self, only_labelled: bool) -> None:
        book = self._session.labelling.book
        trees = book.trees.take(book.labelled()) if only_labelled else book.trees
        self.export_slowly("labels" if only_labelled else "trees", partial(write_treebank, trees), ["txt"])

    def export_scores(self) -> None:
        """With the model whose marks the list shows."""
        corpus = self._session.sentences.corpus
        trees = corpus.treebank
        model = self._session.sentences.main.model
        if model is None:
            return

        def write(path: Path, progress: Progress) -> None:
            inputs = files_of(corpus.source)
            check_output(path, table_kind(path), inputs)
            write_table(labelled_table(model, corpus.imported, trees, progress=progress), path, inputs)

        is_workbook = table_kind(corpus.source) is FileKind.WORKBOOK
        self.export_slowly("scores", write, ["xlsx", "csv"] if is_workbook else ["csv", "xlsx"])

    def open_variants(self) -> None:
        if path := QFileDialog.getOpenFileName(self._parent, "Open variants", self._folder(), _VARIANTS)[0]:
            self._session.open_variants(path)

    def save_variants(self) -> bool:
        return self._save("variants", {_VARIANTS: variants.SUFFIX}, self._session.pins.save)

    def settle_unsaved(self) -> bool:
        """Finishes any writing, and asks about whatever is not saved. Returns whether the window may close."""
        if not self._session.progress_jobs.finish(_WRITING):
            return False  # so that the user sees what failed
        unsaved = self._session.open_models.unsaved
        for place, entry in enumerate(unsaved):
            answer = dialogs.ask_to_save(self._parent, f"the model “{entry.name}”", several=place < len(unsaved) - 1)
            if answer == Button.NoToAll:
                break
            if answer != Button.Discard and not (answer == Button.Save and self._save_at_once(entry)):
                return False
        if self._session.pins.unsaved:
            answer = dialogs.ask_to_save(self._parent, "the pinned variants", several=False)
            if answer != Button.Discard and not (answer == Button.Save and self.save_variants()):
                return False
        if not all(map(self._settle_labels, self._session.labelling.retry_saving())):
            return False
        for entry in unsaved:
            entry.drop_backup()
        return True

    def _write_aside(
        self, path: Path, write: Callable[[Progress], object], done: Callable[..., None] = lambda _: None
    ) -> None:
        title = f"{_WRITING} {path.name}…"
        self._session.progress_jobs.finish(title)  # or this one would be taken for a repeat, and dropped
        self._session.progress_jobs.start(title, write, done)

    def _save_at_once(self, entry: Entry) -> bool:
        return self._save("model", {_MODELS: SUFFIX}, partial(self._session.open_models.save, entry))

    def _settle_labels(self, book: LabelBook) -> bool:
        what = f"your labels for {Path(book.original.source).name}, which could not be stored, as a file"
        answer = dialogs.ask_to_save(self._parent, what, several=False)
        write = partial(write_treebank, book.changed())
        return answer == Button.Discard or (
            answer == Button.Save and self._save("labels", {"TXT (*.txt)": ".txt"}, write)
        )

    def _ask_where_to_export(self, name: str, formats: Iterable[str]) -> Path | None:
        return self._ask_where(f"Export the {name}", name, {f"{one.upper()} (*.{one})": f".{one}" for one in formats})

    def _save(self, name: str, suffixes: dict[str, str], write: Callable[[Path], object]) -> bool:
        path = self._ask_where(f"Save the {name}", name, suffixes)
        if not (path and self._attempt(lambda: write(path))):
            return False
        self._remember(str(path))
        return True

    def _ask_where(self, title: str, name: str, suffixes: dict[str, str]) -> Path | None:
        """The dialog adds the suffix itself, so that it asks before replacing the file that is really written."""
        dialog = QFileDialog(self._parent, title, self._folder(), ";;".join(suffixes))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(suffixes.values())))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
        dialog.selectFile(name)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        open_files = files_of(self._session.labelling.book.original.source)
        return path if path and self._attempt(lambda: check_not_an_input(path, open_files)) else None

    def _attempt(self, write: Callable[[], object]) -> bool:
        try:
            write()
        except Exception as error:  # whatever the cause, it must not pass for saved
            self._session.failed.emit(error)
            return False
        return True

    def _folder(self) -> str:
        return str(Path(self.recent[0]).parent) if self.recent else ""

    def _remember(self, path: str) -> None:
        if path not in (*NAMED_TREEBANKS, *EXERCISES, *bundled_models()):
            self._preferences.setValue(
                "recent", list(dict.fromkeys([str(Path(path).absolute()), *self.recent]))[:_MOST_RECENT]
            )
