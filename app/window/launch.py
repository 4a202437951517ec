"""Opens the window and runs it until it closes."""

import ctypes
import signal
import sys
from dataclasses import dataclass, field

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ...engine.networks.settings import check_setting
from ...engine.readers.options import ReadOptions
from ...engine.tasks.model_files import DEFAULT_MODEL
from ..memory import return_large_arrays
from ..widgets.controls import ticker
from .main_window import MainWindow

# Each call into Qt gives up the GIL. By default, getting it back from a busy thread takes 5 ms every time.
_GIL_TURN_SECONDS = 0.0002
# Windows waits in whole milliseconds. Anything shorter becomes no wait at all, and a thread that wants the GIL spins.
_WINDOWS_GIL_TURN_MS = 1


@dataclass(frozen=True)
class LaunchOptions:
    path: str | None = None  # of data, a model or variants
    model: str = DEFAULT_MODEL
    read_options: ReadOptions = field(default_factory=ReadOptions)
    device: str = "auto"
    threads: int | None = None


def shorten_gil_turns() -> None:
    if sys.platform == "win32":
        # A wait ends only at a tick of the system's timer, which comes every 15.6 ms unless a process asks for more.
        ctypes.WinDLL("winmm").timeBeginPeriod(_WINDOWS_GIL_TURN_MS)
        sys.setswitchinterval(_WINDOWS_GIL_TURN_MS / 1000)
    else:
        sys.setswitchinterval(_GIL_TURN_SECONDS)


def open_window(options: LaunchOptions) -> MainWindow:
    shorten_gil_turns()
    return_large_arrays()
    window = MainWindow()
    window.session.training.device = options.device
    if options.threads is not None:
        check_setting("threads", options.threads)
        window.session.training.choices["threads"] = options.threads
    window.show()
    window.session.start(options.path, options.model, options.read_options)
    return window


def launch(application: QApplication, options: LaunchOptions) -> None:
    application.setApplicationName("Sentree")
    window = open_window(options)
    sys.excepthook = lambda _kind, error, _traceback: window.session.failed.emit(error)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    # Python only runs a signal handler when it next runs anything.
    ticker(window, 250, lambda: None).start()
    application.exec()
