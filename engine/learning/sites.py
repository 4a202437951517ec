"""Unfolds a traced pass into single operations, grouped by the node of the tree or chain where each happens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...kernels.graph import NOWHERE, Floats
from ...kernels.ops import Primitive, Value
from ..data.chains import Chain, Shape
from ..data.trees import UNLABELLED
from ..errors import InputError
from ..networks.architecture import CLASSIFIER_STAGE
from ..networks.lanes import INPUT, lane_rows, lanes
from .step import LearningStep, Reading


@dataclass(eq=False)
class Operation:
    """One primitive at one node, with the executor's numbers. A gather's one input, if any, is at another node."""

    recorded: Value
    site: "Site"
    in_classifier: bool
    symbol: int  # of its row: the word's entry in the table, or the class that is wanted
    value: Floats
    gradient: Floats
    inputs: list["Operation"]
    readers: list[tuple["Operation", int]] = field(default_factory=list)  # each with which of its inputs this is

    @property
    def primitive(self) -> Primitive:
        return self.recorded.primitive

    @property
    def parameters(self) -> list[str]:
        return [parameter.name for parameter in self.recorded.parameters]


@dataclass(eq=False)
class Site:
    node: int
    operations: list[Operation] = field(default_factory=list)  # in the order of the forward pass
    state: list[Operation] = field(default_factory=list)

    @property
    def output(self) -> Operation | None:
        """The class probabilities, if it has a classifier."""
        return self.operations[-1] if self.operations[-1].primitive is Primitive.SOFTMAX_LOSS else None

    @property
    def target(self) -> int:
        return self.output.symbol if self.output else UNLABELLED

    @property
    def gathers(self) -> list[Operation]:
        """What it reads from other nodes."""
        return [one for one in self.operations if one.primitive is Primitive.GATHER and one.inputs]


def unfold(step: LearningStep) -> tuple[Shape, list[Site]]:
    """The sites come in an order in which each reads only earlier ones."""
    if step.start.has_chain and not step.as_chain:
        raise InputError("a recurrent network is followed through the whole sentence, so its loss must be the root's")
    unfolder = _Unfolder(step.before)
    if step.as_chain:
        chain = _chain_of(step)
        return chain, [unfolder.site(*place) for place in _chain_places(step.before, chain)]
    return step.tree, [unfolder.site(*place) for place in _tree_places(step)]


type _Place = tuple[int, Sequence[int], int]  # a node, its rows of the graph, and which of them has its state


def _tree_places(step: LearningStep) -> Iterator[_Place]:
    graph = step.before.graph
    for node in sorted(range(len(step.tree)), key=step.tree.heights.__getitem__):
        output = graph.first_output + node
        row = int(graph.links[0, output])
        yield node, (row, output), row


def _chain_of(step: LearningStep) -> Chain:
    columns = tuple(range(len(step.tree.tokens)))
    return Chain(step.tree.tokens, tuple(lanes(step.start.settings)), columns[-1:], columns, "sentence")


def _chain_places(reading: Reading, chain: Chain) -> Iterator[_Place]:
    graph = reading.graph
    words = len(chain.tokens)
    sentence = int(graph.links[0, graph.first_output])
    for number, rows in enumerate(lane_rows(reading.model.settings, graph, sentence, words)):
        columns = range(words)
        for column in reversed(columns) if chain.lanes[number].backward else columns:
            row = int(rows[column])
            inputs = int(graph.links[INPUT, row])
            word = [] if number else [int(graph.links[0, inputs])]  # it is looked up once, for the first lane
            yield number * words + column, (*word, inputs, row), row
    yield chain.root, (sentence, graph.first_output), sentence


class _Unfolder:
    def __init__(self, reading: Reading) -> None:
        self._graph = reading.graph
        self._trace = reading.trace
        self._stages = reading.trace.layout.program.stages
        self._states: dict[int, list[Operation]] = {}  # by row

    def site(self, node: int, rows: Sequence[int], state_row: int) -> Site:
        site = Site(node)
        for row in rows:
            stage = self._stages[self._graph.stage[row]]
            made: dict[Value, Operation] = {}
            for value in stage.values:
                inputs = [made[one] for one in value.inputs] or self._gathered(value, row)
                made[value] = self._operation(site, value, row, stage.name == CLASSIFIER_STAGE, inputs)
            self._states[row] = [made[part] for part in stage.state]
        site.state = self._states[state_row]
        return site

    def _gathered(self, value: Value, row: int) -> list[Operation]:
        source = int(self._graph.links[value.link, row]) if value.primitive is Primitive.GATHER else NOWHERE
        return [] if source == NOWHERE else [self._states[source][value.part]]

    def _operation(self, site: Site, value: Value, row: int, in_classifier: bool, inputs: list[Operation]) -> Operation:
        """Dropout is off, and a gather within one node only copies, so those two stand for their inputs."""
        is_copy = value.primitive is Primitive.GATHER and inputs and inputs[0].site is site
        if is_copy or value.primitive is Primitive.DROPOUT:
            return inputs[0]
        numbers, gradient = self._trace.read(value, row)
        operation = Operation(value, site, in_classifier, int(self._graph.symbol[row]), numbers, gradient, inputs)
        for place, source in enumerate(inputs):
            source.readers.append((operation, place))
        site.operations.append(operation)
        return operation
