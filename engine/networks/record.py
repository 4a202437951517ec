"""The curves of the run that made a model. They travel in its file, so that models can be compared later."""

from typing import NamedTuple


class RunRecord(NamedTuple):
    epochs: tuple[float, ...] = ()  # where each point of the next three lies
    loss: tuple[float, ...] = ()
    gradient_norm: tuple[float, ...] = ()  # of all parameters together, before clipping
    clipped: tuple[float, ...] = ()  # the share of the point's steps that were clipped
    dev_root: tuple[float, ...] = ()  # after 0, 1, 2… epochs: root accuracy in percent, or a sequence task's measure
    dev_loss: tuple[float, ...] = ()  # after each of `dev_loss_epochs`

    @property
    def dev_loss_epochs(self) -> range:
        """Files from before dev loss was kept have none, so a run that goes on from one lacks the first few."""
        end = max(len(self.dev_root), len(self.dev_loss))
        return range(end - len(self.dev_loss), end)
