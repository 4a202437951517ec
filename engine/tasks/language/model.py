"""What any language model can do, given the chances of the next token."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from ....kernels.graph import Floats, Ints
from ...data.chains import Chain, Lane
from ...data.examples import END, Examples, Texts
from ...data.trees import Treebank
from ...errors import InputError
from ...inspection.inspection import Inspection
from ...inspection.questions import Question
from ...inspection.states import Amounts, NodeStates
from ...inspection.wording import Caption, Style
from ...networks.settings import check_setting
from ...networks.vocabulary import UNKNOWN
from ...numerals import signed
from ...progress import Progress, no_progress
from ...readers.options import ReadOptions
from ...readers.sequence_columns import split_plainly
from ...readers.sequences import read_lines, words_of
from ...storage import PathLike
from ..sequences.model import END_ROW, START_MARK, Row, SequenceModel, encoded, visible, with_ends
from ..sequences.scores import SequenceScores

MOST_SAMPLED = 1_000_000
_SMALLEST_SHIFT = 0.05  # in bits, to be worth showing after an edit

type NextToken = Callable[[Sequence[int]], Floats]  # reads more symbols, and gives the chances of the next


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LanguageModel(SequenceModel):
    task_name = "lm"
    activity = "language modelling"
    noun = "language model"
    counted = "tokens"

    @abstractmethod
    def surprisals_of(
        self, examples: Examples, device: str, threads: int | None, progress: Progress = no_progress
    ) -> Amounts:
        """In bits, of each token and of each line's end."""

    @abstractmethod
    def predicting(self, device: str) -> AbstractContextManager[NextToken]: ...

    @classmethod
    def read_data(
        cls, data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
    ) -> Examples:
        return read_lines(data, level, options, progress)

    @property
    def reads_verbatim(self) -> bool:
        return self.level == "char"

    def tokens_of(self, text: str) -> Sequence[str]:
        return split_plainly(text, self.level) if self.reads_verbatim else words_of(text)

    def check_length(self, tokens: Sequence[str]) -> None:
        """Any text will do, even none."""

    def stream(self, examples: Examples) -> tuple[Ints, Ints, Ints]:
        """The inputs, targets and starts of all the examples."""
        return with_ends(encoded(self.vocabulary, examples.inputs), examples.inputs.starts)

    def score_on(self, examples: Examples, device: str, threads: int | None, progress: Progress) -> SequenceScores:
        return self.perplexity(examples, self.surprisals_of(examples, device, threads, progress))

    def perplexity(self, examples: Examples, surprisals: Amounts) -> SequenceScores:
        """Each line's end is a token too, and a word outside the vocabulary is the one unknown word."""
        bits = float(surprisals.sum())
        unknown = int((encoded(self.vocabulary, examples.inputs) == UNKNOWN).sum())
        return SequenceScores("perplexity", bits, len(surprisals), bits, unknown)

    def predict(
        self, texts: str | Iterable[str] | Examples, *, device: str = "auto", threads: int | None = None
    ) -> list[Row]:
        examples = self.as_examples(texts)
        bits = iter(self.surprisals_of(examples, device, threads).round(4).tolist())
        lines = ([*examples.inputs[index], END] for index in range(len(examples)))
        return [{"tokens": tokens, "surprisals": list(islice(bits, len(tokens)))} for tokens in lines]

    def surprisals(self, text: str, *, device: str = "auto") -> list[tuple[str, float]]:
        """Each token, and last the end of the line, with its surprisal in bits."""
        examples = self.as_examples(text)
        return list(zip([*examples.inputs[0], END], self.surprisals_of(examples, device, 1).tolist(), strict=True))

    def likeliest(self, text: str = "", most: int = 5, *, device: str = "auto") -> list[tuple[str, float]]:
        """The tokens likeliest to come next, with their probabilities."""
        with self.predicting(device) as next_token:
            chances = next_token([END_ROW, *encoded(self.vocabulary, self.as_examples(text).inputs).tolist()])
        return [(self.text_of([row]), float(chances[row])) for row in np.argsort(-chances)[:most].tolist()]

    def sample(
        self,
        prompt: str = "",
        length: int = 200,
        temperature: float = 1.0,
        seed: int | None = None,
        *,
        device: str = "auto",
        progress: Progress = no_progress,
    ) -> str:
        """So many tokens after the prompt, which is not repeated. At temperature 0 it always takes the likeliest."""
        if not (0 <= temperature <= 100 and 0 <= length <= MOST_SAMPLED):
            raise InputError(f"the temperature must be from 0 to 100, and the length from 0 to {MOST_SAMPLED:,}")
        check_setting("seed", seed or 0)
        rng = np.random.default_rng(seed)
        drawn = []
        unread = [END_ROW, *encoded(self.vocabulary, self.as_examples(prompt).inputs).tolist()]
        with self.predicting(device) as next_token:
            for done in range(length):
                progress(done / length)
                logits = np.log(np.maximum(next_token(unread).astype(np.float64), 1e-45))
                logits[UNKNOWN] = -np.inf  # it stands for many words, and none that could be printed
                unread = [int((logits + temperature * rng.gumbel(size=len(logits))).argmax())]
                drawn += unread
        return self.text_of(drawn)

    def continued(self, prompt: str, sampled: str) -> str:
        needs_space = self.level == "word" and prompt and not sampled.startswith(END)
        return f"{prompt} {sampled}" if needs_space else prompt + sampled

    def inspected(
        self,
        question: Question,
        own_lanes: Sequence[Lane],
        read: Callable[[Examples, Chain], tuple[Floats, NodeStates | None]],
    ) -> Inspection:
        """`read` gives the chances of each next token, and the states behind them."""
        tokens, words = self.columns_of(question)
        columns = tuple(range(len(tokens) + 1))
        chain = Chain((START_MARK, *tokens), tuple(own_lanes), columns, (0, *words), "next", captioned=True)
        example = Examples(self.level, Texts.of([self.symbols_of(question.tree.tokens)]), task=self.task_name)
        probabilities, states = read(example, chain)
        targets = tuple(self.stream(example)[1].tolist())
        wording = self.wording(Style.SURPRISAL, "Likeliest next tokens")
        written = (*tokens, visible(END))
        found = Inspection(question.tree, probabilities, chain, wording, states, targets, known=True, written=written)

        shifts = _shifts(self.inspected(Question(question.before), own_lanes, read), found) if question.before else {}
        bits = float(found.surprisals.sum())
        perplexity = 2 ** (bits / len(targets))
        wording = replace(
            wording,
            summary=f"{bits:.1f} bits in all, a perplexity of {perplexity:,.1f}. Change a word to see them move.",
            captions=[Caption(token, shifts.get(output, "")) for output, token in enumerate(written)],
            notes=["±: since the edit"] if shifts else [],
        )
        return replace(found, wording=wording)


def _shifts(before: Inspection, after: Inspection) -> dict[int, str]:
    """How far the surprisal moved, at each token that an edit left in place."""
    shifts = {}
    for old, new, size in SequenceMatcher(None, before.written, after.written, autojunk=False).get_matching_blocks():
        for step in range(size):
            shift = float(after.surprisals[new + step] - before.surprisals[old + step])
            if abs(shift) >= _SMALLEST_SHIFT:
                shifts[new + step] = signed(shift, 1)
    return shifts
