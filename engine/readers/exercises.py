"""Examples for the encoder-decoder that need no download. They are the same every time, and no two splits share one."""

import random
import string
from collections.abc import Callable
from typing import Any, NamedTuple

from ..progress import Progress, no_progress, reporting

GAP = 50
_DEV = _TEST = 1000

Pair = tuple[str, str]


class Exercise(NamedTuple):
    title: str
    draw: Callable[[random.Random], Pair]
    train: int
    settings: dict[str, Any]  # where they differ from the task's defaults
    identity: Callable[[str], object] = str  # sources that share one are the same problem


def _reversal(rng: random.Random) -> Pair:
    letters = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8)))
    return letters, letters[::-1]


def _sum(rng: random.Random) -> Pair:
    first, second = (rng.randrange(10 ** rng.choice((1, 2, 3, 3))) for _ in range(2))
    return f"{first}+{second}", str(first + second)


def _recall(rng: random.Random) -> Pair:
    key = rng.choice("abcdefgh")
    return key + "".join(rng.choices(string.digits, k=GAP)), key


EXERCISES = {
    "reverse": Exercise("reversing a string", _reversal, 20_000, {"epochs": 8}),
    "addition": Exercise("adding two numbers", _sum, 60_000, {"epochs": 16}, lambda text: frozenset(text.split("+"))),
    "recall": Exercise(f"recalling a letter after {GAP} digits", _recall, 5000, {"epochs": 6, "dim": 64}),
}


def generate(name: str, progress: Progress = no_progress) -> dict[str, list[Pair]]:
    exercise = EXERCISES[name]
    rng = random.Random(0)
    found: dict[object, Pair] = {}
    for count in reporting(range(exercise.train + _DEV + _TEST), progress):
        while len(found) == count:
            pair = exercise.draw(rng)
            found.setdefault(exercise.identity(pair[0]), pair)
    pairs = list(found.values())
    rng.shuffle(pairs)  # the easy ones run out first
    return {"train": pairs[_DEV + _TEST :], "dev": pairs[:_DEV], "test": pairs[_DEV : _DEV + _TEST]}
