"""The open treebank as a list to search, with the predicted class of the sentences in sight."""

import numpy as np

from ...engine import Treebank
from ...engine.data.trees import UNLABELLED
from .corpus import Corpus
from .events import Event
from .jobs import Jobs
from .marks import Marks

VIEWS = {"file": "in order", "queue": "least certain first", "mine": "labelled by you"}

_PAGE = 48
_BULK = 1000


class Sentences:
    def __init__(self, jobs: Jobs) -> None:
        self.opened: Event[[]] = Event()
        self.rows_changed: Event[[]] = Event()
        self.marks_changed: Event[[]] = Event()
        self.corpus = Corpus(Treebank.of([]))
        self.query = self.split = ""
        self.only_disagreements = False
        self.view = "file"
        self.rows = self._matching = self.corpus.find("", "")  # the trees that pass the filter
        self.main, self.other = Marks("marks", jobs, self._take_marks), Marks("other marks", jobs, self._take_marks)

    @property
    def needed_in_full(self) -> tuple[Marks, ...]:
        """The marks that the list depends on, beyond those in sight."""
        return (
            (self.main, self.other)
            if self.only_disagreements
            else (self.main,)
            if self.view == "queue" and self.main.model
            else ()
        )

    @property
    def share_read(self) -> float:
        fresh = [marks.fresh[self._matching] for marks in self.needed_in_full]
        return float(np.all(fresh, axis=0).mean()) if fresh and len(self._matching) else 1.0

    def open(self, corpus: Corpus) -> None:
        self.corpus, self.view = corpus, "file"
        for marks in (self.main, self.other):
            marks.open(corpus.treebank)
        self.filter("", "", only_disagreements=False)
        self.opened.emit()

    def filter(self, query: str, split: str, only_disagreements: bool) -> None:
        self.query, self.split, self.only_disagreements = query, split, only_disagreements
        self._matching = self.corpus.find(query, split)
        self._list()

    def show_view(self, view: str) -> None:
        self.view = view
        self._list()

    def take_change(self, place: int) -> None:
        """Of one sentence, which may be new. The queue keeps its order meanwhile."""
        added = place >= len(self.main.labels)
        for marks in (self.main, self.other):
            marks.follow(self.corpus.treebank, place)
        if added or self.view == "mine":
            self.filter(self.query, self.split, self.only_disagreements)
        self.marks_changed.emit()

    def want_marks(self, row: int) -> None:
        """Predicts only around the rows being drawn, so a treebank's size costs nothing."""
        for marks in (self.main, self.other):
            if not marks.fresh[self.rows[row]]:
                marks.want(self.rows[max(0, row - _PAGE // 4) : row + _PAGE])

    def _take_marks(self) -> None:
        if self.needed_in_full:
            self.only_disagreements &= self.other.model is not None
            self._list()
        self.marks_changed.emit()

    def _list(self) -> None:
        rows = self._matching
        for marks in self.needed_in_full:
            if len(stale := rows[~marks.fresh[rows]]):
                marks.want(stale[: max(_BULK, len(rows) // 30)], in_bulk=True)
        if self.only_disagreements:
            ours, theirs = self.main.labels[rows], self.other.labels[rows]
            rows = rows[(ours != theirs) & (ours != UNLABELLED) & (theirs != UNLABELLED)]
        if self.view == "mine":
            rows = rows[np.isin(rows, list(self.corpus.book.mine))]
        elif self.view == "queue":
            rows = rows[
                np.argsort(self.main.confidence[rows] + 2 * (self.corpus.gold(rows) != UNLABELLED), kind="stable")
            ]
        self.rows = rows
        self.rows_changed.emit()
