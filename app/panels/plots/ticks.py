"""Round numbers for the ends of an axis and for its ticks."""

import math

_STEPS = (1, 2, 5, 10)
_ENDS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10)


def round_step(least: float) -> float:
    """The first of … 0.5, 1, 2, 5, 10, 20 … that is no smaller."""
    return _first_of(_STEPS, least)


def round_end(least: float) -> float:
    """At most a third more, so that a growing curve always fills most of its plot."""
    return _first_of(_ENDS, least)


def ticks_between(low: float, high: float, step: float) -> list[float]:
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def tick_text(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e6 else f"{number:.4g}"


def _first_of(multiples: tuple[float, ...], least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next((multiple * power for multiple in multiples if multiple * power >= least), 10 * power)
