"""What a panel is. The window knows panels only through this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar

from psygnal import Signal
from PySide6.QtWidgets import QWidget

from ..state.panel_state import PanelState
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.files import Files
from ..widgets.menu_items import Action

PaintPlots = Callable[[Path], Callable[[], None]]  # paints them for that file, and returns what writes it


class Side(Enum):
    LEFT = auto()
    RIGHT = auto()
    BOTTOM = auto()


class MenuSection(Enum):
    """The parts of the menus to which a panel may add actions."""

    OPEN_AND_SAVE = auto()
    EXPORT = auto()
    EDIT = auto()
    VIEW = auto()
    MODEL = auto()


@dataclass(frozen=True)
class PanelContext:
    """What every panel is made from."""

    session: Session
    appearance: Appearance
    files: Files


class Panel:
    """A subclass takes a `PanelContext`, and sets `widget`, and `state` if it has anything to work out."""

    id: ClassVar[str]  # stored layouts know it by this, so it must never change
    title: ClassVar[str]
    place: ClassVar[Side]
    comes_and_goes: ClassVar[bool] = False  # with what it shows, and so is in no workspace's layout

    widget: QWidget
    centre: QWidget | None = None  # takes the tree's place while the panel is in sight
    state: PanelState | None = None
    in_sight = False  # open, and not behind another's tab

    show_asked = Signal(bool)  # whether to bring it to the front
    hide_asked = Signal()

    def __init__(self, context: PanelContext) -> None:
        self.context = context

    def actions(self) -> Mapping[MenuSection, Sequence[Action]]:
        return {}

    def plots(self) -> PaintPlots | None:
        """What Export plots would save, if this panel has any just now."""
        return None

    def show(self, in_front: bool = True) -> None:
        self.show_asked.emit(in_front)

    def hide(self) -> None:
        self.hide_asked.emit()

    def set_in_sight(self, in_sight: bool) -> None:
        self.in_sight = in_sight
        if self.state:
            self.state.want(self.id, in_sight)
