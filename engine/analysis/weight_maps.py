"""A network's parameters as grids with named axes: their weights, their gradient, or their change."""

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from ...kernels.graph import Floats, Graph
from ...kernels.ops import Kind
from ..data.scales import class_names
from ..data.trees import Treebank
from ..errors import InputError
from ..inspection.questions import Question
from ..networks.architecture import CLASSIFIER_STAGE, WORD_TABLE
from ..networks.network import Network
from ..networks.parameter_names import ParameterUse, describe_parameter, parameter_use
from ..tasks.sentiment.model import Model
from ..tasks.sequences.model import SequenceModel, visible
from .weight_axes import WeightAxis, input_axis, output_axis

_FEW_ENTRIES = 30  # of a table, shown in place of the text's own if the network cannot read the text


class Quantity(Enum):
    WEIGHTS = "weights"
    GRADIENT = "gradient"  # of the question's loss, summed, with no dropout or decay
    CHANGE = "change"  # since the start


class WeightMap(NamedTuple):
    name: str
    slice: int | None  # of a tensor
    description: str
    values: Floats  # (rows, columns)
    rows: WeightAxis | None  # a bias has a single row
    columns: WeightAxis

    def tell(self, row: int, column: int) -> list[str]:
        """Where one entry is, in words."""
        if self.rows is None:
            return [self.columns.tell(column)]
        return [f"row: {self.rows.tell(row)}", f"column: {self.columns.tell(column)}"]


class WeightMaps:
    """Of a table of word vectors, which is too long to show, there are only the rows that the question's text uses."""

    def __init__(self, model: Network, question: Question, quantity: Quantity, start: Network | None = None) -> None:
        self._model = _for_text(model, question)
        self._start = _for_text(start, question) if start else None
        self._question = question
        self._quantity = quantity

    def overview(self) -> list[WeightMap]:
        """Every matrix and table, and the first slice of every tensor."""
        parameters = self._model.program.parameters
        return [self.of(one.name)[0] for one in parameters if one.saved and one.kind is not Kind.BIAS]

    def of(self, name: str) -> list[WeightMap]:
        """One map, or for a tensor, one for each slice."""
        program = self._model.program
        use = parameter_use(program, name)
        values = self._values(name)
        description = describe_parameter(program, name)
        match use.parameter.kind:
            case Kind.TABLE:
                used = self._entries_used(use)
                entries = used or list(range(min(len(values), _FEW_ENTRIES)))
                title = "words of this sentence" if used else "first words"
                words = WeightAxis.labelled(title, [self._word(name, entry) for entry in entries])
                units = WeightAxis.of_units("word vector", values.shape[1])
                return [WeightMap(name, None, description, values[entries], words, units)]
            case Kind.BIAS:
                return [WeightMap(name, None, description, values[None], None, self._outputs(use))]
            case Kind.MATRIX:
                return [WeightMap(name, None, description, values, self._outputs(use), input_axis(use))]
            case Kind.TENSOR:
                # Only a slice's symmetric part has any effect, and it is all that training keeps of the first weights.
                slices = (values + values.transpose(0, 2, 1)) / 2
                inputs = input_axis(use)
                return [WeightMap(name, unit, description, one, inputs, inputs) for unit, one in enumerate(slices)]

    def _values(self, name: str) -> Floats:
        if self._quantity is Quantity.WEIGHTS:
            return self._model.weights[name]
        if self._quantity is Quantity.GRADIENT:
            return self._gradients[name]
        if self._start is None:
            raise InputError("the weights that this model started from are not known")
        return self._model.weights[name] - self._start.weights[name]

    @cached_property
    def _graph(self) -> Graph:
        """With the question's targets, as the model's own task lays them out."""
        with self._model.open("cpu", threads=1) as executor:
            states = self._model.inspect_on(executor, self._question).states
        assert states is not None
        return states.graph

    @cached_property
    def _gradients(self) -> Mapping[str, Floats]:
        with self._model.open("cpu", threads=1) as executor:
            return executor.parameter_gradients(self._graph)

    def _entries_used(self, use: ParameterUse) -> list[int]:
        try:
            graph = self._graph
        except InputError:
            return []
        stage = self._model.program.stages.index(use.stage)
        return list(dict.fromkeys(graph.symbol[graph.stage == stage].tolist()))

    def _word(self, table: str, entry: int) -> str:
        if table == WORD_TABLE:
            return visible(self._model.vocabulary.words[entry])
        return self._class_names[entry]  # a decoder reads what it last wrote

    def _outputs(self, use: ParameterUse) -> WeightAxis:
        if use.stage.name == CLASSIFIER_STAGE:
            return WeightAxis.labelled("classes", self._class_names)
        return output_axis(self._model.program, use)

    @cached_property
    def _class_names(self) -> Sequence[str]:
        if isinstance(self._model, SequenceModel):
            return [self._model.name_of(row) for row in range(self._model.classes)]
        return class_names(self._model.classes)


def _for_text(model: Network, question: Question) -> Network:
    """As an inspection reads it: with only this text's words, and so quick to load."""
    if isinstance(model, Model):
        return model.suited_to(Treebank.of(question.tree.unlabelled()))
    return model
