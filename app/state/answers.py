"""A result that is worked out off the GUI thread, and kept in step with what it is about."""

from collections.abc import Callable

from ...engine import InputError
from .jobs import CancelledError, Jobs


class Answer[Result]:
    """One question at a time: a newer one waits for the last to end, and any in between are never asked."""

    def __init__(self, name: str, jobs: Jobs, done: Callable[[], object]) -> None:
        self._name = name
        self._jobs = jobs
        self._done = done
        self.value: Result | None = None
        self.problem = ""
        self.share = 0.0  # of the work in hand that is done
        self._subject: object = None
        self._asked: object = None
        self._stale = False

    def ask(self, subject: object, source: object, work: Callable[[], Result]) -> None:
        """An answer stays on show while its `source`, such as the weights, changes, but not its `subject`."""
        if subject != self._subject:
            self.forget()
            self._subject = subject
        if self._asked == (subject, source) or self._jobs.pending(self._name):
            return
        self._asked = (subject, source)
        self._stale = False
        self.share = 0.0

        def attempt() -> tuple[Result | None, str]:
            try:
                return work(), ""
            except (InputError, CancelledError) as error:
                return None, str(error)

        def done(outcome: tuple[Result | None, str]) -> None:
            if not self._stale:
                self.value, self.problem = outcome
            self._done()

        self._jobs.submit(self._name, attempt, done)

    def is_about(self, subject: object) -> bool:
        return subject == self._subject

    def progress(self, share: float) -> None:
        """For long work to call, which it ends once nobody wants the answer."""
        self.share = share
        if self._stale or self._jobs.closed:
            raise CancelledError

    def forget(self) -> None:
        self.value = None
        self.problem = ""
        self._subject = None
        self._asked = None
        self._stale = True
