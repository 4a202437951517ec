"""The curves of the run that made a model. They travel in its file, so that models can be compared later."""

from typing import NamedTuple


class RunRecord(NamedTuple):
    epochs: tuple[float, ...] = ()  # where each point of the next three lies
    loss: tuple[float, ...] = ()
    gradient_norm: tuple[float, ...] = ()  # of all parameters together, before clipping
    clipped: tuple[float, ...] = ()  # the share of the point's steps that were clipped
    dev_root: tuple[float, ...] = ()  # after 0, 1, 2… epochs: root accuracy in percent, or a sequence task's measure
