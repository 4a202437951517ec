"""Tagging: one label for each word, from the states at its two ends."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...kernels.executor import Executor
from ...kernels.graph import GraphBuilder, Ints, starts_of
from ...kernels.program import Definition, Program
from ...kernels.work import Work
from ..data.chains import Chain
from ..data.examples import NO_TAG, Examples, Texts
from ..data.trees import UNLABELLED, Treebank
from ..errors import InputError
from ..inspection.inspection import Inspection
from ..inspection.questions import Question
from ..inspection.wording import Style
from ..networks.architecture import CLASSIFIER_STAGE, WORD_STAGE
from ..networks.lanes import Spans, add_lanes, both_ways, directions, lanes, top_layer, top_layer_links
from ..networks.vocabulary import UNKNOWN, Vocabulary
from ..progress import Progress, no_progress
from ..readers.options import ReadOptions
from ..readers.sequence_columns import CONLL_SUFFIXES
from ..readers.sequences import parent_tags, read_tagged_words, words_of
from ..sheets import SheetValue
from ..storage import PathLike
from .sequences.model import Row, encoded
from .sequences.network import Infer, SequenceNetwork, Unrolled
from .sequences.scores import SequenceScores
from .sequences.task import SequenceTask
from .sequences.vocabularies import MOST_OUTPUTS, vocabulary_of

_STATE_STAGE = "state"
_SENTIMENT_TAGS = {"0", "1", "2", "3", "4"}


def spelled(words: Texts) -> tuple[Texts, Ints, Ints]:
    """The characters of each text, with spaces between its words, and each word's first and last character."""
    characters = Texts.of(" ".join(words[index]) for index in range(len(words)))
    sizes = np.array([len(words.lexicon[place]) for place in words.places.tolist()], np.int32)
    firsts = starts_of(sizes + 1)[:-1] - np.repeat(np.arange(len(words), dtype=np.int32), words.lengths)
    return characters, firsts, firsts + sizes - 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tagger(SequenceNetwork):
    """It is given words at either level."""

    task_name = "tag"
    activity = "tagging"
    noun = "tagger"
    counted = "tokens"

    @classmethod
    def read_data(
        cls, data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
    ) -> Examples:
        return read_tagged_words(data, level, options, progress, answers_needed)

    @classmethod
    def symbols_read(cls, examples: Examples) -> Texts:
        return spelled(examples.inputs)[0] if examples.level == "char" else examples.inputs

    def tokens_of(self, text: str) -> Sequence[str]:
        return words_of(text)

    @cached_property
    def program(self) -> Program:
        cell = self.architecture
        settings = self.settings
        width = settings.dim * directions(settings)
        return Program.record(
            {
                WORD_STAGE: lambda ops: cell.word_vector(ops, settings, len(self.vocabulary)),
                **cell.lane_stages(settings),
                _STATE_STAGE: Definition(lambda ops: both_ways(ops, settings), top_layer_links(settings)),
                CLASSIFIER_STAGE: cell.classifier_stage([_STATE_STAGE], width, self.classes, settings.cell_dropout),
            }
        )

    def unroll(self, examples: Examples, unknown_rates: NDArray[np.float64] | None = None) -> Unrolled:
        words = examples.inputs
        each = np.arange(len(words.places), dtype=np.int32)
        read, firsts, lasts = spelled(words) if self.level == "char" else (words, each, each)
        symbols = encoded(self.vocabulary, read)
        rates = 0.0 if unknown_rates is None else unknown_rates[symbols]
        builder = GraphBuilder(self.program.stage_names)
        inputs = builder.add(WORD_STAGE, read.starts, symbol=symbols, unknown_rate=rates)
        added = add_lanes(builder, self.settings, Spans.whole(read.starts), inputs, apart=True)
        ends = [lane.by_word[places] for lane, places in zip(top_layer(added), (lasts, firsts), strict=False)]
        states = builder.add(_STATE_STAGE, words.starts, *ends)
        builder.add(CLASSIFIER_STAGE, words.starts, states, symbol=self._targets(examples))
        return Unrolled(builder.build(), added)

    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores:
        """A tag that training never saw counts as wrong."""
        targets, surprisals, likeliest = self.outcomes(examples, infer, progress)
        if (targets == UNKNOWN).any() and not (targets > UNKNOWN).any():
            raise InputError(
                f"{examples.source}: none of its tags is among this model's, {', '.join(self.outputs.words[1:9])}"
            )
        right = int(np.count_nonzero((targets == likeliest) & (targets > UNKNOWN)))
        return SequenceScores("accuracy", right, int((targets >= 0).sum()), float(surprisals[targets > UNKNOWN].sum()))

    def tag(
        self, texts: str | Iterable[str] | Examples, *, device: str = "auto", threads: int | None = None
    ) -> list[list[tuple[str, str]]]:
        """For each text, its words with their tags."""
        examples = self.as_examples(texts)
        with self.open(device, threads, work=Work(examples.rows)) as executor:
            tags = iter(self._likeliest_tags(examples, executor))
        return [[(word, next(tags)) for word in examples.inputs[index]] for index in range(len(examples))]

    def predict(
        self, texts: str | Iterable[str] | Examples, *, device: str = "auto", threads: int | None = None
    ) -> list[Row]:
        tagged = self.tag(texts, device=device, threads=threads)
        return [{"tokens": [word for word, _ in pairs], "tags": [tag for _, tag in pairs]} for pairs in tagged]

    def inspect_on(self, executor: Executor, question: Question) -> Inspection:
        """The right tags are the question's or else, as in training, those of the words' parent phrases."""
        tree = question.tree
        tokens, words = self.columns_of(question)
        example = Examples(self.level, Texts.of([tree.tokens]), task=self.task_name)
        fits = question.answer and len(question.answer) == len(tree.tokens)
        tags = question.answer if question.answer and fits else parent_tags(Treebank.of(tree))[0]
        known = all(tag != NO_TAG and tag in self.outputs for tag in tags)
        if not known:
            tags = tuple(self._likeliest_tags(example, executor))
        outputs = spelled(example.inputs)[2].tolist() if self.level == "char" else range(len(tokens))
        chain = Chain(tuple(tokens), tuple(lanes(self.settings)), tuple(outputs), tuple(words), "tag", captioned=True)
        probabilities, states = self.trace(executor, replace(example, answers=Texts.of([tags])), chain, question.loss)

        told = self.answers_beside_right_ones(probabilities, tags if known else None)
        if set(self.outputs.words[1:]) == _SENTIMENT_TAGS:
            told["sentiments"] = [int(tag) if tag in _SENTIMENT_TAGS else UNLABELLED for tag, _ in told["captions"]]
        wording = self.wording(Style.TAG, "Likeliest tags", **told)
        targets = tuple(self.outputs.rows(tags).tolist())
        return Inspection(tree, probabilities, chain, wording, states, targets, known, written=tags)

    def _likeliest_tags(self, examples: Examples, executor: Executor) -> list[str]:
        return [self.outputs.words[row] for row in self.outcomes(examples, executor.infer).likeliest.tolist()]

    def _targets(self, examples: Examples) -> Ints | int:
        if (tags := examples.answers) is None:
            return -1
        return np.where(np.array([tag == NO_TAG for tag in tags.lexicon])[tags.places], -1, encoded(self.outputs, tags))


class TaggingTask(SequenceTask[Tagger]):
    title = "Tagging"
    measure = "accuracy, %"
    model_class = Tagger
    network_class = Tagger
    suffixes = CONLL_SUFFIXES
    word_defaults = {"epochs": 5, "dropout": 0.4, "cell_dropout": 0.2, "clip": 20.0}
    character_defaults = {"embed": 32, "epochs": 10, "dropout": 0.05, "cell_dropout": 0.1}
    adam_rate = 0.003
    columns = ("sentence", "token", "tag")
    learns_from_labels = True
    cuts_by_level = False

    def vocabularies(self, train: Examples) -> tuple[Vocabulary, Vocabulary]:
        tags = vocabulary_of(train.answers or Texts.of([]), cased=True, most=MOST_OUTPUTS)
        if len(tags) < 2:
            raise InputError(f"{train.source}: no word has a tag, so there is nothing to learn from")
        return vocabulary_of(Tagger.symbols_read(train), Tagger.is_cased(train.level)), tags

    def table_rows(self, number: int, prediction: Row) -> list[list[SheetValue]]:
        return [[number, *pair] for pair in zip(prediction["tokens"], prediction["tags"], strict=True)]
