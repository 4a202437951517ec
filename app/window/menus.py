"""Builds Qt's menus from a table of actions, and keeps them in step with the state."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from .appearance import Appearance
from .widgets import tooltip

MenuRole = QAction.MenuRole


@dataclass(frozen=True)
class Action:
    title: str
    tip: str
    run: Callable[[], object]
    keys: str = ""  # alternatives are separated by "; "
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    icon: str = ""
    # On macOS, an action with a role moves to the application's menu. Given none, Qt would guess one from the title.
    role: MenuRole = MenuRole.NoRole


@dataclass(frozen=True)
class Submenu:
    """Its entries are listed afresh each time it opens."""

    title: str
    entries: Callable[[], Iterable[Action]]
    when_empty: str = ""


@dataclass(frozen=True)
class Group:
    """A submenu whose entries are fixed, and so may have shortcuts."""

    title: str
    items: list[Item]


Item = Action | Submenu | Group | None  # None is a separator


class Menus:
    def __init__(self, window: QMainWindow, table: dict[str, list[Item]], appearance: Appearance) -> None:
        self._appearance = appearance
        self._bound: list[tuple[Action, QAction]] = []
        self.by_title: dict[str, QAction] = {}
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
                self.by_title[item.title.replace("&", "")] = submenu.menuAction()
            else:
                self._bound.append((item, _add(menu, item)))
                self.by_title[item.title.replace("&", "")] = self._bound[-1][1]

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
