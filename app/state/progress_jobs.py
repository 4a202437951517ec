"""Work long enough to need a notice, with its progress and a Cancel button."""

import threading
from collections.abc import Callable
from typing import Any

from ...engine.progress import Progress
from .jobs import CancelledError, Jobs
from .notices import Notice, Notices


class ProgressJobs:
    """A job is known by its title, and only one of a title runs at a time."""

    def __init__(self, jobs: Jobs, notices: Notices, failed: Callable[[BaseException], object]) -> None:
        self._jobs = jobs
        self._notices = notices
        self._failed = failed
        self._cancelled: dict[str, threading.Event] = {}
        # These jobs stand still while this is held. Sharing the GIL with one makes a paint three times as long.
        self.right_of_way = threading.RLock()

    def start[Result](
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        ended: Callable[[], object] = lambda: None,
    ) -> None:
        """`ended` is called however it ends."""
        if self.running(title):
            return
        share = [0.0]
        cancelled = self._cancelled.setdefault(title, threading.Event())

        def progress(reached: float) -> None:
            with self.right_of_way:
                share[0] = reached
            if cancelled.is_set():
                raise CancelledError

        def ending_with(report: Callable[[Any], object]) -> Callable[..., None]:
            def end(outcome: object = None) -> None:
                self.cancel(title)
                report(outcome)
                ended()

            return end

        self._notices.post(title, Notice(title, "Cancel", ending_with(lambda _: None), lambda: share[0] or None))
        self._jobs.submit(title, lambda: work(progress), ending_with(done), ending_with(self._failed))

    def running(self, title: str) -> bool:
        return title in self._cancelled

    def cancel(self, title: str) -> None:
        if self.running(title):
            self._cancelled.pop(title).set()
            self._jobs.cancel(title)
            self._notices.withdraw(title)

    def finish(self, beginning: str) -> bool:
        """Waits for those whose titles begin so. Returns whether they all succeeded."""
        titles = [title for title in self._cancelled if title.startswith(beginning)]
        return self._jobs.wait(titles)

    def cancel_all(self) -> None:
        for title in list(self._cancelled):
            self.cancel(title)
