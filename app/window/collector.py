"""Keeps Python's cycle collector on the GUI thread while a window is open.

Left alone it runs in whichever thread happens to allocate, and would destroy discarded Qt objects there. Qt forbids
that, and it can deadlock on Qt's locks and the GIL.
"""

import gc

from PySide6.QtWidgets import QWidget

from ..widgets.controls import ticker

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
        """Like Python, waits until the youngest generation is due, and then takes in the oldest one that is."""
        counts = gc.get_count()
        thresholds = gc.get_threshold()
        due = [generation for generation, count in enumerate(counts) if count > thresholds[generation]]
        if 0 in due:
            gc.collect(max(due))
