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
        # The spelling in stored layouts: "Gradient flow" for "gradient-flow".
        self.setObjectName(panel.id.replace("-", " ").capitalize())
        self.setWidget(panel.widget)
        panel.show_asked.connect(self._show)
        panel.hide_asked.connect(lambda: self.hide())
        panel.context.appearance.changed.connect(self._draw_buttons)
        self.visibilityChanged.connect(self._draw_buttons)  # Qt puts its own back whenever the dock changes
        self.visibilityChanged.connect(panel.set_in_sight)

    def toggle(self) -> None:
        if self.isVisible():
            self.hide()
        else:
            self._show(in_front=True)

    def _show(self, in_front: bool) -> None:
        self.show()
        if in_front:
            self.raise_()

    def _draw_buttons(self) -> None:
        """Qt's are dark in either theme."""
        for name in ("close", "float"):
            if button := self.findChild(QAbstractButton, f"qt_dockwidget_{name}button"):
                button.setIcon(self.panel.context.appearance.icon(name))


def add_docks(window: QMainWindow, panels: Iterable[Panel]) -> dict[str, PanelDock]:
    """Panels that have the same place become tabs. Returns the docks by their panels' ids."""
    window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
    docks = {panel.id: PanelDock(panel, window) for panel in panels}
    first_docks: dict[Side, PanelDock] = {}
    for dock in docks.values():
        window.addDockWidget(_AREAS[dock.panel.place], dock)
        first = first_docks.setdefault(dock.panel.place, dock)
        if dock is not first:
            window.tabifyDockWidget(first, dock)
    for dock in docks.values():
        dock.setVisible(dock.panel.open_at_first)
    return docks
