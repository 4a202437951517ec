"""A recurrent network over plain sequences. Its task says only how examples become a graph, and where the loss sits."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.executor import Executor
from ....kernels.graph import Floats, Graph, cuts_of, starts_of
from ....kernels.work import Work
from ...data.chains import Chain, Lane
from ...data.examples import Examples, Texts
from ...inspection.questions import LossChoice
from ...inspection.states import NodeStates, rows_of_parents
from ...inspection.wording import Caption
from ...networks.initial import initial_weights
from ...networks.lanes import LaneRows
from ...networks.network import Network
from ...networks.recurrent import RecurrentNetwork
from ...progress import Progress, no_progress
from .model import SequenceModel
from .scores import Outcomes, SequenceScores

FLOATS_AT_ONCE = 8_000_000  # of probabilities
MOST_ROWS_AT_ONCE = 20_000

type Infer = Callable[[Graph], Floats]


class Unrolled(NamedTuple):
    """A graph whose outputs are in the examples' order, and the rows of its lanes."""

    graph: Graph
    lanes: dict[Lane, LaneRows]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SequenceNetwork(Network, SequenceModel):
    architecture: RecurrentNetwork

    @property
    def title(self) -> str:
        return f"{super().title} {self.noun}"

    @abstractmethod
    def unroll(self, examples: Examples, unknown_rates: NDArray[np.float64] | None = None) -> Unrolled:
        """`unknown_rates` has, for each input symbol, the chance that training takes it for the unknown one."""

    @abstractmethod
    def score(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> SequenceScores: ...

    @classmethod
    def symbols_read(cls, examples: Examples) -> Texts:
        return examples.inputs

    def first_weights(self, train: Examples, rng: np.random.Generator) -> dict[str, Floats]:
        return initial_weights(self.program, rng)

    def score_on(self, examples: Examples, device: str, threads: int | None, progress: Progress) -> SequenceScores:
        with self.open(device, threads, work=Work(examples.rows)) as executor:
            return self.score(examples, executor.infer, progress)

    def outcomes(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> Outcomes:
        """In bounded memory."""
        sizes = examples.inputs.lengths + (0 if examples.answers is None else examples.answers.lengths)
        cuts = cuts_of(starts_of(sizes), self.rows_at_once).tolist()
        parts = []
        for first, last in pairwise(cuts):
            progress(first / len(examples))
            graph = self.unroll(examples.take(np.arange(first, last))).graph
            parts.append(Outcomes.of(graph, infer(graph)))
        return Outcomes.joined(parts)

    @property
    def rows_at_once(self) -> int:
        return min(math.ceil(FLOATS_AT_ONCE / self.classes), MOST_ROWS_AT_ONCE)

    def trace(self, executor: Executor, example: Examples, chain: Chain, loss: LossChoice) -> tuple[Floats, NodeStates]:
        """One example's probabilities, and the states of its chain's nodes."""
        graph, lane_rows = self.unroll(example)
        outputs = np.arange(graph.first_output, graph.rows)
        if loss.node != "all":
            followed = outputs[-1 if loss.node == "root" else min(loss.node, len(outputs) - 1)]
            graph.weight[outputs] = 0
            graph.weight[followed] = 1
        rows = np.zeros((len(chain.lanes) + 1, len(chain.tokens)), np.int32)  # nodes that are not shown keep row 0
        for lane, own in lane_rows.items():
            first = chain.decoder if lane.in_decoder else 0
            rows[chain.lanes.index(Lane(lane.layer, lane.backward)), first : first + len(own.rows)] = own.by_word
        rows[-1, list(chain.outputs)] = graph.links[0, outputs]
        readers = rows_of_parents(rows.ravel(), chain.parents).reshape(rows.shape)
        for place, lane in enumerate(chain.lanes):
            if chain.decoder and not lane.backward:
                # The encoder's last step is read last by the row that hands it on, which is not drawn.
                reading_it = np.flatnonzero((graph.links == rows[place, chain.decoder - 1]).any(axis=0))
                readers[place, chain.decoder - 1] = reading_it.max()
        trace = executor.trace(graph)
        probabilities, _ = trace.read(trace.layout.program.output, outputs)
        return probabilities, NodeStates(graph, trace, rows.ravel(), readers.ravel())

    def answers_beside_right_ones(self, probabilities: Floats, right: Sequence[str] | None) -> dict[str, Any]:
        """The captions and notes of a `Wording`: each output's likeliest token, and the right one where it differs."""
        answers = [self.name_of(row) for row in probabilities.argmax(axis=1).tolist()]
        captions = [
            Caption(answer, "" if answer == truth else f"≠ {truth}")
            for answer, truth in zip(answers, right or answers, strict=True)
        ]
        return {"captions": captions, "notes": ["≠: the right answer"] if any(one.remark for one in captions) else []}
