"""A few arrangements of the window, each with the panels and tools for one kind of work."""

from collections.abc import Mapping
from dataclasses import dataclass

from psygnal import Signal
from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QMainWindow

from ..panels.panel import Side
from .docks import PanelDock, place_docks


@dataclass(frozen=True)
class Workspace:
    id: str
    title: str
    tip: str
    own_panels: tuple[str, ...]  # when one of these shows itself, the window comes here
    shared_panels: tuple[str, ...]
    tools: tuple[str, ...]  # the toolbar's boxes and actions, by their ids
    shares: tuple[float, float, float] = (0.17, 0.25, 0.3)  # of the window, for the left, right and bottom panels
    has_wide_bottom: bool = False  # whether the bottom panel goes under the right one

    @property
    def panels(self) -> tuple[str, ...]:
        """Among tabs, the first is in front."""
        return *self.shared_panels, *self.own_panels


EXPLORE = Workspace(
    "explore",
    "Explore",
    "Browse and edit sentences, and look inside the network",
    (),
    ("sentences", "inspector", "alternatives"),
    ("beside", "colour", "chain", "fit"),
)
LEARN = Workspace(
    "learn",
    "Learn",
    "Watch one step of backpropagation on this sentence",
    ("learning",),
    (),
    (),
    shares=(0.17, 0.56, 0.32),
)
TRAIN = Workspace(
    "train",
    "Train",
    "Train a network, and watch its curves and weights",
    ("training", "weights", "runs", "gradient-flow"),
    ("sentences", "inspector"),
    ("colour", "train", "pause", "step", "stop", "settings"),
    shares=(0.15, 0.32, 0.38),
    has_wide_bottom=True,
)
EVALUATE = Workspace(
    "evaluate",
    "Evaluate",
    "Measure a model, and find its errors",
    ("evaluation", "search", "map"),
    ("sentences",),
    ("beside", "colour", "fit"),
    shares=(0.15, 0.22, 0.36),
)
LABEL = Workspace(
    "label",
    "Label",
    "Label your own sentences, and fine-tune on them",
    (),
    ("sentences",),
    ("fit", "label"),
    shares=(0.27, 0.25, 0.2),
)
WORKSPACES = (EXPLORE, LEARN, TRAIN, EVALUATE, LABEL)


class Workspaces:
    """Each remembers how the user has changed it."""

    changed = Signal()

    def __init__(self, window: QMainWindow, docks: Mapping[str, PanelDock], preferences: QSettings) -> None:
        self._window = window
        self._docks = docks
        self._preferences = preferences
        self.current = EXPLORE
        self._passing: dict[PanelDock, bool] = {}  # whether each panel that comes and goes is open
        for dock in docks.values():
            dock.panel.show_asked.connect(lambda in_front, dock=dock: self._show(dock, in_front))

    def switch_to(self, workspace: Workspace) -> None:
        if workspace is not self.current:
            self.remember()
            self._note_passing()
            self.current = workspace
            self.arrange()

    def remember(self) -> None:
        self._preferences.setValue(self._key, self._window.saveState())

    def reset(self) -> None:
        self._preferences.remove(self._key)
        self._note_passing()
        self.arrange()

    def arrange(self) -> None:
        stored = self._preferences.value(self._key)
        if not (isinstance(stored, QByteArray) and self._window.restoreState(stored)):
            self._arrange_afresh()
        for dock in self._docks.values():
            if dock.panel.comes_and_goes:
                dock.hide()
                if self._passing.get(dock) and self.current is not LEARN:
                    self._open(dock)
        self.changed.emit()

    def _note_passing(self) -> None:
        """Such panels follow the user from one workspace to the next, except into the one that has no room."""
        if self.current is not LEARN:
            self._passing = {dock: dock.is_open for dock in self._docks.values()}

    @property
    def _key(self) -> str:
        return f"workspaces/{self.current.id}"

    def _arrange_afresh(self) -> None:
        window = self._window
        wanted = [self._docks[id] for id in self.current.panels if id in self._docks]
        below_right = Qt.DockWidgetArea.RightDockWidgetArea
        if self.current.has_wide_bottom:
            below_right = Qt.DockWidgetArea.BottomDockWidgetArea
        window.setCorner(Qt.Corner.BottomRightCorner, below_right)
        place_docks(window, [*wanted, *(dock for dock in self._docks.values() if dock not in wanted)])
        for dock in self._docks.values():
            dock.setVisible(dock in wanted)
        for dock in reversed(wanted):
            dock.raise_()
        for dock in wanted:
            self._resize(dock)

    def _show(self, dock: PanelDock, in_front: bool) -> None:
        if not dock.is_open:
            self.switch_to(next((one for one in WORKSPACES if dock.panel.id in one.own_panels), self.current))
        self._open(dock)
        if in_front:
            dock.raise_()

    def _open(self, dock: PanelDock) -> None:
        """The first on its side takes no more than its share."""
        is_first = not any(one.is_open for one in self._docks.values() if one.panel.place is dock.panel.place)
        dock.show()
        if is_first:
            self._resize(dock)

    def _resize(self, dock: PanelDock) -> None:
        window = self._window
        share = self.current.shares[list(Side).index(dock.panel.place)]
        if dock.panel.place is Side.BOTTOM:
            window.resizeDocks([dock], [round(share * window.height())], Qt.Orientation.Vertical)
        else:
            window.resizeDocks([dock], [round(share * window.width())], Qt.Orientation.Horizontal)
