"""Keeps the window's regular chores from all falling into one turn of the event loop."""

import time
from collections.abc import Callable

_LATE = 1.4  # times the interval


class GivingWay:
    """For a timer to call. A tick that is late has other work queued beside it, so it lets that go first, once."""

    def __init__(self, milliseconds: int, work: Callable[[], object]) -> None:
        self._limit = _LATE * milliseconds / 1000
        self._work = work
        self._last_tick = 0.0
        self._gave_way = False

    def __call__(self) -> None:
        now = time.monotonic()
        self._gave_way = now - self._last_tick > self._limit and not self._gave_way
        self._last_tick = now
        if not self._gave_way:
            self._work()
