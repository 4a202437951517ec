"""The parser's network: a stacked BiLSTM reads the sentence, and each span is scored from its two ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ...kernels.graph import NOWHERE, Graph, GraphBuilder, starts_of
from ...kernels.ops import Ops, Value
from ...kernels.program import Definition, Program
from ..networks.architecture import WORD_TABLE
from ..networks.cells.lstm import LSTM
from ..networks.lanes import Spans, add_lanes, both_ways, top_layer, top_layer_links
from ..networks.settings import Settings, complete_settings
from ..networks.vocabulary import Vocabulary
from .cky import candidate_spans

WORD_WIDTH = 128
_ENDING_WIDTH = 24
_SHAPE_WIDTH = 8
_UNITS = 128
_LAYERS = 3
_SPAN_WIDTH = 128
_SHAPES = (r"[a-z]+", r"[A-Z][a-z]+", r"[A-Z.]+", r".*\w-\w.*", r".*\d.*", r"\W+")  # and a last for all else
_DROPOUT = 0.25


def ending(token: str) -> str:
    return token.lower()[-3:]


@lru_cache(maxsize=50_000)
def _shape(token: str) -> int:
    return next((number for number, shape in enumerate(_SHAPES) if re.fullmatch(shape, token)), len(_SHAPES))


@dataclass(frozen=True, eq=False)
class SpanScorer:
    words: Vocabulary
    endings: Vocabulary

    @cached_property
    def settings(self) -> Settings:
        embed = WORD_WIDTH + _ENDING_WIDTH + _SHAPE_WIDTH
        return complete_settings(
            {"dim": _UNITS, "embed": embed, "layers": _LAYERS, "bidirectional": True, "cell_dropout": _DROPOUT}
        )

    @cached_property
    def program(self) -> Program:
        def token(ops: Ops) -> Value:
            spelling = ops.concat(ops.gather(1, _ENDING_WIDTH), ops.gather(2, _SHAPE_WIDTH))
            return ops.dropout(ops.concat(ops.gather(0, WORD_WIDTH), spelling), _DROPOUT)

        def gap(ops: Ops) -> tuple[Value, ...]:
            """Between two words: what has been read from either side, as the start of a span and as its end."""
            around = ops.dropout(both_ways(ops, self.settings), _DROPOUT)
            return tuple(ops.affine(around, _SPAN_WIDTH, f"W_{role}", f"b_{role}") for role in ("start", "end"))

        def span(ops: Ops) -> Value:
            start = ops.gather(0, _SPAN_WIDTH)
            end = ops.gather(1, _SPAN_WIDTH, part=1)
            features = ops.relu(ops.add(ops.add(start, end), ops.multiply(start, end)))
            return ops.softmax_loss(ops.affine(features, 2, "W_span", "b_span"))

        return Program.record(
            {
                "word": lambda ops: ops.lookup(WORD_TABLE, len(self.words), WORD_WIDTH),
                "ending": lambda ops: ops.lookup("endings", len(self.endings), _ENDING_WIDTH),
                "shape": lambda ops: ops.lookup("shapes", len(_SHAPES) + 1, _SHAPE_WIDTH),
                "token": Definition(token, links=[["word"], ["ending"], ["shape"]]),
                **LSTM.lane_stages(self.settings, reading="token"),
                "gap": Definition(gap, top_layer_links(self.settings)),
                "span": Definition(span, links=[["gap"], ["gap"]]),
            }
        )

    def graph(
        self, sentences: Sequence[Sequence[str]], targets: ArrayLike = -1, unknown_rate: ArrayLike = 0.0
    ) -> Graph:
        """Its outputs are each candidate span's chances of not being a phrase, and of being one."""
        tokens = [token for sentence in sentences for token in sentence]
        lengths = [len(one) for one in sentences]
        starts = starts_of(lengths)
        builder = GraphBuilder(self.program.stage_names)
        features = (
            builder.add("word", starts, symbol=[self.words.row(token) for token in tokens], unknown_rate=unknown_rate),
            builder.add(
                "ending",
                starts,
                symbol=[self.endings.row(ending(token)) for token in tokens],
                unknown_rate=unknown_rate,
            ),
            builder.add("shape", starts, symbol=[_shape(token) for token in tokens]),
        )
        token_rows = builder.add("token", starts, *features)
        added = add_lanes(builder, self.settings, Spans.whole(starts), token_rows, apart=True)
        gap_starts = starts_of(np.add(lengths, 1))
        gap_before = np.arange(len(tokens)) + np.repeat(np.arange(len(lengths)), lengths)
        sides = np.full((2, gap_starts[-1]), NOWHERE)
        for side, lane, gaps in zip(sides, top_layer(added), (gap_before + 1, gap_before), strict=True):
            side[gaps[lane.words]] = lane.rows
        firsts = builder.add("gap", gap_starts, *sides)[gap_starts[:-1]]
        by_length = {length: np.array(candidate_spans(length), np.int32) for length in set(lengths)}
        ends = [by_length[length] + first for length, first in zip(lengths, firsts.tolist(), strict=True)]
        builder.add("span", starts_of([pair.shape[1] for pair in ends]), *np.concatenate(ends, axis=1), symbol=targets)
        return builder.build()
