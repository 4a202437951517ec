"""How long work reports to whoever is waiting for it."""

from collections.abc import Callable

Progress = Callable[[float], None]  # hears the share that is done, and cancels by raising
