"""How much arithmetic a job is, roughly, before it is run."""

from typing import NamedTuple

from .layout import shifts
from .ops import Primitive
from .program import Program, Stage

# Forward, backward to the inputs, and backward to the weights.
_PASSES_IN_A_STEP = 3


class Work(NamedTuple):
    """What an executor is being opened for. It need only be right to within a factor of two or so."""

    rows: int  # nodes or tokens
    epochs: int = 0  # of training on them; 0 for one forward pass

    def multiply_adds(self, program: Program) -> int:
        """As if every row went through every stage."""
        passes = _PASSES_IN_A_STEP * self.epochs if self.epochs else 1
        return self.rows * passes * sum(map(multiply_adds_per_row, program.stages))


LITTLE_WORK = Work(0)


def multiply_adds_per_row(stage: Stage) -> int:
    total = 0
    for value in stage.values:
        if value.primitive is Primitive.AFFINE:
            per_unit = value.inputs[0].width
        elif value.primitive is Primitive.BILINEAR:
            per_unit = value.inputs[0].width * shifts(value.inputs[0].width)
        else:
            per_unit = 1
        total += int(value.width * per_unit)
    return total
