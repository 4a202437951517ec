"""The open data: a treebank with the user's labels, or a sequence task's examples."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...engine import Examples, Predictor, Tree, Treebank
from ...engine.data.edits import labels_by_span
from ...engine.data.prose import prose
from ...engine.data.splits import splits_of
from ...engine.data.trees import UNLABELLED, Accepted, same_label
from ...engine.labelling.book import LabelBook
from ...engine.progress import Progress
from ...engine.readers.groupings import groupings_of
from ...engine.readers.importing import Imported
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import lasting_name
from ...engine.tasks.examples import sequence_task
from ...engine.tasks.requests import PLAIN_READING
from ...engine.tasks.task import AnyTask
from ...engine.training.plan import Dataset

# The treebank writes "is n't" and "good ,"; people type "isn't" and "good,".
_DETACHED = re.compile(r" (?=n't|'|[,.;:!?])")
_LONGEST_CELL = 100
_MOST_LISTED = 3000  # of each split of a sequence task's examples


def _searchable(text: str) -> str:
    return _DETACHED.sub("", " ".join(text.casefold().replace("’", "'").split()))


class Corpus:
    """A treebank. It is slow to make, and so is made off the GUI thread."""

    examples: Examples | None = None

    def __init__(self, data: Treebank | Imported, options: ReadOptions = PLAIN_READING) -> None:
        self.imported = data if isinstance(data, Imported) else Imported(data)
        treebank = self.imported.trees
        self._table = self.imported.own_table() if self.imported.table else None
        self.groupings = groupings_of(self._table, self.imported.text_column) if self._table else {}
        self.source = treebank.source
        self.splits = treebank.splits
        self.options = options
        self.book = LabelBook(treebank, lasting_name(treebank.source))
        self.trouble = ""
        try:
            if len(treebank):
                self.book.load()
        except Exception as error:  # whatever is wrong with the store, the data must open
            self.trouble = f"Your stored labels could not be read: {error}."
        self.texts = self.book.texts
        self._searchable = [_searchable(text) for text in treebank.written or self.texts]

    @property
    def treebank(self) -> Treebank:
        return self.book.trees

    def sentence(self, index: int) -> Tree:
        return self.treebank[index]

    def listed_text(self, index: int) -> str:
        return " ".join(self.written(index).split()) or prose(self.texts[index].split(" "))

    def written(self, index: int) -> str:
        """As the file has it; empty for brackets, and for a sentence that is not the file's."""
        written = self.imported.trees.written
        return written[index] if 0 <= index < len(written) else ""

    def other_cells(self, index: int) -> list[tuple[str, str]]:
        """The filled cells of the tree's row, beside its text, each after its column's name."""
        if self._table is None or not 0 <= index < len(self._table.places):
            return []
        cells = enumerate(zip(self._table.columns, self._table.row_of(index), strict=True))
        return [
            (name, " ".join(cell.split())[:_LONGEST_CELL])
            for column, (name, cell) in cells
            if column != self.imported.text_column and cell.strip()
        ]

    def label_owner(self, index: int, tree: Tree, node: int) -> str:
        """Whose label the node has. `tree` is the one at `index`, as it now is."""
        label = tree.labels[node]
        if isinstance(label, Accepted):
            return "accepted suggestion"
        original = self.book.original
        in_file = labels_by_span(original[index]) if index < len(original) else {}
        is_the_files = same_label(label, in_file.get(tree.spans[node], UNLABELLED))
        return "the file’s label" if is_the_files else "your label"

    def is_accepted(self, index: int) -> bool:
        """Whether the whole tree's label is an accepted suggestion."""
        accepted = self.treebank.accepted
        return accepted is not None and bool(accepted[self.treebank.starts[index + 1] - 1])

    def split_of(self, index: int) -> str:
        return next((name for name, places in self.splits.items() if index in places), "")

    def data_for(self, task: AnyTask, level: str, progress: Progress) -> Dataset:
        """As the command line would read the same file, except that labels come with the user's own."""
        if task.learns_from_labels:
            return task.read(self.treebank, level=level)  # type: ignore[no-any-return]
        # The user has seen this file's bad lines already, unless the task cuts it in a way of its own.
        return self._read_again(task, level, progress, skip_bad=not task.needs_own_data)

    def answer_for(self, tree: Tree, model: Predictor) -> tuple[str, ...] | None:
        """The right tags or output for this text, if the data has them."""
        return None

    def gold(self, trees: int | NDArray[np.intp]) -> NDArray[np.int32]:
        return self.treebank.labels[self.treebank.starts[trees + 1] - 1]

    def find(self, query: str, split: str) -> NDArray[np.intp]:
        self._searchable += map(_searchable, self.texts[len(self._searchable) :])
        places = self.splits.get(split, np.arange(len(self.texts)))
        wanted = _searchable(query)
        if not wanted:
            return places
        return np.array([place for place in places.tolist() if wanted in self._searchable[place]], np.intp)

    def _read_again(self, task: AnyTask, level: str, progress: Progress, skip_bad: bool) -> Dataset:
        options = replace(self.options, skip_bad=skip_bad)
        return task.read(self.source, options, level=level, progress=progress)  # type: ignore[no-any-return]


class ExampleCorpus(Corpus):
    """A sequence task's examples. Its treebank is empty: they have no phrases to label, search or map."""

    examples: Examples

    def __init__(self, examples: Examples, options: ReadOptions) -> None:
        super().__init__(replace(Treebank.of([]), source=examples.source), options)
        self.examples = examples
        self._task = sequence_task(examples.task)
        splits = examples.splits or {"": np.arange(len(examples))}
        listed = [(name, place) for name, places in splits.items() for place in places[:_MOST_LISTED].tolist()]
        self._listed = [self._task.listed(examples, place) for _, place in listed]
        self.splits = splits_of([name for name, _ in listed])
        self.texts = [" ".join(entry.words) for entry in self._listed]
        self._answers = {text: entry.answer for text, entry in zip(self.texts, self._listed, strict=True)}

    def sentence(self, index: int) -> Tree:
        """The editor works on trees, so the words get brackets, which are never drawn for their own task."""
        return Tree.from_spans(self._listed[index].words, ())

    def listed_text(self, index: int) -> str:
        return self.texts[index] + self._listed[index].remark

    def data_for(self, task: AnyTask, level: str, progress: Progress) -> Dataset:
        if (task, level) == (self._task, self.examples.level):
            return self.examples
        return self._read_again(task, level, progress, skip_bad=False)

    def answer_for(self, tree: Tree, model: Predictor) -> tuple[str, ...] | None:
        cut_alike = model.level == self.examples.level or not self._task.cuts_by_level
        return self._answers.get(tree.text) if model.task_name == self._task.name and cut_alike else None
