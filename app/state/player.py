"""Where the user is in a learning step, and which of its numbers they are following."""

from psygnal import Signal

from ...engine.learning.calculus import NUDGE, finite_difference
from ...engine.learning.narration import DELTA, Narration, Narrator, unit_shown
from ...engine.learning.notation import figure, symbols_for
from ...engine.learning.sites import Operation, Site
from ...engine.learning.updating import Choice, Update
from ...engine.learning.walkthrough import Act, Moment, Phase, Walkthrough
from .jobs import Jobs

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16, 32, 64)  # moments a second
_LONGEST_ANIMATION = 0.7  # seconds
_CHECK = "check"
_CHECK_DIGITS = 5


class Player:
    moved = Signal()  # to another moment, or another number
    animated = Signal()

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.walkthrough: Walkthrough | None = None
        self.number = 0  # of the moment on screen
        self.playing = False
        self.speed: float = 1
        self.unit = 0
        self.choice: Choice | None = None
        self.update: Update | None = None  # during that phase
        self.narration: Narration | None = None
        self.checked = ""  # as HTML, once the gradient on screen has been
        self._seconds = 0.0  # that this moment has been on screen

    @property
    def moment(self) -> Moment | None:
        return self.walkthrough.moments[self.number] if self.walkthrough else None

    @property
    def last(self) -> int:
        return len(self.walkthrough.moments) - 1 if self.walkthrough else 0

    @property
    def travelled(self) -> float:
        """From 0 to 1: how far along its way whatever moves at this moment is."""
        duration = min(_LONGEST_ANIMATION, 1 / self.speed) if self.playing else _LONGEST_ANIMATION
        return min(self._seconds / duration, 1.0)

    @property
    def in_motion(self) -> bool:
        return self.walkthrough is not None and (self.playing or self.travelled < 1)

    def load(self, walkthrough: Walkthrough | None, number: int = 0) -> None:
        self.walkthrough = walkthrough
        self.playing = False
        if walkthrough and (self.choice is None or self.choice.parameter not in walkthrough.parameters):
            self.choice = Choice(walkthrough.parameters[0])
        self.go_to(number)

    def go_to(self, number: int) -> None:
        self.number = min(max(number, 0), self.last)
        self._seconds = 0.0
        self._show()

    def step(self, by: int) -> None:
        self.playing = False
        self.go_to(self.number + by)

    def step_by_node(self, by: int) -> None:
        """To the start of the next node's turn or, going back, of this one's or the one before."""
        if walkthrough := self.walkthrough:
            starts = {walkthrough.first(one.phase, one.site) for one in walkthrough.moments} | {0, self.last}
            beyond = [start for start in starts if start is not None and (start - self.number) * by > 0]
            self.step(min(beyond, key=lambda start: abs(start - self.number), default=self.number) - self.number)

    def go_to_phase(self, phase: Phase) -> None:
        self.go_to(self.walkthrough.first(phase) or 0 if self.walkthrough else 0)

    def go_to_place(self, at: Site | Operation) -> None:
        """In this phase, if anything happens there in it."""
        if self.walkthrough and self.moment:
            firsts = (self.walkthrough.first(phase, at) for phase in (self.moment.phase, Phase.FORWARD))
            self.step(next((first for first in firsts if first is not None), self.number) - self.number)

    def play(self, playing: bool) -> None:
        self.playing = playing and self.walkthrough is not None
        self.go_to(0 if playing and self.number == self.last else self.number)

    def advance(self, seconds: float) -> None:
        self._seconds += seconds
        if self.playing and self._seconds >= 1 / self.speed:
            moments, left_over = divmod(self._seconds, 1 / self.speed)
            self.playing = self.number + moments < self.last
            self.go_to(self.number + int(moments))
            self._seconds = left_over
        self.animated.emit()

    def follow_unit(self, unit: int) -> None:
        self.unit = unit
        self._show()

    def follow_weight(self, choice: Choice) -> None:
        self.choice = choice
        self._show()

    @property
    def can_check(self) -> bool:
        moment = self.moment
        return moment is not None and moment.phase is not Phase.FORWARD and moment.act is not Act.PREDICT_AGAIN

    def check(self) -> None:
        """Compares the gradient that is being followed with a finite difference."""
        walkthrough = self.walkthrough
        moment = self.moment
        if not (walkthrough and moment and self.can_check):
            return
        nudged: Operation | str
        if self.update:
            nudged = self.update.name
            index = self.update.index
            gradient = walkthrough.step.narrow_gradients[nudged][index]
            name = self.update.weight
        else:
            nudged = moment.operation.inputs[0] if moment.act in (Act.SCORE, Act.PASS_BACK) else moment.operation
            index = (unit_shown(nudged, self.unit),)
            gradient = nudged.gradient[index]
            name = f"{symbols_for(moment.site, walkthrough.shape)[nudged]}[{index[0]}]"

        def done(losses: tuple[float, float]) -> None:
            measured = figure((losses[0] - losses[1]) / (2 * NUDGE), _CHECK_DIGITS)
            self.checked = (
                f"Nudging {name} by ±{figure(NUDGE)} moves the loss at a slope of <b>{measured}</b>. "
                f"Backpropagation's whole {DELTA}{name} is <b>{figure(gradient, _CHECK_DIGITS)}</b>."
            )
            self.moved.emit()

        self._jobs.submit(
            _CHECK, lambda: finite_difference(walkthrough.sites, walkthrough.weights, nudged, index), done
        )

    def _show(self) -> None:
        self._jobs.cancel(_CHECK)
        self.checked = ""
        self.update = None
        self.narration = None
        if self.walkthrough and self.moment and self.choice:
            if self.moment.phase is Phase.UPDATE:
                self.update = Update(self.walkthrough, self.moment, self.choice._replace(slice_number=self.unit))
            self.narration = (self.update or Narrator(self.walkthrough, self.moment, self.unit)).tell()
        self.moved.emit()
