"""Messages and questions. All their text is plain, since file names and words may look like markup."""

import traceback
from importlib.metadata import version

from psygnal import EmitLoopError
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from ...engine import DeviceError, InputError
from ...engine.errors import worded
from .controls import as_field

Button = QMessageBox.StandardButton

_MOST_LINES = 8
_CONTROLS = """Click a node or word: select it
Arrow keys: parent, child, and the phrases on either side
Double-click or Enter: retype a word or phrase
Drag a node onto another: make one phrase of them
Right-click: every edit
0 to 4: label the selected node and move on
Space: fold or unfold a phrase
Wheel: zoom.  Drag the background: pan.  Double-click it: fit
Hover: the phrase and its classes, or a unit's value

Thicker edges carry more gradient. In the inspector, each cell of a strip is one unit: red below zero, blue above."""


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str, buttons: Button = Button.Ok) -> QMessageBox:
    box = QMessageBox(icon, "Sentree", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def open_dialog(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def show_error(parent: QWidget, error: BaseException) -> None:
    # psygnal wraps whatever a signal's listener raises.
    while isinstance(error, EmitLoopError) and error.__cause__:
        error = error.__cause__
    details = ""
    if isinstance(error, InputError | DeviceError):
        message = error.text if isinstance(error, InputError) else str(error)
        lines = worded(message, as_field).splitlines()
        text = "\n".join(lines[:_MOST_LINES])
        if len(lines) > _MOST_LINES:
            text += "\n…"
        if isinstance(error, InputError) and len(lines) > _MOST_LINES:
            details = "\n".join(worded(problem.text, as_field) for problem in error.problems)
    elif isinstance(error, OSError):
        text = f"{error.filename}: {error.strerror}"
    else:
        text = f"Something went wrong inside Sentree: {error!r}"
        details = "".join(traceback.format_exception(error))
    box = _box(parent, QMessageBox.Icon.Warning, text)
    box.setDetailedText(details)
    box.open()


def ask_to_save(parent: QWidget, what: str, several: bool) -> Button:
    """Save, Discard or Cancel; or NoToAll, to discard this model and the others too."""
    buttons = Button.Save | Button.Discard | Button.Cancel
    if several:
        buttons |= Button.NoToAll
    box = _box(parent, QMessageBox.Icon.Question, f"Save {what} first?", buttons)
    box.button(Button.Discard).setText("Discard")
    if several:
        box.button(Button.NoToAll).setText("Discard all")
    box.setDefaultButton(Button.Save)
    return Button(box.exec())


def show_controls(parent: QWidget) -> None:
    _box(parent, QMessageBox.Icon.NoIcon, _CONTROLS).open()


def show_about(parent: QWidget) -> None:
    text = (
        f"Sentree {version('sentree')}\nSee how neural networks compose meaning.\n\n"
        "The Recursive Neural Tensor Network and the Stanford Sentiment Treebank are the work of Socher et al. (2013); "
        "the treebank was labelled by Mechanical Turk workers. The bundled sample is model-labelled."
    )
    _box(parent, QMessageBox.Icon.NoIcon, text).open()
