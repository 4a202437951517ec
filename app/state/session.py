"""Everything one window holds, and the rules that tie its parts together."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from psygnal import Signal

from ...engine import (
    Model,
    Predictor,
    Tree,
    add_spelling,
    download_treebank,
    load_model,
    load_variants,
    parse_text,
)
from ...engine.data.download import treebank_path
from ...engine.data.variants import SUFFIX as VARIANTS
from ...engine.networks.network import TrainedModel
from ...engine.networks.own_cells import CELL_SUFFIX
from ...engine.progress import Progress
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import NAMED_TREEBANKS
from ...engine.readers.remembered import recall
from ...engine.readiness import Device, choose_device, compile_aside, kernels_compiled, load_kernels
from ...engine.tasks.model_files import DEFAULT_MODEL, bundled_models
from ...engine.tasks.registry import task_named
from ...engine.tasks.sentiment.predictor import SentimentPredictor
from ...engine.tensor_files import SUFFIX
from ...engine.training.checkpoints import Summary
from .analysis import Analysis
from .corpus import Corpus
from .editor import Editor
from .explainer import Explainer
from .focus import Draft, Focus
from .jobs import Jobs
from .labelling import Labelling
from .marks import Marks
from .model_view import ModelView
from .notices import Notice, Notices
from .open_models import Entry, OpenModels
from .opening import Opener
from .overlay import Overlay
from .own_cell import OwnCell
from .pins import Pins
from .progress_jobs import ProgressJobs
from .scene import Scene
from .sentences import Sentences
from .training import Training

_PLAIN = ReadOptions()


class Session:
    failed = Signal(BaseException)
    file_used = Signal(str)
    changed = Signal()
    became_ready = Signal()
    models_synced = Signal()  # for whatever follows the weights on screen; it comes twice a second during a run

    def __init__(self, wake: Callable[[], object]) -> None:
        self.jobs = Jobs(self.failed.emit, wake)
        self.notices = Notices()
        self.open_models = OpenModels()
        self.progress_jobs = ProgressJobs(self.jobs, self.notices, self.failed.emit)
        self.sentences = Sentences(self.jobs)
        self.focus = Focus(self.jobs)
        self.training = Training(self.progress_jobs, self.open_models, self.notices, self.failed.emit)
        self.overlay = Overlay(self.jobs, self.open_models, self.training, self.focus)
        self.ready = False  # whether the kernels are loaded; until then, only gold labels show
        self.device: Device | None = None
        self._closing = threading.Event()
        self._kernels_loaded = threading.Event()
        self.editor = Editor(self.jobs, self.focus)
        self.pins = Pins(self.jobs, self.open_models, self.training)
        self.explainer = Explainer(self.jobs, self.focus)
        self.labelling = Labelling(self.editor, self.focus, self.sentences, self.notices)
        self.analysis = Analysis(self.jobs, self.open_models, self.training, self.sentences)
        self.opener = Opener(self.progress_jobs, self.notices, self._kernels_loaded)
        self.own_cell = OwnCell(self.jobs, self.notices, self.training, self.train)
        self._opened = ("sample", _PLAIN)
        self.opener.opened.connect(self._take_corpus)
        self.opener.gave_up.connect(self._fall_back)
        self.labelling.labelled.connect(self.analysis.refresh)
        self.open_models.changed.connect(self.sync_models)
        self.training.changed.connect(self.sync_models)
        self.models_synced.connect(self.explainer.refresh)
        self.training.advanced.connect(self.focus.receive)

    def start(self, path: str | None = None, model: str = DEFAULT_MODEL, options: ReadOptions = _PLAIN) -> None:
        data = "sst" if treebank_path().exists() else "sample"
        if path and path.endswith((VARIANTS, CELL_SUFFIX)):
            self.open(path)
        elif path and path.endswith(SUFFIX):
            model = path
        elif path:
            data = path
        self.open_treebank(data, options)
        self._load_kernels()
        others = [name for name in bundled_models() if name != model]

        def add_others(models: list[TrainedModel]) -> None:
            self.open_models.entries += [
                Entry(_model_name(name), one) for name, one in zip(others, models, strict=True)
            ]
            self.open_models.choose(self.open_models.current or self.open_models.entries[0])

        def load_others() -> None:
            self.jobs.submit("parser", lambda: parse_text("Sentree is ready."), lambda _: None)
            self.jobs.submit("models", lambda: [load_model(name) for name in others], add_others)

        self.open_model(model)
        self.became_ready.connect(load_others)
        self.use_device(self.training.device)

    def open(self, path: str) -> None:
        suffix = Path(path).suffix
        if suffix == SUFFIX:
            self.open_model(path)
        elif suffix == CELL_SUFFIX:
            self.own_cell.open(Path(path))
        elif suffix == VARIANTS:
            self.open_variants(path)
        else:
            self.open_treebank(path)

    def open_variants(self, path: str) -> None:
        def done(trees: list[Tree]) -> None:
            self.pins.pin(*trees, already_kept=True)
            self.file_used.emit(path)

        self.jobs.submit(f"open {path}", lambda: load_variants(path), done)

    def open_model(self, path: str) -> None:
        def done(model: Predictor) -> None:
            self.open_models.add(Entry(_model_name(path), model))
            self.file_used.emit(path)

        self.jobs.submit(f"open {path}", lambda: load_model(path), done)

    def open_treebank(
        self, data: str, options: ReadOptions = _PLAIN, then: Callable[[], object] = lambda: None
    ) -> None:
        self.opener.open(data, options, then)

    def import_again(self) -> None:
        data, options = self._opened
        self.opener.open(data, replace(options, skip_bad=False), ask=True)

    def get_treebank(self) -> None:
        """Downloads the Stanford treebank unless it is here, and opens it."""

        def work(progress: Progress) -> Path:
            return download_treebank(progress=progress)

        self.progress_jobs.start("Downloading the treebank…", work, lambda _: self.open_treebank("sst"))

    def add_spelling(self) -> None:
        if (entry := self.open_models.current) is None:
            return
        model = Model.required(entry.model)
        device = self.training.device
        self.progress_jobs.start(
            "Fitting a spelling model…",
            lambda progress: add_spelling(model, device=device, progress=progress),
            lambda spelled: self.open_models.add(Entry(f"{entry.name}, with spelling", spelled, unsaved=True)),
        )

    def scene(self, model_view: ModelView) -> Scene | None:
        focus = self.focus
        if focus.tree is None:
            return None
        unknown = frozenset(model_view.model.unknown_words(focus.tree) if model_view.model else ())
        contributions = self.explainer.contributions[model_view].value
        classes = focus.gold_classes if focus.tree.has_labels else self.labelling.classes
        scene = Scene(focus.tree, classes, model_view.inspection, focus.colouring, contributions, unknown, focus.folded)
        return replace(scene, unit=focus.unit, rival=focus.rival_of(model_view))

    def show_sentence(self, index: int, node: int | None = None) -> None:
        corpus = self.sentences.corpus
        tree = corpus.sentence(index)
        self.editor.open(Draft(tree, tree.root if node is None else node, index, corpus.treebank.classes))

    def use_device(self, name: str) -> None:
        def done(device: Device) -> None:
            self.training.device = name
            self.device = device
            self.changed.emit()

        def failed(error: BaseException) -> None:
            self.failed.emit(error)
            self.changed.emit()

        self.jobs.submit("device", lambda: choose_device(name), done, failed)

    def train(self, one_step: bool = False) -> None:
        """Goes on with a paused run, or starts a new one."""
        training = self.training
        if training.run and training.active:
            training.rewind(None)
            if one_step:
                training.run.step()
            else:
                training.run.resume()
        else:
            training.start(self.sentences.corpus, one_step=one_step)

    def resume(self, run: Summary) -> None:
        def go_on() -> None:
            self.training.resume_from(run, self.sentences.corpus)

        task = task_named(run.settings.task)
        if task.model_class.reads_trees:
            self.open_treebank(run.source, recall(run.source) or ReadOptions(classes=run.classes), go_on)
        elif run.source in NAMED_TREEBANKS:
            self.open_treebank(run.source, then=go_on)
        else:
            self.opener.open_examples(run.source, task.name, run.settings.level, go_on)

    def sync_models(self) -> None:
        """Points the trees and the list at the weights that the user is looking at."""
        if not self.ready:
            return
        self._show_entry(self.open_models.current, self.focus.main, self.sentences.main)
        self._show_entry(self.open_models.compared, self.focus.other, self.sentences.other)
        if shown := self.focus.main.model:
            if self.labelling.active and not self.labelling.possible:
                self.labelling.turn(False)
            self.editor.verbatim = shown.reads_verbatim
        self.models_synced.emit()

    def close(self) -> None:
        self._closing.set()
        self.training.stop(wait=True)
        self.progress_jobs.cancel_all()
        self.jobs.close()

    def _show_entry(self, entry: Entry | None, model_view: ModelView, marks: Marks) -> None:
        model = self.training.shown_model(entry) if entry else None
        live = self.training.live_run(entry)
        self.focus.look_through(model_view, model, live)
        # A list that has to be worked out in full cannot keep up with a run.
        if not (live and self.sentences.needed_in_full):
            has_marks = model and model.reads_trees and not self.sentences.corpus.examples
            marks.use(SentimentPredictor.required(model) if model and has_marks else None)

    def _take_corpus(self, corpus: Corpus) -> None:
        data = self.opener.data
        self._opened = (data, self.opener.options)
        if corpus.examples or self.sentences.corpus.examples:
            self.labelling.turn(False)
            self.training.suit(corpus.examples)
        self.focus.corpus = corpus
        self.sentences.open(corpus)
        self.sync_models()
        self.show_sentence(0)
        self.file_used.emit(data)
        if data == "sample":
            text = "This is a small, model-labelled sample. The Stanford treebank has 11,855 sentences."
            self.notices.post_underneath("treebank", Notice(text, "Get the treebank", self.get_treebank))
        self.changed.emit()

    def _fall_back(self) -> None:
        """The window is never left empty."""
        if self.focus.tree is None and self.opener.data != "sample":
            self.open_treebank("sample")

    def _load_kernels(self) -> None:
        first_time = not kernels_compiled()

        def work() -> None:
            if first_time:
                compile_aside(self._closing)
            if not self._closing.is_set():
                load_kernels()

        def done(_: None) -> None:
            self._kernels_loaded.set()
            self.ready = True
            self.pins.ready = True
            self.analysis.ready = True
            self.editor.become_ready()
            self.notices.withdraw("compile")
            self.sync_models()
            self.changed.emit()
            self.became_ready.emit()

        if first_time:
            text = "Compiling for this processor, once. Gold labels are shown until predictions are ready."
            self.notices.post("compile", Notice(text, progress=lambda: None))
        self.jobs.submit("kernels", work, done)


def _model_name(path: str) -> str:
    return f"{path} (bundled)" if path in bundled_models() else Path(path).name
