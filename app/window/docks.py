"""Puts each panel in a dock, and keeps the two in step."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QDockWidget, QMainWindow

from ..panels.panel import Panel, Side

_AREAS = {
    Side.LEFT: Qt.DockWidgetArea.LeftDockWidgetArea,
    Side.RIGHT: Qt.DockWidgetArea.RightDockWidgetArea,
    Side.BOTTOM: Qt.DockWidgetArea.BottomDockWidgetArea,
}


class PanelDock(QDockWidget):
    def __init__(self, panel: Panel, window: QMainWindow) -> None:
        super().__init__(panel.title, window)
        self.panel = panel
        self.setObjectName(panel.id)
        self.setWidget(panel.widget)
        self.hide()
        panel.hide_asked.connect(lambda: self.hide())
        panel.context.appearance.changed.connect(self._draw_buttons)
        self.visibilityChanged.connect(self._draw_buttons)  # Qt puts its own back whenever the dock changes
        self.visibilityChanged.connect(panel.set_in_sight)

    @property
    def is_open(self) -> bool:
        """Even if it is behind another's tab."""
        return not self.isHidden()

    def toggle(self) -> None:
        """One that is behind another's tab comes to the front."""
        self.setVisible(not self.panel.in_sight)
        self.raise_()

    def _draw_buttons(self) -> None:
        """Qt's are dark in either theme."""
        for name in ("close", "float"):
            if button := self.findChild(QAbstractButton, f"qt_dockwidget_{name}button"):
                button.setIcon(self.panel.context.appearance.icon(name))


def place_docks(window: QMainWindow, docks: Iterable[PanelDock]) -> None:
    """Panels that have the same place become tabs, in this order."""
    last_docks: dict[Side, PanelDock] = {}
    for dock in docks:
        dock.hide()  # or, until it became a tab, it would make the window grow
        dock.setFloating(False)
        window.addDockWidget(_AREAS[dock.panel.place], dock)
        if before := last_docks.get(dock.panel.place):
            window.tabifyDockWidget(before, dock)
        last_docks[dock.panel.place] = dock
