"""The open treebank as a list to search, with the predicted class of the sentences in sight."""

import re

import numpy as np
from numpy.typing import NDArray

from ...engine import Model, Treebank
from ...engine.treebank.trees import UNLABELLED
from .events import Event
from .jobs import Jobs

# The treebank writes "is n't" and "good ,"; people type "isn't" and "good,".
_DETACHED = re.compile(r" (?=n't|'|[,.;:!?])")
_PAGE = 64


def _searchable(text: str) -> str:
    return _DETACHED.sub("", text.casefold().replace("’", "'"))


class Corpus:
    """A treebank with its texts spelled out. Slow to make, so made off the GUI thread."""

    def __init__(self, treebank: Treebank) -> None:
        self.treebank = treebank
        self.texts = treebank.texts()
        self.gold = treebank.labels[treebank.roots]
        self._searchable = [_searchable(text) for text in self.texts]

    def find(self, query: str, split: str) -> NDArray[np.intp]:
        span, wanted = self.treebank.splits.get(split, range(len(self.texts))), _searchable(" ".join(query.split()))
        texts = enumerate(self._searchable[span.start : span.stop], span.start)
        return np.array([index for index, text in texts if wanted in text], np.intp)


class Sentences:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.corpus = Corpus(Treebank.of([]))
        self.query = self.split = ""
        self.rows = self.corpus.find("", "")  # the trees that pass the filter
        self.predicted = np.empty(0, np.intp)  # for each tree; an earlier model's until the present one's arrives
        self._fresh = np.empty(0, np.bool_)
        self._model: Model | None = None
        self.opened: Event[[]] = Event()
        self.rows_changed: Event[[]] = Event()
        self.marks_changed: Event[[]] = Event()

    @property
    def predicted_classes(self) -> int:
        return self._model.classes if self._model else 0

    def open(self, corpus: Corpus) -> None:
        self._jobs.cancel("marks")
        self.corpus = corpus
        self.predicted, self._fresh = np.full(len(corpus.texts), UNLABELLED), np.zeros(len(corpus.texts), np.bool_)
        self.filter("", "")
        self.opened.emit()

    def filter(self, query: str, split: str) -> None:
        self.query, self.split, self.rows = query, split, self.corpus.find(query, split)
        self.rows_changed.emit()

    def predict_with(self, model: Model) -> None:
        if model is not self._model:
            self._jobs.cancel("marks")
            if model.classes != self.predicted_classes:
                self.predicted[:] = UNLABELLED
            self._model, self._fresh[:] = model, False
            self.marks_changed.emit()

    def want_mark(self, row: int) -> None:
        """Predicts only around the rows being drawn, so a treebank's size costs nothing."""
        model, treebank = self._model, self.corpus.treebank
        if model is None or self._fresh[self.rows[row]] or self._jobs.pending("marks"):
            return
        trees = self.rows[max(0, row - _PAGE // 4) : row + _PAGE]

        def done(labels: NDArray[np.intp]) -> None:
            self.predicted[trees], self._fresh[trees] = labels, True
            self.marks_changed.emit()

        def work() -> NDArray[np.intp]:
            return model.predict(treebank.take(trees), device="cpu", threads=1).root_labels

        self._jobs.submit("marks", work, done, quick=True)
