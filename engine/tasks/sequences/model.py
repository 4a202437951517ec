"""What every model of plain sequences shares, whether it is a network or not."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ....kernels.graph import Ints, starts_of
from ...data.examples import END, Examples, Texts
from ...data.trees import Tree, Treebank
from ...errors import InputError
from ...inspection.questions import Question
from ...inspection.wording import Style, Wording
from ...networks.network import TrainedModel
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...progress import Progress, no_progress
from ...readers.options import ReadOptions
from ...readers.sequence_columns import MOST_TOKENS
from ...storage import PathLike
from ...text.tokens import check_text, listed_texts
from .scores import SequenceScores

END_ROW = 1  # in the vocabulary of a language model or a decoder
MOST_COLUMNS = 600  # of a chain that is drawn
START_MARK = "▸"
_VISIBLE = {END: "⏎", " ": "␣"}

type Row = dict[str, Any]  # one text's prediction, as `predict --format jsonl` writes it


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SequenceModel(TrainedModel):
    outputs: Vocabulary  # what each class stands for
    running: bool = False  # whether it learned from running text, and so carries its state from line to line

    noun: ClassVar[str]
    counted: ClassVar[str]  # what its score is out of

    @classmethod
    @abstractmethod
    def read_data(
        cls, data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
    ) -> Examples:
        """Without `answers_needed`, the data may be bare inputs."""

    @abstractmethod
    def tokens_of(self, text: str) -> Sequence[str]:
        """Of something typed, cut as its data is."""

    @abstractmethod
    def score_on(self, examples: Examples, device: str, threads: int | None, progress: Progress) -> SequenceScores: ...

    @abstractmethod
    def predict(
        self, texts: str | Iterable[str] | Examples, *, device: str = "auto", threads: int | None = None
    ) -> list[Row]: ...

    @classmethod
    def is_cased(cls, level: str) -> bool:
        """Words are read in lower case, as for sentiment."""
        return level == "char"

    def evaluate(
        self,
        data: Examples | Treebank | PathLike,
        split: str | None = None,
        *,
        device: str = "auto",
        threads: int | None = None,
        progress: Progress = no_progress,
    ) -> SequenceScores:
        """On the test split, if the data has splits and no other is named."""
        if isinstance(data, Examples):
            examples = self.checked(data)
        else:
            examples = self.read_data(data, self.level, ReadOptions(), no_progress, answers_needed=True)
        return self.score_on(
            examples.split(split or "test") if examples.splits else examples, device, threads, progress
        )

    def checked(self, examples: Examples) -> Examples:
        if examples.task != self.task_name:
            raise InputError(
                f"this model is for {self.activity}, but the examples were read for --task {examples.task}"
            )
        if examples.level != self.level:
            raise InputError(f"this model reads by {self.level}, but the examples were read by {examples.level}")
        return examples

    def as_examples(self, texts: str | Iterable[str] | Examples) -> Examples:
        if isinstance(texts, Examples):
            return self.checked(texts)
        listed: list[str] = listed_texts(texts)
        cut = [self.tokens_of(text) for text in listed]
        for tokens in cut:
            self.check_length(tokens)
        return Examples(self.level, Texts.of(cut), task=self.task_name)

    def check_length(self, tokens: Sequence[str]) -> None:
        if not 0 < len(tokens) <= MOST_TOKENS:
            raise InputError(f"a text needs from 1 to {MOST_TOKENS:,} tokens")

    def sentence(self, text: str) -> Tree:
        check_text(text)
        words = text.split() if self.reads_verbatim else self.tokens_of(text)
        if not words:
            raise InputError("there are no words in the text")
        return Tree.from_spans(words, ())

    def symbols_of(self, words: Sequence[str]) -> Sequence[str]:
        """The tokens that it reads for these words."""
        return " ".join(words) if self.level == "char" else words

    def columns_of(self, question: Question) -> tuple[list[str], list[int]]:
        """The tokens that it reads, as they are drawn, and the word that each belongs to."""
        words = question.tree.tokens
        read = self.symbols_of(words)
        if len(read) + len(question.answer or ()) > MOST_COLUMNS:
            raise InputError(f"a chain is drawn for up to {MOST_COLUMNS} tokens")
        sizes = [len(word) + 1 if self.level == "char" else 1 for word in words]
        return list(map(visible, read)), np.repeat(np.arange(len(words)), sizes)[: len(read)].tolist()

    def name_of(self, row: int) -> str:
        """Of an output symbol, as it is drawn."""
        return "<unk>" if row == UNKNOWN else visible(self.outputs.words[row])

    def text_of(self, rows: Iterable[int]) -> str:
        """Of output symbols."""
        between = "" if self.level == "char" else " "
        text = between.join("<unk>" if row == UNKNOWN else self.outputs.words[row] for row in rows)
        return "\n".join(line.strip(between) for line in text.split("\n"))

    def wording(self, style: Style, heading: str, **facts: Any) -> Wording:
        return Wording(style, self.name_of, heading, most_bits=8 if self.level == "char" else 16, **facts)

    def file_description(self) -> dict[str, Any]:
        outputs = None if self.outputs is self.vocabulary else self.outputs.words
        return {**super().file_description(), "outputs": outputs, "running": self.running}


def visible(token: str) -> str:
    return _VISIBLE.get(token, token)


def encoded(vocabulary: Vocabulary, texts: Texts) -> Ints:
    return vocabulary.rows_of(texts.lexicon, texts.places)


def with_ends(symbols: Ints, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """A decoder's inputs, targets and starts: END comes before each text, and is due after it."""
    targets = np.insert(symbols, starts[1:], END_ROW)
    return np.roll(targets, 1), targets, starts_of(np.diff(starts) + 1)
