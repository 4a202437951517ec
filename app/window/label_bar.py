"""The row of buttons above the tree while labelling, and the number keys."""

from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QResizeEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolButton, QWidget

from ...engine.data.scales import class_names, class_signs
from ...engine.pictures.palette import class_colour
from ..drawing.marks import draw_node
from ..state.labelling import Labelling
from ..widgets.appearance import Appearance
from ..widgets.controls import outlined, plain_label
from ..widgets.layouts import row
from .menus import Menus

_KEYS = 10
_ROOMY = 100  # characters
_ICON_PIXELS = 64


class LabelBar(QWidget):
    def __init__(self, labelling: Labelling, menus: Menus, appearance: Appearance, window: QWidget) -> None:
        super().__init__()
        self._labelling = labelling
        self._appearance = appearance
        self._drawn: object = None
        self.classes = [QToolButton(autoRaise=True) for _ in range(_KEYS)]
        for label, key in enumerate(self.classes):
            key.setText(str(label))
            key.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            key.clicked.connect(partial(self._label, label))
            # Held down, a key would label sentences faster than anyone could read them.
            shortcut = QShortcut(QKeySequence(str(label)), window, autoRepeat=False)
            shortcut.activated.connect(partial(self._label, label))
        others = [QToolButton(autoRaise=True) for _ in range(4)]
        for key, id in zip(others, ("accept", "accept-tree", "skip", "fine-tune"), strict=True):
            key.setDefaultAction(menus.by_id[id])
            menus.by_id[id].setAutoRepeat(False)
        self._in_menus = others
        self.every_phrase = outlined(QCheckBox("Every phrase"))
        self.count = plain_label(faint=True)
        self.every_phrase.setToolTip("Start each sentence at its first word, and work up to the root")
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for control in (*self.classes, *others, self.every_phrase):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or a click would take the keyboard from the tree
        layout = row(*self.classes, *others[:3], self.every_phrase, (self.count, 1), others[3], margin=2)
        layout.setSpacing(3)
        self.setLayout(layout)
        self.every_phrase.clicked.connect(labelling.label_every_phrase)
        labelling.changed.connect(self._show)
        appearance.changed.connect(self._show)
        self.hide()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """Where it is narrow, it leaves out what the menus have too."""
        for key in self._in_menus:
            key.setVisible(self.width() > _ROOMY * self.fontMetrics().averageCharWidth())

    def _label(self, label: int) -> None:
        self._labelling.label(label)

    def _show(self) -> None:
        book = self._labelling.book
        classes = self._labelling.classes
        theme = self._appearance.theme
        self.setVisible(self._labelling.active)
        self.count.setText(f"{len(book.mine):,} labelled · {'saved' if book.saved else 'NOT SAVED'} ")
        if self._drawn == (classes, theme):
            return
        self._drawn = (classes, theme)
        for label, key in enumerate(self.classes):
            key.setVisible(label < classes)
        for label, (key, sign, name) in enumerate(
            zip(self.classes, class_signs(classes), class_names(classes), strict=False)
        ):
            icon = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
            half = _ICON_PIXELS / 2
            icon.fill(Qt.GlobalColor.transparent)
            with QPainter(icon) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw_node(painter, QPointF(half, half), half, class_colour(theme, label, classes), sign, theme)
            key.setIcon(QIcon(icon))
            key.setToolTip(f"Label the selected node {name}, and move on ({label})")
