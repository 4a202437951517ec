"""Language models: each token is predicted from those before it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Floats, GraphBuilder, Ints, runs_of, starts_of
from ....kernels.program import Program
from ...data.examples import Examples
from ...errors import InputError
from ...networks.architecture import WORD_TABLE
from ...networks.settings import check_setting
from ...networks.vocabulary import UNKNOWN
from ...progress import Progress, no_progress
from ..sequences.decoder import EMPTY_SLOT, SLOTS_AT_ONCE, Carry, add_decoder, decoder_cells
from ..sequences.model import END_ROW, Infer, Outcomes, SequenceModel, SequenceScores, Unrolled, encoded, with_ends

MOST_SAMPLED = 1_000_000
_PIECE = 20_000  # running text is scored in pieces of so many tokens side by side, each from a zero state
_NO_CARRY = Carry()

Predictor = Callable[[Sequence[int]], Floats]  # reads more symbols, and gives the chances of the next


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel(SequenceModel):
    noun = "language model"
    counted = "tokens"

    @cached_property
    def program(self) -> Program:
        return Program.record(decoder_cells(self.cell, self.settings, WORD_TABLE, len(self.vocabulary)))

    def stream(self, examples: Examples) -> tuple[Ints, Ints, Ints]:
        """The inputs, targets and starts of all the examples."""
        return with_ends(encoded(self.vocabulary, examples.inputs), examples.inputs.starts)

    def unroll(self, examples: Examples, forget: NDArray[np.float64] | None = None) -> Unrolled:
        return self.unroll_tokens(self.stream(examples))

    def unroll_tokens(self, tokens: tuple[Ints, Ints, Ints], carry: Carry = _NO_CARRY) -> Unrolled:
        builder = GraphBuilder()
        readings = add_decoder(builder, self.settings, tokens, carry)
        return Unrolled(builder.build(), readings)

    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores:
        """Each line's end is a token too, and a word outside the vocabulary is the one unknown word."""
        surprisals = self.surprisals_of(examples, infer, progress)
        bits = float(surprisals.sum())
        unknown = int((encoded(self.vocabulary, examples.inputs) == UNKNOWN).sum())
        return SequenceScores("perplexity", bits, len(surprisals), bits, unknown)

    def surprisals(self, text: str, *, device: str = "auto") -> list[tuple[str, float]]:
        """Each token, and last the end of the line, with its surprisal in bits."""
        examples = self.typed(text)
        with self.inferring(device, 1) as infer:
            return list(zip([*examples.inputs[0], "\n"], self.surprisals_of(examples, infer).tolist(), strict=True))

    def likeliest(self, text: str = "", most: int = 5, *, device: str = "auto") -> list[tuple[str, float]]:
        """The tokens likeliest to come next, with their probabilities."""
        with self.predicting(device) as predict:
            chances = predict([END_ROW, *encoded(self.vocabulary, self.typed(text).inputs).tolist()])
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
        unread = [END_ROW, *encoded(self.vocabulary, self.typed(prompt).inputs).tolist()]
        with self.predicting(device) as predict:
            for done in range(length):
                progress(done / length)
                logits = np.log(np.maximum(predict(unread).astype(np.float64), 1e-45))
                logits[UNKNOWN] = -np.inf  # it stands for many words, and none that could be printed
                unread = [int((logits + temperature * rng.gumbel(size=len(logits))).argmax())]
                drawn += unread
        return self.text_of(drawn)

    def continued(self, prompt: str, sampled: str) -> str:
        apart = self.settings.level == "word" and prompt and not sampled.startswith("\n")
        return f"{prompt}{' ' * bool(apart)}{sampled}"

    def distributions(self, examples: Examples, infer: Infer) -> Floats:
        return infer(self.unroll(examples).graph)

    def surprisals_of(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> NDArray[np.float64]:
        """Texts of any length go through side by side, a window at a time."""
        inputs, targets, starts = self.stream(examples)
        if self.running and examples.running:
            starts = np.append(np.arange(0, len(inputs), _PIECE), len(inputs)).astype(np.int32)
        surprisals = np.zeros(len(inputs))
        done = 0
        lengths = np.diff(starts)
        alike = iter(np.argsort(lengths, kind="stable").tolist())
        while len(group := np.array(list(islice(alike, SLOTS_AT_ONCE)), np.intp)):
            window = max(1, self.rows_at_once // len(group))
            slots = 1 + np.arange(len(group))
            for offset in range(0, int(lengths[group].max()), window):
                progress(done / len(inputs))
                going = lengths[group] > offset
                sizes = np.minimum(lengths[group[going]] - offset, window)
                places = runs_of(starts[group[going]] + offset, sizes)
                carry = Carry(slots[going] if offset else EMPTY_SLOT, slots[going])
                graph = self.unroll_tokens((inputs[places], targets[places], starts_of(sizes)), carry).graph
                surprisals[places] = Outcomes.of(graph, infer(graph)).surprisals
                done = done + len(places)
        return surprisals

    @contextmanager
    def predicting(self, device: str) -> Iterator[Predictor]:
        slot = EMPTY_SLOT

        def predict(symbols: Sequence[int]) -> Floats:
            nonlocal slot
            if symbols[0] == END_ROW and not self.running:
                slot = EMPTY_SLOT
            for first in range(0, len(symbols), self.rows_at_once):
                inputs = np.array(symbols[first : first + self.rows_at_once], np.int32)
                chances = infer(self.unroll_tokens((inputs, inputs, starts_of([len(inputs)])), Carry(slot, 1)).graph)
                slot = 1
            return chances[-1]  # type: ignore[no-any-return]

        with self.inferring(device, 1) as infer:
            yield predict
