"""How long work reports to whoever is waiting for it."""

from collections.abc import Callable, Collection, Iterator

Progress = Callable[[float], None]  # hears the share that is done, and cancels by raising


def no_progress(_share: float) -> None:
    """For work that nobody is watching."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """For a piece of work that takes the whole from the share `start` to the share `end`."""
    return lambda share: progress(start + share * (end - start))


def reporting[Item](items: Collection[Item], progress: Progress) -> Iterator[Item]:
    """For a loop whose turns are too short to report one by one."""
    for done, item in enumerate(items):
        if not done % 256:
            progress(done / len(items))
        yield item
