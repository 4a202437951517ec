"""Earlier weights of a run, thinned so that they cover it evenly within a budget."""

from typing import NamedTuple

from ..networks.network import Network

BUDGET_BYTES = 190_000_000
_MOST_FRAMES = 32


class Frame(NamedTuple):
    step: int
    model: Network


class Timeline:
    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self.frames: tuple[Frame, ...] = ()
        self._budget = budget
        self._spacing = 1

    def wants(self, step: int) -> bool:
        return not self.frames or step >= self.frames[-1].step + self._spacing

    def add(self, frame: Frame) -> None:
        room = min(_MOST_FRAMES, max(2, self._budget // sum(tensor.nbytes for tensor in frame.model.weights.values())))
        frames = [*self.frames, frame]
        if len(frames) > room:
            # Drop the frame that is missed least; never the first or the newest.
            gaps = [after.step - before.step for before, after in zip(frames, frames[2:], strict=False)]
            del frames[1 + gaps.index(min(gaps))]
            self._spacing = max(1, (frame.step - frames[0].step) // room)
        self.frames = tuple(frames)
