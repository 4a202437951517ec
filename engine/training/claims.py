"""The window's checkpoints. A window holds a lock on each that it is using, so that another leaves it alone."""

import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ..errors import InputError
from ..storage import home_folder, sweep_partials
from .checkpoints import SUFFIX, Summary, summarise


def runs_folder() -> Path:
    return home_folder() / "runs"


class Claim:
    """The system drops the lock if the process dies."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or runs_folder() / f"{secrets.token_hex(8)}{SUFFIX}"
        self._lock = FileLock(f"{self.path}.lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except TimeoutError:
            raise InputError("another window is going on with this run") from None
        except OSError:
            pass  # nor can the checkpoint be saved there, which the run tells of

    def release(self, delete: bool = False) -> None:
        with suppress(OSError):
            if delete:
                self.path.unlink(missing_ok=True)
            self._lock.release()
            if not self.path.exists():
                Path(self._lock.lock_file).unlink(missing_ok=True)


def interrupted_runs() -> list[Summary]:
    """Those that no window is using, newest first."""
    dated = []
    sweep_partials(runs_folder())
    for path in runs_folder().glob(f"*{SUFFIX}"):
        with suppress(InputError, OSError):
            Claim(path).release()
            dated.append((path.stat().st_mtime, summarise(path)))
    return [summary for _, summary in sorted(dated, key=lambda pair: -pair[0])]


def forget_interrupted_runs() -> None:
    for summary in interrupted_runs():
        with suppress(InputError):
            Claim(summary.path).release(delete=True)
