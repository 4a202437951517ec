"""Keeps Python's cycle collector on the GUI thread while a window is open.

Left alone it runs in whichever thread happens to allocate, and would destroy discarded Qt objects there. Qt forbids
that, and it can deadlock on Qt's locks and the GIL.
"""

import gc

from PySide6.QtWidgets import QWidget

from .widgets import ticker

_EVERY_MS = 500


class Collector:
    def __init__(self, parent: QWidget) -> None:
        self._timer = ticker(parent, _EVERY_MS, self._collect)
        self._timer.start()
        gc.disable()

    def settle(self) -> None:
        """What start-up has made lasts, and is most of what a full collection would look through."""
        gc.freeze()

    def close(self) -> None:
        self._timer.stop()
        gc.unfreeze()
        gc.enable()

    def _collect(self) -> None:
        due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)
