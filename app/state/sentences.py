"""The open treebank as a list to search, with the predicted class of the sentences in sight."""

import re

import numpy as np
from numpy.typing import NDArray

from ...engine import Treebank
from ...engine.treebank.trees import UNLABELLED
from .events import Event
from .jobs import Jobs
from .marks import Marks

# The treebank writes "is n't" and "good ,"; people type "isn't" and "good,".
_DETACHED = re.compile(r" (?=n't|'|[,.;:!?])")
_PAGE = 48
_BULK = 1000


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
        self.opened: Event[[]] = Event()
        self.rows_changed: Event[[]] = Event()
        self.marks_changed: Event[[]] = Event()
        self.corpus = Corpus(Treebank.of([]))
        self.query = self.split = ""
        self.only_disagreements = False
        self.rows = self._matching = self.corpus.find("", "")  # the trees that pass the filter
        self.main, self.other = Marks("marks", jobs, self._take_marks), Marks("other marks", jobs, self._take_marks)

    @property
    def compared(self) -> float:
        """The share of the matching sentences that both models have read."""
        return float((self.main.fresh & self.other.fresh)[self._matching].mean()) if len(self._matching) else 1.0

    def open(self, corpus: Corpus) -> None:
        self.corpus = corpus
        for marks in (self.main, self.other):
            marks.open(corpus.treebank)
        self.filter("", "", only_disagreements=False)
        self.opened.emit()

    def filter(self, query: str, split: str, only_disagreements: bool) -> None:
        self.query, self.split, self.only_disagreements = query, split, only_disagreements
        self._matching = self.corpus.find(query, split)
        self._list()

    def want_marks(self, row: int) -> None:
        """Predicts only around the rows being drawn, so a treebank's size costs nothing."""
        for marks in (self.main, self.other):
            if not marks.fresh[self.rows[row]]:
                marks.want(self.rows[max(0, row - _PAGE // 4) : row + _PAGE])

    def _take_marks(self) -> None:
        if self.only_disagreements:
            self.only_disagreements = self.other.model is not None
            self._list()
        self.marks_changed.emit()

    def _list(self) -> None:
        self.rows = rows = self._matching
        if self.only_disagreements:
            ours, theirs = self.main.labels[rows], self.other.labels[rows]
            self.rows = rows[(ours != theirs) & (ours != UNLABELLED) & (theirs != UNLABELLED)]
            for marks in (self.main, self.other):
                if len(stale := rows[~marks.fresh[rows]]):
                    marks.want(stale[:_BULK], in_bulk=True)
        self.rows_changed.emit()
