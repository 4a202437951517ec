"""Faults in what a user supplied, as opposed to faults in Sentree."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


class InputError(ValueError):
    """Its message is written for the user. `problems` lists every bad line, where lines are at fault."""

    _MOST_SHOWN = 50

    def __init__(self, message: str = "", problems: Iterable[Problem] = ()) -> None:
        self.problems = tuple(problems)
        lines = [message] * bool(message) + [str(problem) for problem in self.problems[: self._MOST_SHOWN]]
        if len(self.problems) > self._MOST_SHOWN:
            lines.append(f"… and {len(self.problems) - self._MOST_SHOWN:,} more")
        super().__init__("\n".join(lines))


def quoted(text: str) -> str:
    """Enough of a user's text to recognise it in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
