"""Starts Qt, or says what is missing. Left to itself, Qt aborts with a message that blames the wrong library."""

import ctypes
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_BASE_PACKAGES = "libegl1 libgl1 libxkbcommon0 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core"
_X11_PACKAGES = (
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-image0 libxcb-randr0 "
    "libxcb-render-util0 libxcb-xkb1"
)
_WITHOUT_QT = (
    "These commands need no window: sentree download, train, eval, search, predict, generate, convert and doctor."
)
_WITHOUT_DISPLAY = f"{_WITHOUT_QT} Nor does render need a display."


class DisplayError(RuntimeError):
    pass


def _missing_library(error: Exception, packages: str) -> str:
    return f"Qt lacks a system library ({error}). On Debian or Ubuntu: sudo apt install {packages}"


def display_problem(on_screen: bool = True) -> str:
    """Empty if nothing is known to stand in the way."""
    try:
        from PySide6.QtCore import QLibraryInfo
        from PySide6.QtWidgets import QApplication  # noqa: F401
    except ImportError as error:
        return f"{_missing_library(error, _BASE_PACKAGES)}\n{_WITHOUT_QT}"
    if not on_screen or sys.platform != "linux" or os.environ.get("WAYLAND_DISPLAY"):
        return ""
    if os.environ.get("QT_QPA_PLATFORM", "xcb") not in ("xcb", ""):
        return ""
    if not os.environ.get("DISPLAY"):
        return f"There is no display to open a window on. {_WITHOUT_DISPLAY}"
    try:
        ctypes.CDLL(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)}/platforms/libqxcb.so")
    except OSError as error:
        return f"{_missing_library(error, _X11_PACKAGES)}\n{_WITHOUT_DISPLAY}"
    return ""


def start_qt(on_screen: bool) -> QApplication:
    if problem := display_problem(on_screen):
        raise DisplayError(problem)
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    def explain_abort(kind: QtMsgType, _context: object, _message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")
            print(f"sentree: Qt could not open the display {display}. {_WITHOUT_DISPLAY}", file=sys.stderr, flush=True)
            os._exit(1)

    application = QApplication.instance()
    if not isinstance(application, QApplication):
        qInstallMessageHandler(explain_abort)
        application = QApplication(["sentree"] if on_screen else ["sentree", "-platform", "offscreen"])
        qInstallMessageHandler(None)
    if sys.platform == "linux" and not QFontDatabase.families():
        raise DisplayError("No font is installed. On Debian or Ubuntu: sudo apt install fonts-dejavu-core")
    return application
