"""Letters for a cell's values, and the small part of HTML in which equations are set."""

import html
from collections import Counter
from typing import NamedTuple

from ...kernels.ops import Primitive
from ..data.chains import Chain, Shape
from .sites import Operation, Site

_STATE_LETTERS = "hm"
_SIDES = ("left", "right")
_UNNAMED = "a"
_PLAIN_NAMES = {
    Primitive.CONCAT: "inputs side by side",
    Primitive.AFFINE: "weighted sum",
    Primitive.BILINEAR: "tensor product",
    Primitive.ADD: "sum",
    Primitive.MULTIPLY: "product",
    Primitive.TANH: "tanh",
    Primitive.SIGMOID: "sigmoid",
    Primitive.RELU: "ReLU",
    Primitive.SOFTMAX_LOSS: "class probabilities",
}


class Symbol(NamedTuple):
    letter: str
    below: str = ""
    above: str = ""

    def __str__(self) -> str:
        letter, below, above = map(html.escape, self)
        return f"<i>{letter}</i>" + (f"<sub>{below}</sub>" if below else "") + (f"<sup>{above}</sup>" if above else "")


def parameter_symbol(name: str) -> Symbol:
    """W_f.2 is the W of gate f in layer 2."""
    stem, _, lane = name.partition(".")
    return Symbol(stem[0], stem[1:].lstrip("_"), "" if lane == "1" else lane)


def symbols_for(site: Site, shape: Shape) -> dict[Operation, Symbol]:
    """Values that would get the same one are numbered."""
    wanted = {operation: _symbol(operation, shape) for operation in site.operations}
    totals = Counter(wanted.values())
    counts: Counter[Symbol] = Counter()
    symbols = {}
    for operation, symbol in wanted.items():
        counts[symbol] += 1
        needs_number = (
            totals[symbol] > 1 and operation not in site.state and operation.primitive is not Primitive.GATHER
        )
        symbols[operation] = symbol._replace(below=f"{symbol.below}{counts[symbol]}") if needs_number else symbol
    return symbols


def name_of(operation: Operation, shape: Shape) -> str:
    """In words: the cell's own name for it, if it has one."""
    if operation.recorded.name:
        return operation.recorded.name
    if operation.primitive is Primitive.GATHER:
        if not isinstance(shape, Chain):
            return f"{_SIDES[operation.recorded.link]} child's {_part_name(operation)}"
        if operation.inputs and operation.inputs[0].primitive is Primitive.LOOKUP:
            return operation.inputs[0].recorded.name
        if _is_from_step_before(operation, shape):
            return f"previous {_part_name(operation)}"
        return f"state of {shape.row_titles[operation.inputs[0].site.node // len(shape.tokens)]}"
    if operation.in_classifier and operation.primitive is Primitive.AFFINE:
        return "class scores"
    gate = _gate_fed_by(operation)
    return _PLAIN_NAMES[operation.primitive] + (f" for the {gate.recorded.name}" if gate else "")


def is_same_lane(first: Site, second: Site, chain: Chain) -> bool:
    return first.node // len(chain.tokens) == second.node // len(chain.tokens)


def figure(number: float, digits: int = 3) -> str:
    """To so many significant digits, with a true minus sign."""
    mantissa, _, exponent = f"{float(number):z.{digits}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", "−")


def factor(number: float) -> str:
    """As it is written after another sign."""
    return f"({figure(number)})" if number < 0 else figure(number)


def _symbol(operation: Operation, shape: Shape) -> Symbol:
    state = operation.site.state
    if operation.primitive is Primitive.GATHER:
        return _gathered_symbol(operation, shape)
    if operation in state:
        return _state_symbol(state.index(operation))
    if operation.in_classifier:
        return Symbol("p" if operation.primitive is Primitive.SOFTMAX_LOSS else "z")
    if operation.primitive is Primitive.LOOKUP:
        return Symbol("e")
    words = operation.recorded.name.lower().split()
    if len(words) > 1 and words[0] in _SIDES:
        return Symbol(words[1][0], words[0])
    if words and words[0][0].isalpha():
        return Symbol(words[0][0])
    if gate := _gate_fed_by(operation):
        is_whole = operation in gate.inputs or not operation.parameters
        letter = _UNNAMED if is_whole else operation.parameters[0][0].lower()
        named = _symbol(gate, shape)
        return Symbol(letter, named.letter + named.below[:1])
    return Symbol("x" if operation.primitive is Primitive.CONCAT else _UNNAMED)


def _gate_fed_by(operation: Operation) -> Operation | None:
    """The named nonlinearity whose input this is, or is a term of."""
    while len(operation.readers) == 1:
        [(operation, _)] = operation.readers
        if operation.primitive is not Primitive.ADD:
            is_function = operation.primitive in (Primitive.TANH, Primitive.SIGMOID, Primitive.RELU)
            return operation if is_function and operation.recorded.name else None
    return None


def _gathered_symbol(operation: Operation, shape: Shape) -> Symbol:
    part = _state_symbol(operation.recorded.part)
    if not isinstance(shape, Chain):
        return part._replace(below=part.below + _SIDES[operation.recorded.link])
    if _is_from_step_before(operation, shape):
        return part._replace(below=f"{part.below}prev")
    source = operation.inputs[0]
    if source.primitive is Primitive.LOOKUP:
        return Symbol("e")
    lane = shape.lanes[source.site.node // len(shape.tokens)]
    return part._replace(below=("←" if lane.backward else "→") if len(shape.lanes) > 1 else "last")


def _state_symbol(part: int) -> Symbol:
    return Symbol(_STATE_LETTERS[part]) if part < len(_STATE_LETTERS) else Symbol(_STATE_LETTERS[-1], str(part))


def _part_name(gather: Operation) -> str:
    return "memory" if gather.recorded.part else "state"


def _is_from_step_before(gather: Operation, chain: Chain) -> bool:
    return not gather.inputs or is_same_lane(gather.site, gather.inputs[0].site, chain)
