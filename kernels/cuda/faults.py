"""Whether this process's CUDA context has died. Importing this does not import PyCUDA.

After a fault in a kernel, the driver refuses every later call until the process ends.
"""

_first: str | None = None


def record_fault(message: str) -> None:
    """Keeps the first, since those that follow only repeat it."""
    global _first
    _first = _first or message


def first_fault() -> str | None:
    return _first
