"""The entries of menus, as data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtGui import QAction

MenuRole = QAction.MenuRole


@dataclass(frozen=True)
class Action:
    id: str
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

    id: str
    title: str
    entries: Callable[[], Iterable[Action]]
    when_empty: str = ""


@dataclass(frozen=True)
class Group:
    """A submenu whose entries are fixed, and so may have shortcuts."""

    title: str
    items: list[Item]


Item = Action | Submenu | Group | None  # None is a separator
