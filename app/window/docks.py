"""The panels' frames: where each starts, and opening and closing them."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QDockWidget, QMainWindow, QWidget

from .appearance import Appearance

Area = Qt.DockWidgetArea
_PLACES = {
    Area.LeftDockWidgetArea: ("Sentences",),
    Area.RightDockWidgetArea: ("Inspector", "Alternatives", "Map"),
    Area.BottomDockWidgetArea: ("Training", "Gradient flow", "Variants", "Evaluation", "Search", "Output"),
}
_OPEN_AT_FIRST = ("Sentences", "Inspector")


def add_docks(window: QMainWindow, panels: Mapping[str, QWidget], appearance: Appearance) -> dict[str, QDockWidget]:
    docks = {}
    window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
    for area, names in _PLACES.items():
        for name in names:
            dock = docks[name] = QDockWidget(name, window)
            dock.setObjectName(name)
            dock.setWidget(panels[name])
            window.addDockWidget(area, dock)
            if name != names[0]:
                window.tabifyDockWidget(docks[names[0]], dock)
            draw = partial(_draw_buttons, dock, appearance)
            appearance.changed.connect(draw)
            dock.visibilityChanged.connect(draw)  # Qt puts its own back whenever the dock changes
    for name, dock in docks.items():
        dock.setVisible(name in _OPEN_AT_FIRST)
    return docks


def _draw_buttons(dock: QDockWidget, appearance: Appearance, *_: object) -> None:
    """Qt's are dark in either theme."""
    for name in ("close", "float"):
        if button := dock.findChild(QAbstractButton, f"qt_dockwidget_{name}button"):
            button.setIcon(appearance.icon(name))
