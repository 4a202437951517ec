"""Opens data: at once if it is clean trees or was read before, and otherwise after showing what was understood."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from psygnal import Signal

from ...engine import InputError, read_examples
from ...engine.errors import options_in
from ...engine.progress import Progress
from ...engine.readers.importing import Imported, import_survey, split_overlap
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import check_kind, locate
from ...engine.readers.remembered import recall, remember
from ...engine.readers.survey import Survey, survey
from ...engine.tasks.registry import TASKS, task_for_file
from .corpus import Corpus, ExampleCorpus
from .notices import Notice, Notices
from .progress_jobs import ProgressJobs

_PLAIN = ReadOptions()


class Opener:
    asked = Signal()
    surveyed = Signal()
    opened = Signal(Corpus)
    gave_up = Signal()
    unplaced_asked = Signal()

    def __init__(self, progress_jobs: ProgressJobs, notices: Notices, kernels_ready: threading.Event) -> None:
        self._progress_jobs = progress_jobs
        self._notices = notices
        self._kernels_ready = kernels_ready
        self.data = ""
        self.options = _PLAIN  # of what is being opened
        self.found: Survey | None = None  # while the user is looking at it
        self._then: Callable[[], object] = lambda: None
        self._job_title = ""

    def open(
        self, data: str, options: ReadOptions = _PLAIN, then: Callable[[], object] = lambda: None, ask: bool = False
    ) -> None:
        options = replace(options, my_labels=False)  # the window lays them over the file itself
        if task := task_for_file(data):
            self.open_examples(data, task.name, None, then, options)
            return
        known = recall(data) if options == _PLAIN else None
        self.data = data
        self.options = known or options
        self._then = then
        self.found = None

        def done(found: Survey) -> None:
            self.found = found
            unsettled = found.question or found.doubt or (found.problems and not found.options.skip_bad)
            if ask or unsettled or (found.facts and not known):
                self.asked.emit()
            else:
                self.accept()

        self._survey(done)

    def open_examples(
        self, data: str, task: str, level: str | None, then: Callable[[], object], options: ReadOptions = _PLAIN
    ) -> None:
        self.data = data
        self.options = options
        self._then = then
        self.found = None

        def work(progress: Progress) -> tuple[Corpus, list[str]]:
            examples = read_examples(data, task, level, progress=progress, **asdict(options))
            told = (
                f"{len(examples):,} examples for {TASKS[task].activity}. Press Train, or choose a model for that task."
            )
            return ExampleCorpus(examples, options), [told]

        self._start(work, self._finish)

    def change(self, options: ReadOptions) -> None:
        def done(found: Survey) -> None:
            self.found = found
            self.surveyed.emit()

        self.options = options
        self.found = None
        self._survey(done)

    def accept(self) -> None:
        """Goes on with the good lines of what the user has seen."""
        if (found := self.found) is None:
            return
        data = self.data
        self.found = None

        def work(progress: Progress) -> tuple[Corpus, list[str]]:
            while found.records and not self._kernels_ready.wait(0.05):
                progress(0)
            imported = import_survey(replace(found, options=replace(found.options, skip_bad=True)), progress=progress)
            if found.facts or recall(data) or replace(found.options, classes=None, skip_bad=False) != _PLAIN:
                with suppress(Exception):  # it will only have to ask again
                    remember(data, found.options)
            corpus = Corpus(imported, found.options)
            return corpus, _notes(imported, found, corpus)

        self._start(work, self._finish)

    def reject(self) -> None:
        self._progress_jobs.cancel(self._job_title)
        self.found = None
        self.gave_up.emit()

    def _finish(self, outcome: tuple[Corpus, list[str]]) -> None:
        corpus, notes = outcome
        self._notices.withdraw("treebank")
        if notes:
            button = "Show them" if corpus.book.unplaced else ""
            self._notices.post("treebank", Notice(" ".join(notes), button, self.unplaced_asked.emit))
        self.opened.emit(corpus)
        self._then()

    def _survey(self, done: Callable[[Survey], None]) -> None:
        data = self.data
        options = self.options

        def work(progress: Progress) -> Survey:
            check_kind(data)
            try:
                return survey(data, options, progress)
            except InputError as error:
                can_be_settled = error.problems or options_in(error.text) or options != _PLAIN
                if not can_be_settled or not locate(data).exists():
                    raise
                return Survey(data, "", options, question=error.text)  # such as the encoding, which can be chosen

        self._start(work, done)

    def _start(self, work: Callable[[Progress], object], done: Callable[..., None]) -> None:
        self._progress_jobs.cancel(self._job_title)
        self._job_title = f"Opening {Path(self.data).name}…"
        self._progress_jobs.start(self._job_title, work, done, ended=self._see_if_over)

    def _see_if_over(self) -> None:
        if not (self.found or self._progress_jobs.running(self._job_title)):
            self.gave_up.emit()


def _notes(imported: Imported, found: Survey, corpus: Corpus) -> list[str]:
    notes = list(imported.notes[len(found.facts) :])
    book = corpus.book
    if found.source != "sst":  # training tells of its few shared sentences; every launch need not
        notes.append(split_overlap(imported.trees))
    if imported.skipped:
        late = [problem for problem in imported.skipped if problem not in found.problems][:3]
        notes += [
            f"Bad lines left out: {len(imported.skipped):,}.",
            *(f"Line {one.line}: {one.cause}." for one in late),
        ]
    notes.append(book.summary)
    return [note for note in (*notes, corpus.trouble) if note]
