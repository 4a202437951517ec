"""A learning step as a list of moments, each of which does one thing."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ...kernels.graph import Floats
from ...kernels.ops import Kind, Parameter, Primitive
from ..data.trees import UNLABELLED
from .sites import Operation, Site, unfold
from .step import LearningStep


class Phase(Enum):
    FORWARD = "Forward"
    LOSS = "Loss"
    BACKWARD = "Backward"
    UPDATE = "Update"


class Act(Enum):
    COMPUTE = auto()  # one operation's value
    SCORE = auto()  # a prediction against its label
    JOIN = auto()  # the gradients that reach one value are added up
    PASS_BACK = auto()  # a gradient goes back through one operation
    SEND = auto()  # gradients leave a node for the nodes that it read
    SHARE = auto()  # a node's share joins the shared weights' gradients
    MOVE_WEIGHTS = auto()
    MOVE_WORDS = auto()
    PREDICT_AGAIN = auto()


class Moment(NamedTuple):
    phase: Phase
    act: Act
    site: Site  # the last, for a moment that concerns the whole sentence
    operation: Operation


class Walkthrough:
    def __init__(self, step: LearningStep) -> None:
        self.step = step
        self.shape, self.sites = unfold(step)
        self.weights: dict[str, Floats] = dict(step.before.model.weights)
        self.parameters: list[Parameter] = [
            one for one in step.before.model.program.parameters if one.kind is not Kind.TABLE
        ]
        self.labelled = [site for site in self.sites if site.target != UNLABELLED]
        self.moments = [*self._forward(), *self._loss(), *self._backward(), *self._update()]
        self._first: dict[tuple[Phase | Act, Site | Operation | None], int] = {}
        for number, (phase, act, site, operation) in enumerate(self.moments):
            for key in ((phase, None), (act, None), (phase, site), (act, site), (phase, operation), (act, operation)):
                self._first.setdefault(key, number)

    def first(self, kind: Phase | Act, at: Site | Operation | None = None) -> int | None:
        """The number of the first moment of this kind, there or anywhere."""
        return self._first.get((kind, at))

    def has_passed(self, number: int, kind: Phase | Act, at: Site | Operation | None = None) -> bool:
        """Whether the first such moment is this one or an earlier one."""
        first = self.first(kind, at)
        return first is not None and first <= number

    def has_value(self, number: int, operation: Operation) -> bool:
        if operation.primitive is Primitive.GATHER:
            return self.has_passed(number, Phase.FORWARD, operation.site)
        return self.has_passed(number, Act.COMPUTE, operation)

    def has_gradient(self, number: int, operation: Operation) -> bool:
        """Whether the whole of it is known by then."""
        if self.first(Act.JOIN, operation) is not None:
            return self.has_passed(number, Act.JOIN, operation)
        return any(
            self.has_passed(number, Act.SCORE if reader.primitive is Primitive.SOFTMAX_LOSS else Act.PASS_BACK, reader)
            for reader, _ in operation.readers
        )

    def _forward(self) -> Iterator[Moment]:
        for site in self.sites:
            for operation in site.operations:
                if operation.primitive is not Primitive.GATHER:
                    yield Moment(Phase.FORWARD, Act.COMPUTE, site, operation)

    def _loss(self) -> Iterator[Moment]:
        for site in self.labelled:
            yield Moment(Phase.LOSS, Act.SCORE, site, site.operations[-1])

    def _backward(self) -> Iterator[Moment]:
        for site in reversed(self.sites):
            for operation in reversed(site.operations):
                if operation is site.output or (operation.in_classifier and site.target == UNLABELLED):
                    continue
                if _is_junction(operation):
                    yield Moment(Phase.BACKWARD, Act.JOIN, site, operation)
                if operation.primitive not in (Primitive.GATHER, Primitive.LOOKUP):
                    yield Moment(Phase.BACKWARD, Act.PASS_BACK, site, operation)
            if site.gathers:
                yield Moment(Phase.BACKWARD, Act.SEND, site, site.gathers[0])

    def _update(self) -> Iterator[Moment]:
        for site in reversed(self.sites):
            users = [one for one in site.operations if one.primitive in (Primitive.AFFINE, Primitive.BILINEAR)]
            if any(not one.in_classifier or site.target != UNLABELLED for one in users):
                yield Moment(Phase.UPDATE, Act.SHARE, site, users[0])
        whole = self.sites[-1]
        for act in (Act.MOVE_WEIGHTS, Act.MOVE_WORDS, Act.PREDICT_AGAIN):
            yield Moment(Phase.UPDATE, act, whole, whole.operations[-1])


def _is_junction(operation: Operation) -> bool:
    if len(operation.readers) > 1 or operation.primitive is Primitive.LOOKUP:
        return True
    return operation in operation.site.state and operation.primitive is not Primitive.GATHER
