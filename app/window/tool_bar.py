"""The toolbar: the models and colouring on show, and the commonest actions."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from ..state.colourings import COLOURINGS
from ..state.session import Session
from ..widgets.controls import compact_box, offer, plain_label, tooltip
from .menus import Menus

_ROOMY = 215  # characters, for the toolbar to have words beside its icons


class ToolBar(QToolBar):
    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(16, 16))
        self.setObjectName("Toolbar")
        self._session = session
        self.toggleViewAction().setVisible(False)
        self.model = compact_box("The model to show", 21)
        self.compared = compact_box("A second model to show beside it", 13)
        self.colouring = compact_box("What the nodes' colours show", 15)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for title, widget in {"Model": self.model, "beside": self.compared, "Colour": self.colouring}.items():
            self.addWidget(plain_label(f"  {title} "))
            self.addWidget(widget)
        self.addActions([menus.by_id[id] for id in ("chain", "fit", "label")])
        self.addWidget(gap)
        self.addActions([menus.by_id[id] for id in ("train", "pause", "step", "stop", "settings")])
        self.model.activated.connect(lambda place: session.open_models.choose(session.open_models.entries[place]))
        self.compared.activated.connect(self._compare)
        self.colouring.activated.connect(lambda: session.focus.colour_by(self.colouring.currentData()))
        session.open_models.changed.connect(self._show_models)
        session.focus.changed.connect(self._show_colouring)
        self._show_colouring()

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
