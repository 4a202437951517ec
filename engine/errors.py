"""Faults in what a user supplied, as opposed to faults in Sentree."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

MOST_PROBLEMS = 10_000


class Problem(NamedTuple):
    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


class InputError(ValueError):
    """Its message is written for the user. `problems` lists every bad line, where lines are at fault."""

    _MOST_SHOWN = 50

    def __init__(self, message: str = "", problems: Iterable[Problem] = (), advice: str = "") -> None:
        self.message = message
        self.problems = tuple(problems)
        self.advice = advice
        lines = [message] * bool(message) + [str(problem) for problem in self.problems[: self._MOST_SHOWN]]
        if len(self.problems) > self._MOST_SHOWN:
            lines.append(f"… and {len(self.problems) - self._MOST_SHOWN:,} more")
        super().__init__("\n".join(lines + [advice] * bool(advice)))

    @property
    def cause(self) -> str:
        """Without the file and line."""
        return self.problems[0].cause if self.problems else str(self)

    @property
    def in_full(self) -> str:
        return "\n".join(filter(None, (self.message, *map(str, self.problems), self.advice)))


def check_problem_count(problems: Sequence[Problem]) -> None:
    """A file with so many faults is of some other kind, and listing the rest would only take time and memory."""
    if len(problems) > MOST_PROBLEMS:
        raise InputError(problems=problems, advice=f"Stopped at the limit of {MOST_PROBLEMS:,} bad lines.")


def quoted(text: str) -> str:
    """Enough of a user's text to recognise it in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
