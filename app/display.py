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
    """`packages` are Debian's. On Windows and macOS, PySide's own wheel holds nearly all that Qt needs."""
    if sys.platform == "linux":
        return f"Qt lacks a system library ({error}). On Debian or Ubuntu: sudo apt install {packages}"
    reinstall = f"Reinstall it with {sys.executable} -m pip install --force-reinstall PySide6-Essentials"
    if sys.platform == "win32":
        return f"Qt did not load ({error}). {reinstall}, or install Microsoft's Visual C++ Redistributable."
    return f"Qt did not load ({error}). {reinstall}"


def _missing_fonts() -> str:
    problem = "Qt finds no font, and would draw every word as a box."
    if sys.platform == "linux":
        return f"{problem} On Debian or Ubuntu: sudo apt install fonts-dejavu-core"
    return f"{problem} If the variable QT_QPA_PLATFORM is set, remove it."


def _windowless_platform() -> str:
    """The plugin with which Qt draws figures.

    The offscreen one finds the system's fonts on Linux and macOS, but not on Windows. There the usual one serves,
    since it shows nothing until a window is opened.
    """
    return "windows" if sys.platform == "win32" else "offscreen"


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

    def explain_abort(kind: QtMsgType, _context: object, message: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            return
        if on_screen and sys.platform == "linux":
            display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")
            explanation = f"Qt could not open the display {display}. {_WITHOUT_DISPLAY}"
        else:
            explanation = f"Qt could not start: {message.strip()}\n{_WITHOUT_QT}"
        print(f"sentree: {explanation}", file=sys.stderr, flush=True)
        os._exit(1)

    application = QApplication.instance()
    if not isinstance(application, QApplication):
        qInstallMessageHandler(explain_abort)
        application = QApplication(["sentree"] if on_screen else ["sentree", "-platform", _windowless_platform()])
        qInstallMessageHandler(None)
    if not QFontDatabase.families():
        raise DisplayError(_missing_fonts())
    return application
