import gc
import sys

import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QFileDialog
from shiboken6 import isValid

from sentree.app.widgets import dialogs
from sentree.app.window.main_window import MainWindow


@pytest.fixture(scope="session")
def qapp(qapp):
    if sys.platform == "win32":
        # The offscreen plugin does not know the system's own font, and would take any of those installed.
        qapp.setFont(QFont("Segoe UI", 9))
    return qapp


class LeakWatch:
    """Finds the top-level widgets and the running timers that have come about since it was made."""

    def __init__(self):
        self.started_timers = set()
        self._widgets_before = QApplication.topLevelWidgets()

    def leaks(self):
        # With no event loop running, nothing else acts on `deleteLater`.
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self._left_behind():
            gc.collect()  # which is slow, but what it frees was no leak
        return [type(leaked).__name__ for leaked in self._left_behind()]

    def _left_behind(self):
        widgets = [widget for widget in QApplication.topLevelWidgets() if widget not in self._widgets_before]
        timers = [timer for timer in self.started_timers if isValid(timer) and timer.isActive()]
        return widgets + timers


@pytest.fixture(autouse=True)
def leak_watch(monkeypatch):
    """Fails a test that leaves a top-level widget or a running timer behind."""
    watch = LeakWatch()
    start = QTimer.start

    def note_and_start(timer, *interval):
        watch.started_timers.add(timer)
        start(timer, *interval)

    monkeypatch.setattr(QTimer, "start", note_and_start)
    yield watch
    if leaks := watch.leaks():
        pytest.fail(f"left behind: {', '.join(leaks)}")


@pytest.fixture
def answers(monkeypatch):
    """What the user says when asked about an unsaved model, and the names they were asked about."""

    class Answers:
        reply = dialogs.Button.Discard

        def __init__(self):
            self.asked = []

        def __call__(self, _parent, name, several):
            self.asked.append(name)
            return self.reply

    monkeypatch.setattr(dialogs, "ask_to_save", Answers())
    return dialogs.ask_to_save


@pytest.fixture
def save_as(monkeypatch):
    def save_as(path):
        monkeypatch.setattr(QFileDialog, "exec", lambda _: path is not None)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])

    return save_as


@pytest.fixture
def launch(qtbot, answers):
    windows = []

    def launch(path=None, ready=True):
        window = MainWindow()
        windows.append(window)
        window.showNormal()
        window.resize(1366, 768)
        window.activateWindow()
        window.session.start(path and str(path))
        focus = window.session.focus
        # The first launch compiles the kernels, which can take minutes on a busy machine.
        qtbot.waitUntil(lambda: bool(focus.main.inspection if ready else focus.tree), timeout=300_000)
        return window

    yield launch
    answers.reply = dialogs.Button.Discard
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def window(launch):
    return launch()
