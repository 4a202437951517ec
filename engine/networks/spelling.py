"""A character-level BiLSTM that guesses the vector of a word it is given the spelling of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...kernels.devices import open_loaded
from ...kernels.graph import Floats, Graph, GraphBuilder, starts_of
from ...kernels.ops import Ops, Value
from ...kernels.program import Definition, Program
from .cells.lstm import LSTM
from .lanes import Spans, add_lanes, both_ways, top_layer, top_layer_links
from .settings import complete_settings
from .vocabulary import Vocabulary

TARGETS = "targets"
READER = complete_settings({"dim": 64, "embed": 32, "bidirectional": True, "cell_dropout": 0.35})
_LONGEST_WORD = 40
_HIDDEN = 128


def spelling_program(alphabet: str, width: int, targets: int = 0) -> Program:
    """With `targets`, it is scored against a table of that many vectors."""

    def word(ops: Ops) -> Value:
        read = ops.dropout(both_ways(ops, READER), READER.cell_dropout)
        guess = ops.affine(ops.tanh(ops.affine(read, _HIDDEN, "W_hidden", "b_hidden")), width, "W_vector", "b_vector")
        return ops.squared_loss(ops.add(guess, ops.lookup(TARGETS, targets, width), -1)) if targets else guess

    return Program.record(
        {
            "letter": lambda ops: ops.lookup("letters", 1 + len(alphabet), READER.embed),
            **LSTM.lane_stages(READER, reading="letter"),
            "word": Definition(word, top_layer_links(READER)),
        }
    )


def spelling_graph(program: Program, alphabet: str, words: Sequence[str]) -> Graph:
    """Word i is scored against target i. Letters outside the alphabet share the first vector."""
    spelled = [word[:_LONGEST_WORD] for word in words]
    spans = Spans.whole(starts_of([len(word) for word in spelled]))
    builder = GraphBuilder(program.stage_names)
    letters = builder.add(
        "letter",
        spans.word_starts,
        symbol=Vocabulary(["", *alphabet], cased=True).rows("".join(spelled)),
        unknown_rate=0.01,
    )
    added = add_lanes(builder, READER, spans, letters, apart=True)
    builder.add("word", spans.starts, *(rows.last for rows in top_layer(added)), symbol=spans.starts[:-1])
    return builder.build()


@dataclass(frozen=True, eq=False)
class Spelling:
    alphabet: str
    width: int
    weights: Mapping[str, Floats]

    @cached_property
    def _program(self) -> Program:
        return spelling_program(self.alphabet, self.width)

    def vectors(self, words: Sequence[str]) -> Floats:
        with open_loaded(self._program, self.weights, "cpu") as executor:
            return executor.infer(spelling_graph(self._program, self.alphabet, words))
