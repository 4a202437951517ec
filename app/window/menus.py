"""Builds Qt's menus from a table of actions, and keeps them in step with the state."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from ..widgets.appearance import Appearance
from ..widgets.controls import tooltip
from ..widgets.menu_items import Action, Group, Item, MenuRole, Submenu


class Menus:
    def __init__(self, window: QMainWindow, table: dict[str, list[Item]], appearance: Appearance) -> None:
        self._appearance = appearance
        self._bound: list[tuple[Action, QAction]] = []
        self.by_id: dict[str, QAction] = {}
        for title, items in table.items():
            self._fill(window.menuBar().addMenu(title), items)
        appearance.changed.connect(self._draw_icons)
        self._draw_icons()

    def refresh(self) -> None:
        for action, shown in self._bound:
            _show_state(action, shown)

    def _fill(self, menu: QMenu, items: list[Item]) -> None:
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self.refresh)
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Group):
                self._fill(_add_submenu(menu, item.title), item.items)
            elif isinstance(item, Submenu):
                submenu = _add_submenu(menu, item.title)
                submenu.setToolTipsVisible(True)
                submenu.aboutToShow.connect(partial(_list_entries, submenu, item))
                self.by_id[item.id] = submenu.menuAction()
            else:
                assert item.id not in self.by_id, f"two actions have the id {item.id}"
                self.by_id[item.id] = _add(menu, item)
                self._bound.append((item, self.by_id[item.id]))

    def _draw_icons(self) -> None:
        for action, shown in self._bound:
            if action.icon:
                shown.setIcon(self._appearance.icon(action.icon))


def _add_submenu(menu: QMenu, title: str) -> QMenu:
    submenu = menu.addMenu(title)
    submenu.menuAction().setMenuRole(MenuRole.NoRole)
    return submenu


def _add(menu: QMenu, action: Action) -> QAction:
    shown = menu.addAction(action.title)
    shown.setMenuRole(action.role)
    shown.setShortcuts(QKeySequence.listFromString(action.keys) if action.keys else [])
    keys = shown.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    shown.setToolTip(tooltip(f"{action.tip} ({keys})" if keys else action.tip))
    shown.setCheckable(action.checked is not None)
    shown.triggered.connect(lambda: action.run())
    _show_state(action, shown)
    return shown


def _show_state(action: Action, shown: QAction) -> None:
    shown.setEnabled(bool(action.enabled()))
    if action.checked:
        shown.setChecked(action.checked())


def _list_entries(menu: QMenu, submenu: Submenu) -> None:
    menu.clear()
    for action in submenu.entries():
        _add(menu, action)
    if menu.isEmpty():
        placeholder = menu.addAction(submenu.when_empty)
        placeholder.setMenuRole(MenuRole.NoRole)
        placeholder.setEnabled(False)
