"""Things to tell the user without interrupting: each is a line above the tree, perhaps with a button."""

from collections.abc import Callable
from dataclasses import dataclass

from psygnal import Signal


@dataclass(frozen=True)
class Notice:
    text: str
    button: str = ""
    act: Callable[[], object] = lambda: None
    progress: Callable[[], float | None] | None = None  # the share done, or None while that is unknown
    dismissed: Callable[[], object] = lambda: None


class Notices:
    """The newest is shown; withdrawing it uncovers the one before."""

    changed = Signal()

    def __init__(self) -> None:
        self._notices: dict[str, Notice] = {}

    @property
    def current(self) -> Notice | None:
        """Work in progress comes first, since it explains why something is not there yet."""
        newest_first = list(reversed(self._notices.values()))
        in_progress = [notice for notice in newest_first if notice.progress]
        return next(iter(in_progress or newest_first), None)

    def post(self, topic: str, notice: Notice) -> None:
        self._notices.pop(topic, None)
        self._notices[topic] = notice
        self.changed.emit()

    def post_underneath(self, topic: str, notice: Notice) -> None:
        self._notices = {topic: notice} | {other: one for other, one in self._notices.items() if other != topic}
        self.changed.emit()

    def narrate(self, number: int, parts: int, story: str, go_on: Callable[[], object]) -> None:
        """One part of a guided example."""
        button = "Next" if number + 1 < parts else ""
        self.post("example", Notice(f"{number + 1} of {parts}. {story}", button, go_on))

    def withdraw(self, topic: str) -> None:
        if self._notices.pop(topic, None):
            self.changed.emit()

    def dismiss(self) -> None:
        for topic, notice in list(self._notices.items()):
            if notice is self.current:
                self.withdraw(topic)
                notice.dismissed()
                return
