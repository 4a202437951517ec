"""The open data: a treebank with the user's labels, or a sequence task's examples laid out as one."""

import re
from dataclasses import asdict, replace

import numpy as np
from numpy.typing import NDArray

from ...engine import Examples, Tree, Treebank, read_examples
from ...engine.data.splits import splits_of
from ...engine.labelling.book import LabelBook
from ...engine.progress import Progress
from ...engine.readers.options import ReadOptions
from ...engine.readers.places import lasting_name

# The treebank writes "is n't" and "good ,"; people type "isn't" and "good,".
_DETACHED = re.compile(r" (?=n't|'|[,.;:!?])")
_MOST_LISTED = 3000  # of each split of a sequence task's examples
_LONGEST_LINE = 60  # in words; of running text, only each line's start is listed
_PLAIN = ReadOptions()


def _searchable(text: str) -> str:
    return _DETACHED.sub("", text.casefold().replace("’", "'"))


class Corpus:
    """Slow to make, so made off the GUI thread."""

    def __init__(self, treebank: Treebank, options: ReadOptions = _PLAIN) -> None:
        self.book, self.options, self.trouble = LabelBook(treebank, lasting_name(treebank.source)), options, ""
        self.examples: Examples | None = None
        self.answers: dict[str, tuple[str, ...]] = {}  # of the examples, by their texts
        try:
            if len(treebank):
                self.book.load()
        except Exception as error:  # whatever is wrong with the store, the data must open
            self.trouble = f"Your stored labels could not be read: {error}."
        self.texts = self.book.texts
        self._searchable = [_searchable(text) for text in self.texts]

    @classmethod
    def of_examples(cls, examples: Examples, options: ReadOptions) -> Corpus:
        parts = {
            name: places[:_MOST_LISTED] for name, places in (examples.splits or {"": np.arange(len(examples))}).items()
        }
        listed, trees = examples.take(np.concatenate(list(parts.values()))), []
        for tokens in map(listed.inputs.__getitem__, range(len(listed))):
            words = "".join(tokens).split() if examples.level == "char" and examples.task != "tag" else tokens
            trees.append(Tree.from_spans(words[: _LONGEST_LINE if examples.task == "lm" else None], ()))
        splits = splits_of(np.repeat(list(parts), [len(places) for places in parts.values()]))
        corpus = cls(replace(Treebank.of(trees), source=examples.source, splits=splits), options)
        corpus.examples = examples
        if listed.answers is not None:
            corpus.answers = {tree.text: listed.answers[place] for place, tree in enumerate(trees)}
        return corpus

    @property
    def treebank(self) -> Treebank:
        return self.book.trees

    def examples_for(self, task: str, level: str, progress: Progress) -> Examples:
        """As the command line would read the same file, except that tags come with the user's own labels."""
        if self.examples and (self.examples.task, self.examples.level) == (task, level):
            return self.examples
        data = self.treebank if task == "tag" and not self.examples else self.treebank.source
        return read_examples(
            data, task, level, progress=progress, **asdict(replace(self.options, skip_bad=task == "lm"))
        )

    def answer_for(self, tree: Tree, task: str, level: str) -> tuple[str, ...] | None:
        suits = self.examples and self.examples.task == task and (task == "tag" or self.examples.level == level)
        return self.answers.get(tree.text) if suits else None

    def gold(self, trees: int | NDArray[np.intp]) -> NDArray[np.int32]:
        return self.treebank.labels[self.treebank.starts[trees + 1] - 1]

    def find(self, query: str, split: str) -> NDArray[np.intp]:
        self._searchable += map(_searchable, self.texts[len(self._searchable) :])
        places = self.treebank.splits.get(split, np.arange(len(self.texts)))
        wanted, texts = _searchable(" ".join(query.split())), self._searchable
        return np.array([place for place in places.tolist() if wanted in texts[place]], np.intp) if wanted else places
