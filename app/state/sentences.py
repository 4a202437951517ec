"""The open treebank as a list to search, with the predicted class of the sentences in sight."""

import numpy as np
from psygnal import Signal

from ...engine import Treebank
from ...engine.data.trees import UNLABELLED
from .corpus import Corpus
from .jobs import Jobs
from .marks import Marks

VIEWS = {"file": "in order", "queue": "least certain first", "mine": "labelled by you"}

_PAGE = 48
_BULK = 1000


class Sentences:
    opened = Signal()
    rows_changed = Signal()
    marks_changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        self.corpus = Corpus(Treebank.of([]))
        self.query = ""
        self.split = ""
        self.only_disagreements = False
        self.view = "file"
        self.column = ""  # of the table, to filter by
        self.group = ""  # in that column; empty for all
        self._matching = self.corpus.find("", "")  # the trees that pass the filter
        self.rows = self._matching
        self.main = Marks("marks", jobs, self._take_marks)
        self.other = Marks("other marks", jobs, self._take_marks)

    @property
    def needed_in_full(self) -> tuple[Marks, ...]:
        """The marks that the list depends on, beyond those in sight."""
        if self.only_disagreements:
            return (self.main, self.other)
        if self.view == "queue" and self.main.model:
            return (self.main,)
        return ()

    @property
    def share_read(self) -> float:
        fresh = [marks.fresh[self._matching] for marks in self.needed_in_full]
        return float(np.all(fresh, axis=0).mean()) if fresh and len(self._matching) else 1.0

    def open(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.view = "file"
        self.column = next(iter(corpus.groupings), "")
        self.group = ""
        for marks in (self.main, self.other):
            marks.open(corpus.treebank)
        self.filter("", "", only_disagreements=False)
        self.opened.emit()

    def filter(self, query: str, split: str, only_disagreements: bool) -> None:
        self.query = query
        self.split = split
        self.only_disagreements = only_disagreements
        self._matching = self.corpus.find(query, split)
        if self.group:
            grouping = self.corpus.groupings[self.column].take(self._matching)
            self._matching = self._matching[grouping.members(self.group)]
        self._list()

    def show_group(self, column: str, group: str) -> None:
        self.column = column
        self.group = group
        self.filter(self.query, self.split, self.only_disagreements)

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
        if self.corpus.examples:
            return
        for marks in (self.main, self.other):
            if not marks.fresh[self.rows[row]]:
                marks.want(self.rows[max(0, row - _PAGE // 4) : row + _PAGE])

    def _take_marks(self) -> None:
        if self.needed_in_full:
            if self.other.model is None:
                self.only_disagreements = False
            self._list()
        self.marks_changed.emit()

    def _list(self) -> None:
        rows = self._matching
        for marks in self.needed_in_full:
            if len(stale := rows[~marks.fresh[rows]]):
                marks.want(stale[: max(_BULK, len(rows) // 30)], in_bulk=True)
        if self.only_disagreements:
            ours = self.main.labels[rows]
            theirs = self.other.labels[rows]
            rows = rows[(ours != theirs) & (ours != UNLABELLED) & (theirs != UNLABELLED)]
        if self.view == "mine":
            rows = rows[np.isin(rows, list(self.corpus.book.mine))]
        elif self.view == "queue":
            labelled = self.corpus.gold(rows) != UNLABELLED
            rows = rows[np.lexsort((self.main.confidence[rows], labelled))]  # unlabelled first, then by confidence
        self.rows = rows
        self.rows_changed.emit()
