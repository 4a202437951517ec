"""The middle of the window: one tree view, or two side by side under their models' names."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..drawing.marks import sized_font
from ..state.editor import Place
from ..state.session import Session
from ..widgets.appearance import Appearance
from ..widgets.controls import plain_label
from ..widgets.layouts import column, row
from .tree_view import TreeView
from .typing_boxes import PhraseEditor


class TreeArea(QWidget):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__()
        self._focus = session.focus
        self._open_models = session.open_models
        self.views = tuple(
            TreeView(session, model_view, appearance) for model_view in (self._focus.main, self._focus.other)
        )
        self.names = (plain_label(), plain_label())
        self._shown: object = None
        self._sides = (QWidget(), QWidget())
        for side, name, view in zip(self._sides, self.names, self.views, strict=True):
            name.setFont(sized_font(12, bold=True))
            name.setAlignment(Qt.AlignmentFlag.AlignCenter)
            name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            name.setMargin(3)
            side.setLayout(column(name, (view, 1), spacing=0))
        self.setLayout(row(*((side, 1) for side in self._sides)))
        self.phrase_editor = PhraseEditor(session.editor, self)
        for view in self.views:
            view.retype_asked.connect(lambda: self.type_at("phrase"))
        self._open_models.changed.connect(self._show)
        self._focus.changed.connect(self._show)
        self._show()

    @property
    def active_view(self) -> TreeView:
        return next(view for view in self.views if view.model_view is self._focus.active)

    def type_at(self, place: Place) -> None:
        """Opens a text box by the selected node, for its own words or for new ones on either side."""
        view = self.active_view
        tree = self._focus.tree
        shown = self._focus.shown_shape(self._focus.active)
        if tree and shown:
            text = tree.phrase(self._focus.selected) if place == "phrase" else ""
            self.phrase_editor.open_at(view, view.position_of(shown.selected), place, text)

    def fit(self) -> None:
        for view in self.views:
            view.fit()

    def _show(self) -> None:
        titles = [entry.name if entry else "" for entry in (self._open_models.current, self._open_models.compared)]
        if self._shown == (titles, self._focus.active):
            return
        self._shown = (titles, self._focus.active)
        comparing = self._open_models.compared is not None
        self._sides[1].setVisible(comparing)
        for name, title, view in zip(self.names, titles, self.views, strict=True):
            name.setText(title)
            name.setVisible(comparing)
            # The accent marks the side that the inspector looks into.
            name.setForegroundRole(
                QPalette.ColorRole.Link if view is self.active_view else QPalette.ColorRole.WindowText
            )
