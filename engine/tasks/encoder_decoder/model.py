"""The encoder-decoder of Sutskever et al. (2014): one chain reads the source, and its last state starts another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ....kernels.devices import open_loaded
from ....kernels.executor import Executor
from ....kernels.graph import Floats, GraphBuilder, Ints, cuts_of
from ....kernels.ops import Ops, Value, Weights
from ....kernels.program import Cell, Definition, Program
from ....kernels.work import Work
from ...data.chains import Chain, Lane
from ...data.examples import END, Examples, Texts
from ...data.trees import Tree, Treebank
from ...errors import InputError
from ...inspection.inspection import Inspection
from ...inspection.questions import LossChoice, Question
from ...inspection.wording import Style
from ...networks.architecture import WORD_STAGE
from ...networks.lanes import LaneRows, Spans, add_lanes, lanes, suffix_of
from ...networks.vocabulary import UNKNOWN
from ...progress import Progress, no_progress
from ...readers.options import ReadOptions
from ...readers.sequence_columns import split_plainly
from ...readers.sequences import read_paired_texts
from ...storage import PathLike
from ..sequences.decoder import SLOTS_AT_ONCE, Carry, add_decoder, decoder_stages
from ..sequences.model import END_ROW, START_MARK, Row, encoded, visible, with_ends
from ..sequences.network import MOST_ROWS_AT_ONCE, Infer, SequenceNetwork, Unrolled
from ..sequences.scores import SequenceScores
from .beams import Hypothesis, beam_search

OUTPUT_TABLE = "L_out"
_TABLE_GAIN = 20  # to unit variance, so that a few symbols are told apart from the first step


def _summary_stage(layer: int) -> str:
    return f"summary of layer {layer + 1}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EncoderDecoder(SequenceNetwork):
    task_name = "seq2seq"
    activity = "encoding and decoding"
    noun = "encoder-decoder"
    counted = "examples"

    @classmethod
    def read_data(
        cls, data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
    ) -> Examples:
        return read_paired_texts(data, level, options, progress, answers_needed)

    @classmethod
    def is_cased(cls, level: str) -> bool:
        """Words may have to be written out again."""
        return True

    @property
    def reads_verbatim(self) -> bool:
        return True

    def tokens_of(self, text: str) -> Sequence[str]:
        return split_plainly(text, self.level)

    def flow_loss(self, tree: Tree) -> LossChoice:
        """The first output's, which has only the source to go back through."""
        return LossChoice(0)

    @cached_property
    def _encoder_stages(self) -> dict[str, Cell | Definition]:
        cell = self.architecture
        settings = self.settings
        parts = range(cell.state_parts(settings))

        def summary(ops: Ops) -> tuple[Value, ...]:
            """A layer's last state; with two directions, the sum of theirs."""

            def both(part: int) -> Value:
                forward = ops.gather(0, settings.dim, part)
                return ops.add(forward, ops.gather(1, settings.dim, part)) if settings.bidirectional else forward

            return tuple(map(both, parts))

        stages: dict[str, Cell | Definition] = {
            WORD_STAGE: lambda ops: cell.word_vector(ops, settings, len(self.vocabulary), _TABLE_GAIN),
            **cell.lane_stages(settings),
        }
        for layer in range(settings.layers):
            links = [[lane.title] for lane in lanes(settings) if lane.layer == layer]
            stages[_summary_stage(layer)] = Definition(summary, links)
        return stages

    @cached_property
    def program(self) -> Program:
        table = Weights(OUTPUT_TABLE, gain=_TABLE_GAIN)
        decoder = decoder_stages(
            self.architecture, self.settings, table, self.classes, lambda lane: _summary_stage(lane.layer)
        )
        return Program.record({**self._encoder_stages, **decoder})

    def first_weights(self, train: Examples, rng: np.random.Generator) -> dict[str, Floats]:
        """The encoder's gates begin by keeping memories for up to a whole source (Tallec and Ollivier, 2018)."""
        weights = super().first_weights(train, rng)
        longest = max(2, int(train.inputs.lengths.max()))
        for lane in lanes(self.settings):
            spans = np.log(rng.uniform(1, longest, self.settings.dim))
            for gate, sign in self.architecture.keeping.items():
                weights[f"b_{gate}{suffix_of(lane)}"] = (sign * spans).astype(np.float32)
        return weights

    def unroll(self, examples: Examples, unknown_rates: NDArray[np.float64] | None = None) -> Unrolled:
        assert examples.answers is not None
        builder = GraphBuilder(self.program.stage_names)
        added, summaries = self._add_encoder(builder, examples.inputs, unknown_rates)
        tokens = with_ends(encoded(self.outputs, examples.answers), examples.answers.starts)
        added |= add_decoder(builder, self.settings, tokens, Carry(), summaries, in_decoder=True)
        return Unrolled(builder.build(), added)

    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores:
        """Greedy decoding gives the target just when each of its tokens is the likeliest after those before it."""
        assert examples.answers is not None
        targets, surprisals, likeliest = self.outcomes(examples, infer, progress)
        owners = np.repeat(np.arange(len(examples)), examples.answers.lengths + 1)
        wrong = len(np.unique(owners[(targets != likeliest) | (targets == UNKNOWN)]))
        return SequenceScores("exact_match", len(examples) - wrong, len(examples), float(surprisals.sum()))

    def translate(
        self, texts: str | Iterable[str] | Examples, beam: int = 1, *, device: str = "auto", threads: int | None = None
    ) -> list[str]:
        """Each text's likeliest output. A beam of 1 is greedy decoding."""
        return [ranked[0][0] for ranked in self.candidates(texts, beam, device=device, threads=threads)]

    def candidates(
        self, texts: str | Iterable[str] | Examples, beam: int = 5, *, device: str = "auto", threads: int | None = None
    ) -> list[list[tuple[str, float]]]:
        """For each text, up to `beam` outputs with their probabilities, likeliest first."""
        examples = self.as_examples(texts)
        with self.open(device, threads, work=Work(beam * examples.rows)) as executor:
            found = self.decode(examples.inputs, beam, executor.infer)
        return [[(self.text_of(one.symbols), one.probability) for one in ranked] for ranked in found]

    def predict(
        self, texts: str | Iterable[str] | Examples, *, device: str = "auto", threads: int | None = None, beam: int = 1
    ) -> list[Row]:
        examples = self.as_examples(texts)
        between = "" if self.level == "char" else " "
        rows = []
        for index, ranked in enumerate(self.candidates(examples, beam, device=device, threads=threads)):
            output, probability = ranked[0]
            source = between.join(examples.inputs[index])
            rows.append({"source": source, "output": output, "probability": probability, "candidates": ranked})
        return rows

    def sentence_vectors(self, texts: str | Iterable[str] | Examples, *, device: str = "auto") -> Floats:
        """The state that the encoder's top layer hands to the decoder, a row for each text."""
        examples = self.as_examples(texts)
        encoder = Program.record(self._encoder_stages)
        vectors = [np.empty((0, self.settings.dim), np.float32)]
        with open_loaded(encoder, self.weights, device, work=Work(examples.rows)) as executor:
            for first, last in pairwise(cuts_of(examples.inputs.starts, MOST_ROWS_AT_ONCE).tolist()):
                builder = GraphBuilder(encoder.stage_names)
                self._add_encoder(builder, examples.inputs.take(np.arange(first, last)))
                vectors.append(executor.infer(builder.build()))
        return np.concatenate(vectors)

    def inspect_on(self, executor: Executor, question: Question) -> Inspection:
        """The decoder is fed the right answer if the question has it, and otherwise its own."""
        source, words = self.columns_of(question)
        inputs = Texts.of([self.symbols_of(question.tree.tokens)])
        answer = question.answer or [
            self.outputs.words[row] for row in self.decode(inputs, 1, executor.infer)[0][0].symbols
        ]
        tokens = (*source, START_MARK, *map(visible, answer))
        outputs = tuple(range(len(source), len(tokens)))
        words += [words[-1]] * len(outputs)
        own_lanes = tuple(lanes(self.settings))
        chain = Chain(tokens, own_lanes, outputs, tuple(words), "output", decoder=len(source), captioned=True)
        example = Examples(self.level, inputs, Texts.of([answer]), task=self.task_name)
        probabilities, states = self.trace(executor, example, chain, question.loss)

        targets = (*self.outputs.rows(answer).tolist(), END_ROW)
        written = tuple(map(visible, (*answer, END)))
        known = bool(question.answer)
        whose = "The decoder is given the right answer" if known else "The model’s answer"
        probability = probabilities[np.arange(len(targets)), list(targets)].prod(dtype=np.float64)
        wording = self.wording(
            Style.SURPRISAL,
            "Likeliest outputs",
            summary=f"{whose}: “{self.text_of(targets[:-1])}”, with a probability of {probability:.1%}.",
            **self.answers_beside_right_ones(probabilities, written if known else None),
        )
        return Inspection(question.tree, probabilities, chain, wording, states, targets, known, written)

    def decode(self, sources: Texts, beam: int, infer: Infer) -> list[list[Hypothesis]]:
        if not 1 <= beam <= SLOTS_AT_ONCE:
            raise InputError(f"the beam must be from 1 to {SLOTS_AT_ONCE} wide, not {beam}")
        found = []
        at_once = SLOTS_AT_ONCE // beam
        for first in range(0, len(sources), at_once):
            some = sources.take(np.arange(first, min(first + at_once, len(sources))))
            found += beam_search(partial(self._step, some, infer), 3 * some.lengths + 30, beam, END_ROW)
        return found

    def _step(self, sources: Texts, infer: Infer, number: int, symbols: Ints, parents: Ints) -> Floats:
        builder = GraphBuilder(self.program.stage_names)
        starts = np.arange(len(symbols) + 1, dtype=np.int32)
        keep = _slots(number, starts[:-1])
        if number == 0:
            _, summaries = self._add_encoder(builder, sources)
            add_decoder(builder, self.settings, (symbols, -1, starts), Carry(None, keep), summaries, in_decoder=True)
        else:
            carry = Carry(_slots(number - 1, parents), keep)
            add_decoder(builder, self.settings, (symbols, -1, starts), carry, in_decoder=True)
        return infer(builder.build())

    def _add_encoder(
        self, builder: GraphBuilder, sources: Texts, unknown_rates: NDArray[np.float64] | None = None
    ) -> tuple[dict[Lane, LaneRows], list[Ints]]:
        """Its lanes' rows, and each layer's summary."""
        symbols = encoded(self.vocabulary, sources)
        spans = Spans.whole(sources.starts)
        rates = 0.0 if unknown_rates is None else unknown_rates[symbols]
        words = builder.add(WORD_STAGE, sources.starts, symbol=symbols, unknown_rate=rates)
        added = add_lanes(builder, self.settings, spans, words, apart=True)
        summaries = []
        for layer in range(self.settings.layers):
            lasts = [rows.last for lane, rows in added.items() if lane.layer == layer]
            summaries.append(builder.add(_summary_stage(layer), spans.starts, *lasts))
        return added, summaries


def _slots(step: int, hypotheses: Ints) -> Ints:
    """Steps take turns at two halves of the slots, since hypotheses change places."""
    return 1 + step % 2 * SLOTS_AT_ONCE + hypotheses
