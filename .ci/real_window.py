"""Opens the window on the real screen as `sentree` does, trains on the sample, saves a screenshot and quits.

python .ci/real_window.py SCREENSHOT
"""

import faulthandler
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from sentree.app.cli.main import main
from sentree.app.display import start_qt
from sentree.app.window.main_window import MainWindow

PATIENCE_SECONDS = 300  # the first launch compiles the kernels


def visit(application, screenshot):
    """What a user would do. It yields whenever it has to wait."""
    window = next(widget for widget in application.topLevelWidgets() if isinstance(widget, MainWindow))
    while not window.session.focus.main.inspection:
        yield
    window.menus.by_id["train"].trigger()
    while window.session.training.busy or not window.status_bar.run.text().startswith("Finished"):
        yield
    yield  # for the last repaint
    if not window.screen().grabWindow(window.winId()).save(screenshot):
        raise OSError(f"could not save {screenshot}")
    print(f"The window trained a model on Qt's {application.platformName()} platform; see {screenshot}")
    # Quitting asks about the unsaved model, and does not return until that is answered.
    QTimer.singleShot(500, lambda: application.activeModalWidget().button(QMessageBox.StandardButton.Discard).click())
    window.menus.by_id["quit"].trigger()


if __name__ == "__main__":
    # The window shows its errors in a dialog and stays open, so any failure ends here.
    faulthandler.dump_traceback_later(PATIENCE_SECONDS, exit=True)
    application = start_qt(on_screen=True)
    steps = visit(application, sys.argv[1])
    timer = QTimer(interval=500)
    timer.timeout.connect(lambda: next(steps, None))
    timer.start()
    sys.exit(main([]))
