"""Faults in what a user supplied, as opposed to faults in Sentree."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

MOST_PROBLEMS = 10_000


class Option(NamedTuple):
    """An option that a message tells the user to give. Its `name` is the one that it has in Python."""

    name: str
    value: str = ""  # empty if it takes none, or if the user must choose one

    def __str__(self) -> str:
        """As the commands spell it."""
        flag = "--" + self.name.replace("_", "-")
        if not self.value:
            return flag
        value = self.value if re.fullmatch(r"[\w,.-]+", self.value) else f'"{self.value}"'
        # After a space, a value such as -1,0,1 would be taken for another option.
        return f"{flag}={value}" if self.value.startswith("-") else f"{flag} {value}"


class Message(str):
    """Text that names options. As a string it spells them as the commands do; other interfaces call `worded`.

    An f-string would lose the options, so a longer message is built as `Message("more text: ", message)`.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(piece for part in parts for piece in _parts_of(part))
        return message


def _parts_of(text: str | Option) -> tuple[str | Option, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def options_in(text: str) -> list[Option]:
    return [part for part in _parts_of(text) if isinstance(part, Option)]


def worded(text: str, word: Callable[[Option], str]) -> str:
    """With each option as `word` spells it. The user's own text is left alone, even if it looks like an option."""
    return "".join(word(part) if isinstance(part, Option) else part for part in _parts_of(text))


def joined(separator: str, texts: Iterable[str | Option]) -> Message:
    """As `str.join`, but it keeps options and leaves out empty texts."""
    parts: list[str | Option] = []
    for text in filter(None, texts):
        parts += [separator, text]
    return Message(*parts[1:])


class Problem(NamedTuple):
    source: str
    line: int
    cause: str

    @property
    def text(self) -> Message:
        return Message(f"{self.source}, line {self.line}: ", self.cause)

    def __str__(self) -> str:
        return str(self.text)


class InputError(ValueError):
    """Its message is written for the user. `problems` lists every bad line, where lines are at fault."""

    _MOST_SHOWN = 50

    def __init__(self, message: str = "", problems: Iterable[Problem] = (), advice: str = "") -> None:
        self.message = message
        self.problems = tuple(problems)
        self.advice = advice
        super().__init__(str(self.text))

    @property
    def text(self) -> Message:
        """As `str` gives it, but with the options that it names still marked."""
        lines: list[str] = [problem.text for problem in self.problems[: self._MOST_SHOWN]]
        if len(self.problems) > self._MOST_SHOWN:
            lines.append(f"… and {len(self.problems) - self._MOST_SHOWN:,} more")
        return joined("\n", [self.message, *lines, self.advice])

    @property
    def cause(self) -> str:
        """Without the file and line."""
        return self.problems[0].cause if self.problems else self.text

    @property
    def in_full(self) -> str:
        return joined("\n", [self.message, *(problem.text for problem in self.problems), self.advice])


def check_problem_count(problems: Sequence[Problem]) -> None:
    """A file with so many faults is of some other kind, and listing the rest would only take time and memory."""
    if len(problems) > MOST_PROBLEMS:
        raise InputError(problems=problems, advice=f"Stopped at the limit of {MOST_PROBLEMS:,} bad lines.")


def quoted(text: str) -> str:
    """Enough of a user's text to recognise it in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
