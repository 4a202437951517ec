"""Drives the real window, and notes how long it keeps its user waiting."""

import os
import tempfile
import time
from itertools import pairwise

TICK_MS = 5


class Probe:
    """Opens the window as `sentree PATH` does, and notes its paints and how late a steady timer fires."""

    def __init__(self, path):
        from sentree.app.display import start_qt

        self.application = start_qt(on_screen=True)
        from PySide6.QtCore import Qt, QTimer

        from sentree.app.window.launch import LaunchOptions, open_window
        from sentree.app.window.tree_view import TreeView

        self.paints, self.painted, self.ticks, paint = [], None, [], TreeView.paintEvent

        def noted_paint(view, event):
            paint(view, event)
            found = view.model_view.inspection
            if view.picture() and (not self.paints or self.paints[-1][1] != (found and id(found))):
                self.paints.append((time.time(), found and id(found)))
                self.painted = found

        TreeView.paintEvent = noted_paint
        self.window = open_window(LaunchOptions(path))
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.session = self.window.session
        self.timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.ticks.append(time.time()))
        self.timer.start()

    def until(self, condition):
        from PySide6.QtCore import QEventLoop

        loop = QEventLoop()
        check = self.timer.timeout.connect(lambda: condition() and loop.quit())
        loop.exec()
        self.timer.disconnect(check)

    def later(self, act):
        """From within the event loop, as a click would."""
        from PySide6.QtCore import QTimer

        QTimer.singleShot(0, act)

    def wait(self, seconds):
        deadline = time.time() + seconds
        self.until(lambda: time.time() > deadline)

    def lateness(self, since):
        """Of each tick, in milliseconds, least first."""
        ticks = [since, *(tick for tick in self.ticks if tick >= since)]
        return sorted(1000 * (after - before) - TICK_MS for before, after in pairwise(ticks))

    def delays(self, since):
        late = self.lateness(since)
        return f"event-loop delay p99 {late[len(late) * 99 // 100]:.0f} ms, worst {late[-1]:.0f} ms"


def run_scene(scene, path):
    """Calls `scene` with a window on that data, which has none of the user's own settings or labels."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SENTREE_HOME"] = scratch
        probe = Probe(path)
        scene(probe)
        probe.window.hide()
        probe.session.close()
