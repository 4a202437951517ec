"""The encoder-decoder of Sutskever et al. (2014): one chain reads the source, and its last state starts another."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ....kernels.devices import open_loaded
from ....kernels.graph import Floats, GraphBuilder, Ints, cuts_of
from ....kernels.program import Cell, Ops, Program, Value
from ....kernels.work import Work
from ...data.examples import Examples, Texts
from ...errors import InputError
from ...networks.architecture import word_vector
from ...networks.chains import Lane, LaneRows, Spans, add_lanes
from ...networks.vocabulary import UNKNOWN
from ...progress import Progress, no_progress
from ..sequences.decoder import SLOTS_AT_ONCE, Carry, add_decoder, decoder_cells
from ..sequences.model import (
    END_ROW,
    MOST_ROWS_AT_ONCE,
    Infer,
    SequenceModel,
    SequenceScores,
    Unrolled,
    encoded,
    with_ends,
)
from .beams import Hypothesis, beam_search

OUTPUT_TABLE = "L_out"


@dataclass(frozen=True, eq=False, repr=False)
class EncoderDecoder(SequenceModel):
    noun = "encoder-decoder"
    counted = "examples"

    @cached_property
    def _encoder_cells(self) -> dict[str, Cell]:
        settings = self.settings

        def summary(ops: Ops) -> tuple[Value, ...]:
            """A layer's last state; with two directions, the sum of theirs."""

            def both(part: int) -> Value:
                forward = ops.gather(0, settings.dim, part)
                return ops.add(forward, ops.gather(1, settings.dim, part)) if settings.bidirectional else forward

            return tuple(map(both, range(self.cell.state_parts(settings))))

        return {
            "word": lambda ops: word_vector(ops, settings, len(self.vocabulary)),
            **self.cell.lane_cells(settings),
            **{f"summary of layer {layer + 1}": summary for layer in range(settings.layers)},
        }

    @cached_property
    def program(self) -> Program:
        decoder = decoder_cells(self.cell, self.settings, OUTPUT_TABLE, self.classes, after_encoder=True)
        return Program.record({**self._encoder_cells, **decoder})

    def unroll(self, examples: Examples, forget: NDArray[np.float64] | None = None) -> Unrolled:
        assert examples.answers is not None
        builder = GraphBuilder()
        readings, summaries = self._add_encoder(builder, examples.inputs, forget)
        tokens = with_ends(encoded(self.outputs, examples.answers), examples.answers.starts)
        readings |= add_decoder(builder, self.settings, tokens, Carry(), summaries, after_encoder=True)
        return Unrolled(builder.build(), readings)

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
        examples = self.examples_from(texts) if isinstance(texts, Examples) else self.typed(texts)
        with self.inferring(device, threads, Work(beam * self.rows_in(examples))) as infer:
            found = self.decode(examples.inputs, beam, infer)
        return [[(self.text_of(one.symbols), one.probability) for one in ranked] for ranked in found]

    def sentence_vectors(self, texts: str | Iterable[str] | Examples, *, device: str = "auto") -> Floats:
        """The state that the encoder's top layer hands to the decoder, a row for each text."""
        sources = (self.examples_from(texts) if isinstance(texts, Examples) else self.typed(texts)).inputs
        cuts = cuts_of(sources.starts, MOST_ROWS_AT_ONCE).tolist()
        rows = [np.empty((0, self.settings.dim), np.float32)]
        with open_loaded(
            Program.record(self._encoder_cells), self.weights, device, work=Work(len(sources.places))
        ) as executor:
            for first, last in pairwise(cuts):
                self._add_encoder(builder := GraphBuilder(), sources.take(np.arange(first, last)))
                rows.append(executor.infer(builder.build()))
        return np.concatenate(rows)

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
        """Steps take turns at two halves of the slots, since hypotheses change places."""
        builder = GraphBuilder()
        starts = np.arange(len(symbols) + 1, dtype=np.int32)
        keep = 1 + number % 2 * SLOTS_AT_ONCE + starts[:-1]
        summaries = None
        if number == 0:
            _, summaries = self._add_encoder(builder, sources)
        for _ in range(len(self._encoder_cells) if number else 0):
            builder.add(np.zeros_like(starts))
        carry = Carry(1 + (number - 1) % 2 * SLOTS_AT_ONCE + parents if number else None, keep)
        add_decoder(builder, self.settings, (symbols, -1, starts), carry, summaries, after_encoder=True)
        return infer(builder.build())

    def _add_encoder(
        self, builder: GraphBuilder, sources: Texts, forget: NDArray[np.float64] | None = None
    ) -> tuple[dict[Lane, LaneRows], list[Ints]]:
        symbols = encoded(self.vocabulary, sources)
        spans = Spans.whole(sources.starts)
        words = builder.add(sources.starts, symbol=symbols, forget=0.0 if forget is None else forget[symbols])
        readings = add_lanes(builder, self.settings, spans, words, apart=True)
        lasts = [[one.last for lane, one in readings.items() if lane.layer == n] for n in range(self.settings.layers)]
        return readings, [builder.add(spans.starts, *own) for own in lasts]
