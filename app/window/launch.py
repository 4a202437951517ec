"""Opens the window and runs it until it closes."""

import signal
import sys
from argparse import Namespace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ...engine.models.settings import check_setting
from ..cli.console import read_options
from ..memory import return_large_arrays
from .main_window import MainWindow
from .widgets import ticker

# Each call into Qt gives up the GIL. By default, getting it back from a busy thread takes 5 ms every time.
_GIL_TURN_SECONDS = 0.0002


def open_window(options: Namespace) -> MainWindow:
    sys.setswitchinterval(_GIL_TURN_SECONDS)
    return_large_arrays()
    window = MainWindow()
    window.session.training.device = options.device
    if options.threads is not None:
        check_setting("threads", options.threads)
        window.session.training.choices["threads"] = options.threads
    window.show()
    window.session.start(options.path, options.model, read_options(options))
    return window


def launch(application: QApplication, options: Namespace) -> None:
    application.setApplicationName("Sentree")
    window = open_window(options)
    sys.excepthook = lambda _kind, error, _traceback: window.session.failed.emit(error)
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    # Python only runs a signal handler when it next runs anything.
    ticker(window, 250, lambda: None).start()
    application.exec()
