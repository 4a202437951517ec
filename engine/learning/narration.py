"""What is said at each moment of the passes: an equation, a sentence, and the real numbers for one unit."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...kernels.ops import Primitive
from ..data.chains import Chain
from ..data.scales import class_names
from ..data.trees import UNLABELLED
from ..inspection.states import SATURATED
from .calculus import Numbers, sent_back, slope
from .notation import factor, figure, is_same_lane, name_of, parameter_symbol, symbols_for
from .sites import Operation, Site
from .step import cross_entropy
from .walkthrough import Act, Moment, Walkthrough

DELTA = "<i>δ</i>"
TRANSPOSED = "<sup>T</sup>"
AND_ALSO = "&nbsp;" * 8
_MOST_TERMS = 8  # that are all written out; of more, only the largest are
_LARGEST_TERMS = 3
_PHRASE_WORDS = 6
_FUNCTIONS = {Primitive.TANH: "tanh", Primitive.SIGMOID: "σ", Primitive.RELU: "ReLU"}
_WHAT_FUNCTIONS_DO = {
    Primitive.TANH: "tanh squeezes each unit to between −1 and 1",
    Primitive.SIGMOID: "The sigmoid squeezes each unit to between 0, which is shut, and 1, which is open",
    Primitive.RELU: "ReLU keeps each unit that is above zero, and sets the others to zero",
}


class Narration(NamedTuple):
    heading: str
    equation: str  # HTML
    sentence: str
    numbers: str  # HTML


def place_of(walkthrough: Walkthrough, site: Site) -> str:
    shape = walkthrough.shape
    if not isinstance(shape, Chain):
        return f"“{shape.short_phrase(site.node, _PHRASE_WORDS)}”"
    row, column = divmod(site.node, len(shape.tokens))
    if site.output:
        return "the end of the sentence"
    lane = f", {shape.row_titles[row]}" if len(shape.lanes) > 1 else ""
    return f"“{shape.tokens[column]}”{lane}"


def unit_shown(operation: Operation, unit: int) -> int:
    """In a classifier, the class that matters most; elsewhere the chosen unit, as far as the width allows."""
    site = operation.site
    if operation.in_classifier and site.output:
        return int(site.output.value.argmax()) if site.target == UNLABELLED else site.target
    return unit % len(operation.value)


class Narrator:
    """For one moment of the forward pass, the loss or the backward pass."""

    def __init__(self, walkthrough: Walkthrough, moment: Moment, unit: int) -> None:
        self._walkthrough = walkthrough
        self._moment = moment
        self._operation = moment.operation
        self._unit = unit
        self._symbols = symbols_for(moment.site, walkthrough.shape)
        self._own = self._symbols[moment.operation]
        self._inputs = [self._symbols[one] for one in moment.operation.inputs if one.site is moment.site]
        self._parameters = [parameter_symbol(name) for name in moment.operation.parameters]
        self._weights = [walkthrough.weights[name] for name in moment.operation.parameters]
        self._classes = class_names(walkthrough.step.start.classes)

    def tell(self) -> Narration:
        moment = self._moment
        tellers = {
            Act.COMPUTE: self._compute,
            Act.SCORE: self._score,
            Act.JOIN: self._join,
            Act.PASS_BACK: self._pass_back,
            Act.SEND: self._send,
        }
        heading = f"{moment.phase.value} at {place_of(self._walkthrough, moment.site)}"
        if moment.act not in (Act.SCORE, Act.SEND):
            heading += f": {self._name(moment.operation)}"
        return Narration(heading, *tellers[moment.act]())

    def formula(self) -> str:
        """The right side of the operation's equation."""
        operation = self._operation
        match operation.primitive, self._inputs:
            case Primitive.LOOKUP, _:
                return f"{self._parameters[0]}[{html.escape(self._word())}]"
            case Primitive.CONCAT, [first, second]:
                return f"[{first}; {second}]"
            case Primitive.AFFINE, [x]:
                return f"{self._parameters[0]} {x} + {self._parameters[1]}"
            case Primitive.BILINEAR, [x]:
                return f"{x}{TRANSPOSED}{self._parameters[0]} {x}"
            case Primitive.ADD, [first, second]:
                return f"{first} {_times_factor(operation.recorded.amount)}{second}"
            case Primitive.MULTIPLY, [first, second]:
                return f"{first} ⊙ {second}"
            case Primitive.SOFTMAX_LOSS, [scores]:
                return f"softmax({scores})"
        return f"{_FUNCTIONS[operation.primitive]}({self._inputs[0]})"

    def _compute(self) -> tuple[str, str, str]:
        operation = self._operation
        k = unit_shown(operation, self._unit)
        sentence, working = self._forward_working(k)
        numbers = " = ".join(filter(None, [working, f"<b>{figure(operation.value[k])}</b>"]))
        return f"{self._own} = {self.formula()}", sentence, f"{self._lead(operation, k)}{numbers}"

    def _forward_working(self, k: int) -> tuple[str, str]:
        operation = self._operation
        inputs = [one.value for one in operation.inputs]
        names = [self._name(one) for one in operation.inputs]
        match operation.primitive:
            case Primitive.LOOKUP:
                return f"The vector of “{self._word()}” is its row in the table of word vectors.", ""
            case Primitive.CONCAT:
                return f"The {names[0]} and the {names[1]} are laid end to end, as one vector.", ""
            case Primitive.AFFINE:
                matrix, bias = self._weights
                sentence = "Each unit is a weighted sum of the input, plus a bias. All nodes share these weights."
                if operation.in_classifier:
                    sentence = "The classifier gives each class a score, which is a weighted sum of the node's vector."
                return sentence, f"{dot_product(matrix[k], inputs[0])} + {factor(bias[k])}"
            case Primitive.BILINEAR:
                x = inputs[0]
                sentence = "Each unit has a slice of the tensor, which weighs every pair of inputs multiplied together."
                return f"{sentence} So one child can reverse the other.", dot_product(x, self._weights[0][k] @ x)
            case Primitive.ADD:
                how = "The two are added" if operation.recorded.amount > 0 else "The second is taken from the first"
                working = f"{figure(inputs[0][k])} {_times_factor(operation.recorded.amount)}{factor(inputs[1][k])}"
                return f"{how}, unit by unit.", working
            case Primitive.MULTIPLY:
                sentence = f"The {names[0]} and the {names[1]} are multiplied unit by unit, so each scales the other."
                return sentence, f"{figure(inputs[0][k])} × {factor(inputs[1][k])}"
            case Primitive.SOFTMAX_LOSS:
                best = int(operation.value.argmax())
                sentence = "The softmax turns the scores into probabilities that add up to 1. "
                sentence += f"The likeliest is {self._classes[best]}, at {operation.value[best]:.0%}."
                return sentence, f"exp({figure(inputs[0][k])}) ÷ {figure(np.exp(inputs[0].astype(np.float64)).sum())}"
        function = _FUNCTIONS[operation.primitive]
        return f"{_WHAT_FUNCTIONS_DO[operation.primitive]}.", f"{function}({figure(inputs[0][k])})"

    def _score(self) -> tuple[str, str, str]:
        target = self._moment.site.target
        scores = self._operation.inputs[0]
        chance = self._operation.value[target]
        sentence = (
            f"The label is {self._classes[target]}, and the network gave that {chance:.0%}. The loss grows as that "
            "falls. The error is the prediction less the label y, which is 1 for the right class and 0 for the rest."
        )
        numbers = (
            f"loss = −log {figure(chance)} = <b>{figure(cross_entropy(scores.value, target))}</b><br>"
            f"<i>p</i> − <i>y</i> = ({', '.join(figure(one, 2) for one in scores.gradient)})"
        )
        equation = f"loss = −log <i>p</i><sub>label</sub>{AND_ALSO}{DELTA}{self._inputs[0]} = <i>p</i> − <i>y</i>"
        return equation, sentence, numbers

    def _join(self) -> tuple[str, str, str]:
        operation = self._operation
        k = unit_shown(operation, self._unit)
        unlabelled = operation.site.target == UNLABELLED
        readers = [(one, place) for one, place in operation.readers if not (one.in_classifier and unlabelled)]
        sources = [self._source(reader) for reader, _ in readers]
        amounts = [sent_back(reader, place, self._walkthrough.weights)[k] for reader, place in readers]
        if len(readers) > 1:
            often = "twice" if len(readers) == 2 else f"{len(readers)} times"
            sentence = f"This was used {often}, so its gradients add up: {listed([words for _, words in sources])}."
        elif readers:
            sentence = f"All of its gradient is {sources[0][1]}."
        else:
            sentence = "No loss depends on this, so it gets no gradient."
        if operation.primitive is Primitive.LOOKUP:
            sentence += " Here the journey ends, and this is what will move the word's vector."
        terms = " + ".join(f"{DELTA}<sub>{tag}</sub>" for tag, _ in sources) or "0"
        working = f"{sum_of(amounts)} = " if len(amounts) > 1 else ""
        numbers = f"{self._lead(operation, k)}{working}<b>{figure(operation.gradient[k])}</b>"
        return f"{DELTA}{self._own} = {terms}", sentence, numbers

    def _source(self, reader: Operation) -> tuple[str, str]:
        """Where a gradient comes from: as a subscript, and in words."""
        shape = self._walkthrough.shape
        if reader.in_classifier:
            return "own", "the node's own error"
        if reader.site is self._moment.site:
            symbol = self._symbols[reader]
            return html.escape(f"via {symbol.letter}{symbol.below}"), f"what came through the {self._name(reader)}"
        if not isinstance(shape, Chain):
            return "parent", "what came from its parent"
        if is_same_lane(reader.site, self._moment.site, shape):
            return "next", "what came from the next step"
        return "above", "what came from above"

    def _pass_back(self) -> tuple[str, str, str]:
        operation = self._operation
        source = operation.inputs[0]
        k = unit_shown(source, self._unit)
        rights, sentence, working = self._backward_working(k)
        lefts = [
            f"{DELTA}{symbol} {'+=' if len(one.readers) > 1 else '='}"
            for one, symbol in zip(operation.inputs, self._inputs, strict=True)
        ]
        equation = AND_ALSO.join(f"{left} {right}" for left, right in zip(lefts, rights, strict=True))
        result = f"<b>{figure(sent_back(operation, 0, self._walkthrough.weights)[k])}</b>"
        numbers = f"{self._lead(source, k)}{lefts[0]} {' = '.join(filter(None, [working, result]))}"
        return equation, sentence, numbers

    def _backward_working(self, k: int) -> tuple[list[str], str, str]:
        """For each input, what it gets; why; and the arithmetic for unit k of the first."""
        operation = self._operation
        delta = f"{DELTA}{self._own}"
        gradient = operation.gradient
        match operation.primitive:
            case Primitive.CONCAT:
                sentence = "The two vectors lay end to end, so the gradient splits, and each takes its own part."
                return [f"first part of {delta}", f"the rest of {delta}"], sentence, ""
            case Primitive.AFFINE:
                sentence = (
                    "Each input is blamed in proportion to its weights, so the matrix is used the other way round."
                )
                if operation.in_classifier:
                    sentence = "The error p − y goes back through the classifier, and becomes this node's own error."
                working = dot_product(self._weights[0][:, k], gradient)
                return [f"{self._parameters[0]}{TRANSPOSED}{delta}"], sentence, working
            case Primitive.BILINEAR:
                tensor = self._weights[0]
                piece = f"{self._parameters[0]}<sub>k</sub>"
                right = f"Σ<sub>k</sub> {delta}<sub>k</sub> ({piece} + {piece}{TRANSPOSED}) {self._inputs[0]}"
                sentence = "Each input was multiplied by all the others, so its blame depends on what they were."
                working = dot_product(gradient, (tensor[:, k] + tensor[:, :, k]) @ operation.inputs[0].value)
                return [right], sentence, working
            case Primitive.ADD:
                amount = operation.recorded.amount
                second = delta if amount == 1 else f"{_times_factor(amount).removeprefix('+ ')}{delta}"
                return [delta, second], "A sum hands its gradient on to both of its terms.", ""
            case Primitive.MULTIPLY:
                sentence = "Each factor gets the gradient times the other factor, so a shut gate lets none through."
                working = f"{figure(gradient[k])} × {factor(operation.inputs[1].value[k])}"
                return [f"{delta} ⊙ {other}" for other in reversed(self._inputs)], sentence, working
        return self._through_function(k)

    def _through_function(self, k: int) -> tuple[list[str], str, str]:
        operation = self._operation
        own = self._own
        slopes = slope(operation.primitive, operation.value)
        written = {
            Primitive.TANH: f"(1 − {own}<sup>2</sup>)",
            Primitive.SIGMOID: f"{own} ⊙ (1 − {own})",
            Primitive.RELU: f"[{own} &gt; 0]",
        }
        flat = np.count_nonzero(slopes < (1 - SATURATED**2) * (0.25 if operation.primitive is Primitive.SIGMOID else 1))
        sentence = (
            f"The gradient is multiplied by the slope of {_FUNCTIONS[operation.primitive]}. Where that is nearly flat, "
            f"as it is for {flat} of these {len(slopes)} units, little gets through."
        )
        working = f"{figure(operation.gradient[k])} × {figure(slopes[k])}"
        return [f"{DELTA}{own} ⊙ {written[operation.primitive]}"], sentence, working

    def _send(self) -> tuple[str, str, str]:
        gathers = self._moment.site.gathers
        equations = []
        numbers = []
        for gather in gathers:
            k = unit_shown(gather, self._unit)
            delta = f"{DELTA}{self._symbols[gather]}"
            equations.append(delta)
            numbers.append(f"{delta} = <b>{figure(gather.gradient[k])}</b>")
        receivers = dict.fromkeys(place_of(self._walkthrough, gather.inputs[0].site) for gather in gathers)
        if isinstance(self._walkthrough.shape, Chain):
            sentence = f"The gradient goes back in time, to {listed(list(receivers))}."
        else:
            sentence = f"The gradient splits between the children, and goes down to {listed(list(receivers))}."
        lead = self._lead(gathers[0], unit_shown(gathers[0], self._unit))
        return f"{', '.join(equations)} are sent back", sentence, lead + AND_ALSO.join(numbers)

    def _lead(self, operation: Operation, k: int) -> str:
        return f"Class “{self._classes[k]}”:&ensp;" if operation.in_classifier else f"Unit {k}:&ensp;"

    def _name(self, operation: Operation) -> str:
        return name_of(operation, self._walkthrough.shape)

    def _word(self) -> str:
        return self._walkthrough.step.before.model.vocabulary.words[self._operation.symbol]


def dot_product(first: Numbers, second: Numbers) -> str:
    products = first * second
    written = np.arange(len(products))
    if len(products) > _MOST_TERMS:
        written = np.argsort(-np.abs(products))[:_LARGEST_TERMS]
    terms = [f"{factor(first[place])}×{factor(second[place])}" for place in written]
    if len(written) < len(products):
        rest = products.sum() - products[written].sum()
        terms.append(f"{factor(rest)} from {len(products) - len(written)} smaller terms")
    return " + ".join(terms)


def sum_of(amounts: Sequence[float]) -> str:
    return " + ".join([figure(amounts[0]), *map(factor, amounts[1:])])


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _times_factor(amount: float) -> str:
    sign = "−" if amount < 0 else "+"
    return f"{sign} " if abs(amount) == 1 else f"{sign} {figure(abs(amount))} × "
