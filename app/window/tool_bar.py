"""The toolbar: the workspaces, the model on show, and the current workspace's tools."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from ..state.colourings import COLOURINGS
from ..state.session import Session
from ..widgets.controls import compact_box, offer, plain_label, tab_button, tooltip
from .menus import Menus
from .workspaces import WORKSPACES, Workspaces

_ROOMY = 170  # characters, for the toolbar to have words beside its icons


class ToolBar(QToolBar):
    def __init__(self, session: Session, menus: Menus, workspaces: Workspaces) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(16, 16))
        self.setObjectName("Toolbar")
        self._session = session
        self._menus = menus
        self._workspaces = workspaces
        self.toggleViewAction().setVisible(False)
        self.tabs = {one: tab_button(one.title, one.tip, partial(self._switch, one.id)) for one in WORKSPACES}
        for tab in self.tabs.values():
            self.addWidget(tab)
        self.addSeparator()
        self.model = compact_box("The model to show", 16)
        self.compared = compact_box("A second model to show beside it", 11)
        self.colouring = compact_box("What the nodes' colours show", 12)
        self._boxes = {
            title.lower(): (self.addWidget(plain_label(f" {title} ", faint=True)), self.addWidget(box))
            for title, box in {"Model": self.model, "beside": self.compared, "Colour": self.colouring}.items()
        }
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self._tools: list[str] = []
        self.model.activated.connect(lambda place: session.open_models.choose(session.open_models.entries[place]))
        self.compared.activated.connect(self._compare)
        self.colouring.activated.connect(lambda: session.focus.colour_by(self.colouring.currentData()))
        session.open_models.changed.connect(self._show_models)
        for signal in (workspaces.changed, session.open_models.changed, session.training.changed):
            signal.connect(self._show_tools)
        session.focus.changed.connect(self._show_colouring)
        self._show_colouring()

    def _switch(self, id: str) -> None:
        self._menus.by_id[f"{id}-workspace"].trigger()
        self._show_tools()

    def _show_tools(self) -> None:
        """A comparison or a run that is going on can be ended from any workspace."""
        tools = ["model", *self._workspaces.current.tools]
        if self._session.open_models.compared:
            tools.append("beside")
        if self._session.training.busy and "stop" not in tools:
            tools.append("stop")
        for workspace, tab in self.tabs.items():
            tab.setChecked(workspace is self._workspaces.current)
        for id, parts in self._boxes.items():
            for part in parts:
                part.setVisible(id in tools)
        actions = [id for id in tools if id not in self._boxes]
        if actions != self._tools:
            for id in self._tools:
                self.removeAction(self._menus.by_id[id])
            self.addActions([self._menus.by_id[id] for id in actions])
            self._tools = actions

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Whatever does not fit would go behind a chevron, and that would be Train."""
        roomy = self.width() > _ROOMY * self.fontMetrics().averageCharWidth()
        self.setToolButtonStyle(
            Qt.ToolButtonStyle.ToolButtonTextBesideIcon if roomy else Qt.ToolButtonStyle.ToolButtonIconOnly
        )
        super().resizeEvent(event)

    def _show_models(self) -> None:
        open_models = self._session.open_models
        if open_models.current:
            offer(
                self.model,
                {i: entry.title for i, entry in enumerate(open_models.entries)},
                open_models.entries.index(open_models.current),
            )
            self.model.setToolTip(tooltip(open_models.current.model.description))
            others = {i: entry.name for i, entry in enumerate(open_models.entries) if entry is not open_models.current}
            offer(
                self.compared,
                {-1: "nothing", **others},
                open_models.entries.index(open_models.compared) if open_models.compared else -1,
            )

    def _compare(self) -> None:
        open_models = self._session.open_models
        place = self.compared.currentData()
        open_models.compare_with(open_models.entries[place] if place >= 0 else None)

    def _show_colouring(self) -> None:
        if self.colouring.currentData() != self._session.focus.colouring:
            offer(self.colouring, COLOURINGS, self._session.focus.colouring)
