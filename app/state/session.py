"""Everything one window holds, and the rules that tie its parts together."""

import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...engine import (
    Model,
    Tree,
    add_spelling,
    download_treebank,
    load_model,
    load_variants,
    parse_text,
)
from ...engine.data.download import treebank_path
from ...engine.data.variants import SUFFIX as VARIANTS
from ...engine.progress import Progress
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import NAMED_TREEBANKS
from ...engine.readers.remembered import recall
from ...engine.readiness import Device, choose_device, compile_aside, kernels_compiled, load_kernels
from ...engine.tasks.model_files import DEFAULT_MODEL, bundled_models
from ...engine.tasks.sentiment.model import for_sentiment
from ...engine.tensor_files import SUFFIX
from ...engine.training.checkpoints import Summary
from ..drawing.scene import Scene
from .analysis import Analysis
from .atlas import Atlas
from .chores import Chores
from .corpus import Corpus
from .editor import Editor
from .events import Event
from .explainer import Explainer
from .focus import Draft, Focus
from .jobs import Jobs
from .labelling import Labelling
from .lens import Lens
from .notices import Notice, Notices
from .opening import Opener
from .outputs import Outputs
from .overlay import Overlay
from .pins import Pins
from .sentences import Sentences
from .shelf import Entry, Shelf
from .training import Training

_PLAIN = ReadOptions()


class Session:
    def __init__(self, wake: Callable[[], object]) -> None:
        self.failed: Event[[BaseException]] = Event()
        self.file_used: Event[[str]] = Event()
        self.changed: Event[[]] = Event()
        self.became_ready: Event[[]] = Event()
        self.jobs, self.notices, self.shelf = Jobs(self.failed.emit, wake), Notices(), Shelf()
        self.chores = Chores(self.jobs, self.notices, self.failed.emit)
        self.sentences, self.focus = Sentences(self.jobs), Focus(self.jobs)
        self.training = Training(self.chores, self.shelf, self.notices, self.failed.emit)
        self.overlay = Overlay(self.jobs, self.shelf, self.training, self.focus)
        self.ready = False  # whether the kernels are loaded; until then, only gold labels show
        self.device: Device | None = None
        self._closing, self._kernels_loaded = threading.Event(), threading.Event()
        self.editor, self.pins = Editor(self.jobs, self.focus), Pins(self.jobs, self.shelf, self.training)
        self.explainer = Explainer(self.jobs, self.focus)
        self.labelling = Labelling(self.editor, self.focus, self.sentences, self.notices)
        self.analysis = Analysis(self.jobs, self.shelf, self.training, self.sentences)
        self.atlas = Atlas(self.jobs, self.focus, self.sentences)
        self.outputs = Outputs(self.jobs, self.chores, self.focus)
        self.opener = Opener(self.chores, self.notices, self._kernels_loaded)
        self._opened = ("sample", _PLAIN)
        self.opener.opened.connect(self._take_corpus)
        self.opener.gave_up.connect(self._fall_back)
        self.labelling.labelled.connect(self.analysis.refresh)
        self.shelf.changed.connect(self.aim)
        self.training.changed.connect(self.aim)
        self.training.advanced.connect(self.focus.receive)

    def start(self, path: str | None = None, model: str = DEFAULT_MODEL, options: ReadOptions = _PLAIN) -> None:
        data = "sst" if treebank_path().exists() else "sample"
        if path and path.endswith(VARIANTS):
            self.open_variants(path)
        elif path:
            data, model = (data, path) if path.endswith(SUFFIX) else (path, model)
        self.open_treebank(data, options)
        self._load_kernels()
        others = [name for name in bundled_models() if name != model]

        def shelve_others(models: list[Model]) -> None:
            self.shelf.entries += [Entry(_model_name(name), one) for name, one in zip(others, models, strict=True)]
            self.shelf.choose(self.shelf.current or self.shelf.entries[0])

        def load_others() -> None:
            self.jobs.submit("parser", lambda: parse_text("Sentree is ready."), lambda _: None)
            self.jobs.submit("models", lambda: [load_model(name) for name in others], shelve_others)

        self.open_model(model)
        self.became_ready.connect(load_others)
        self.use_device(self.training.device)

    def open(self, path: str) -> None:
        {SUFFIX: self.open_model, VARIANTS: self.open_variants}.get(Path(path).suffix, self.open_treebank)(path)

    def open_variants(self, path: str) -> None:
        def done(trees: list[Tree]) -> None:
            self.pins.pin(*trees, already_kept=True)
            self.file_used.emit(path)

        self.jobs.submit(f"open {path}", lambda: load_variants(path), done)

    def open_model(self, path: str) -> None:
        def done(model: Model) -> None:
            self.shelf.add(Entry(_model_name(path), model))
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

        self.chores.start("Downloading the treebank…", work, lambda _: self.open_treebank("sst"))

    def add_spelling(self) -> None:
        if (entry := self.shelf.current) is None:
            return
        model, device = for_sentiment(entry.model), self.training.device
        self.chores.start(
            "Fitting a spelling model…",
            lambda progress: add_spelling(model, device=device, progress=progress),
            lambda spelled: self.shelf.add(Entry(f"{entry.name}, with spelling", spelled, unsaved=True)),
        )

    def scene(self, lens: Lens) -> Scene | None:
        focus = self.focus
        if focus.tree is None:
            return None
        unknown = frozenset(lens.model.unknown_words(focus.tree) if isinstance(lens.model, Model) else ())
        contributions = self.explainer.contributions[lens].value
        classes = focus.gold_classes if max(focus.tree.labels) >= 0 else self.labelling.classes
        return Scene(
            focus.tree, classes, lens.inspection, focus.colouring, contributions, unknown, focus.folded, lens.steps
        )

    def show_sentence(self, index: int, node: int | None = None) -> None:
        treebank = self.sentences.corpus.treebank
        tree = treebank[index]
        self.editor.open(Draft(tree, tree.root if node is None else node, index, treebank.classes))

    def use_device(self, name: str) -> None:
        def done(device: Device) -> None:
            self.training.device, self.device = name, device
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
            (training.run.step if one_step else training.run.resume)()
        else:
            training.start(self.sentences.corpus, one_step=one_step)

    def resume(self, run: Summary) -> None:
        def go_on() -> None:
            self.training.resume_from(run, self.sentences.corpus)

        if run.task == "sentiment":
            self.open_treebank(run.source, recall(run.source) or ReadOptions(classes=run.classes), go_on)
        elif run.source in NAMED_TREEBANKS:
            self.open_treebank(run.source, then=go_on)
        else:
            self.opener.open_examples(run.source, run.task, run.level, go_on)

    def aim(self) -> None:
        """Points the trees and the list at the weights that the user is looking at."""
        if not self.ready:
            return
        sides = zip((self.shelf.current, self.shelf.compared), (self.focus.main, self.focus.other), strict=True)
        for (entry, lens), marks in zip(sides, (self.sentences.main, self.sentences.other), strict=True):
            model, live = self.training.shown_model(entry) if entry else None, self.training.live_run(entry)
            self.focus.look_through(lens, model, live)
            # A list that has to be worked out in full cannot keep up with a run.
            if not (live and self.sentences.needed_in_full):
                marks.use(model if isinstance(model, Model) else None)
        if shown := self.focus.main.model:
            task, level = shown.settings.task, shown.settings.level
            if self.labelling.active and not self.labelling.possible:
                self.labelling.turn(False)
            self.editor.verbatim = task == "seq2seq" or (task, level) == ("lm", "char")
        for follower in (self.overlay, self.explainer, self.pins, self.analysis, self.atlas, self.outputs):
            follower.refresh()

    def close(self) -> None:
        self._closing.set()
        self.training.stop(wait=True)
        self.chores.cancel_all()
        self.jobs.close()

    def _take_corpus(self, corpus: Corpus) -> None:
        self._opened = data, _ = self.opener.data, self.opener.options
        if corpus.examples or self.sentences.corpus.examples:
            self.labelling.turn(False)
            self.training.suit(corpus.examples)
        self.focus.corpus = corpus
        self.sentences.open(corpus)
        self.explainer.treebank = corpus.book.original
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
            self.ready = self.pins.ready = self.analysis.ready = True
            self.editor.become_ready()
            self.notices.withdraw("compile")
            self.aim()
            self.changed.emit()
            self.became_ready.emit()

        if first_time:
            text = "Compiling for this processor, once. Gold labels are shown until predictions are ready."
            self.notices.post("compile", Notice(text, progress=lambda: None))
        self.jobs.submit("kernels", work, done)


def _model_name(path: str) -> str:
    return f"{path} (bundled)" if path in bundled_models() else Path(path).name
