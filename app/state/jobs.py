"""Work done off the GUI thread, whose results come back on it. A new job replaces the last one of its name."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple


class CancelledError(Exception):
    """Raised inside a job, from its progress callback, to end it."""


class _Job(NamedTuple):
    future: Future[Any]
    done: Callable[[Any], object]
    failed: Callable[[BaseException], object]


class Jobs:
    def __init__(self, failed: Callable[[BaseException], object], wake: Callable[[], object]) -> None:
        """`wake` is called from other threads, and must see to it that the GUI thread calls `deliver`."""
        self._failed = failed
        self._wake = wake
        self._jobs: dict[str, _Job] = {}
        # Quick work has a thread to itself, so that a click never queues behind a download or an evaluation.
        self._quick = ThreadPoolExecutor(1, "sentree-quick")
        self._slow = ThreadPoolExecutor(4, "sentree-slow")
        self.closed = False

    def submit[Result](
        self,
        name: str,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Callable[[BaseException], object] | None = None,
        quick: bool = False,
    ) -> None:
        self.cancel(name)
        if not self.closed:
            future = (self._quick if quick else self._slow).submit(work)
            self._jobs[name] = _Job(future, done, failed or self._failed)
            future.add_done_callback(lambda _: self._wake())

    def cancel(self, name: str) -> None:
        if name in self._jobs:
            self._jobs.pop(name).future.cancel()

    def pending(self, name: str | None = None) -> bool:
        return name in self._jobs if name else bool(self._jobs)

    def wait(self, names: Iterable[str]) -> bool:
        """Returns whether they all succeeded."""
        futures = [self._jobs[name].future for name in names if name in self._jobs]
        if futures:
            wait(futures)
            self.deliver()
        return not any(future.exception() for future in futures)

    def deliver(self) -> None:
        while name := next((name for name, job in self._jobs.items() if job.future.done()), None):
            job = self._jobs.pop(name)
            if error := job.future.exception():
                job.failed(error)
            else:
                job.done(job.future.result())

    def close(self) -> None:
        self.closed = True
        self._jobs.clear()
        for pool in (self._quick, self._slow):
            pool.shutdown(cancel_futures=True)
