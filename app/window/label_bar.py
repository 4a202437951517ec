"""The row of buttons above the tree while labelling, and the number keys."""

from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QPainter, QPixmap, QResizeEvent, QShortcut
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QToolButton, QWidget

from ...engine.data.scales import NAMED_SCALES, class_names, class_signs
from ...engine.pictures.palette import class_colour
from ..drawing.marks import draw_node
from ..state.labelling import Labelling
from ..widgets.appearance import Appearance
from ..widgets.controls import outlined, plain_label
from ..widgets.layouts import row
from .menus import Menus

_KEYS = 10
_SPACING = 3
_WIDEST_COUNT = "000 labelled · saved "
_ICON_PIXELS = 64


class LabelBar(QWidget):
    def __init__(self, labelling: Labelling, menus: Menus, appearance: Appearance, window: QWidget) -> None:
        super().__init__()
        self._labelling = labelling
        self._appearance = appearance
        self._drawn: object = None
        self.classes = [QToolButton(autoRaise=True) for _ in range(_KEYS)]
        for label, key in enumerate(self.classes):
            key.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            key.clicked.connect(partial(self._label, label))
            # Held down, a key would label sentences faster than anyone could read them.
            shortcut = QShortcut(QKeySequence(str(label)), window, autoRepeat=False)
            shortcut.activated.connect(partial(self._label, label))
        others = [QToolButton(autoRaise=True) for _ in range(4)]
        for key, id in zip(others, ("accept", "accept-tree", "skip", "fine-tune"), strict=True):
            key.setDefaultAction(menus.by_id[id])
            menus.by_id[id].setAutoRepeat(False)
        accept, accept_tree, skip, fine_tune = others
        self._in_menus = [accept_tree, skip, fine_tune, accept]  # in the order in which they give way
        self.every_phrase = outlined(QCheckBox("Every phrase"))
        self.count = plain_label(faint=True)
        self.every_phrase.setToolTip("Start each sentence at its first word, and work up to the root")
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for control in (*self.classes, *others, self.every_phrase):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or a click would take the keyboard from the tree
        layout = row(*self.classes, accept, accept_tree, skip, self.every_phrase, (self.count, 1), fine_tune, margin=2)
        layout.setSpacing(_SPACING)
        self.setLayout(layout)
        self.every_phrase.clicked.connect(labelling.label_every_phrase)
        labelling.changed.connect(self._show)
        appearance.changed.connect(self._show)
        self.hide()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Where it is narrow, it leaves out the inner classes' names, and then what the menus have too."""
        for key in self._in_menus:
            key.show()
        self._name_classes(only_ends=False)
        if self._is_crowded():
            self._name_classes(only_ends=True)
        for key in self._in_menus:
            if self._is_crowded():
                key.hide()

    def _is_crowded(self) -> bool:
        controls = (*self.classes, *self._in_menus, self.every_phrase)
        needed = sum(one.sizeHint().width() + _SPACING for one in controls if not one.isHidden())
        return needed + self.fontMetrics().horizontalAdvance(_WIDEST_COUNT) > self.width()

    def _name_classes(self, only_ends: bool) -> None:
        """Each button has its key. The ends of the scale keep their names, so that nobody takes 0 for neutral."""
        names = class_names(self._labelling.classes)
        for label, (key, name) in enumerate(zip(self.classes, names, strict=False)):
            is_named = names in NAMED_SCALES and (label in (0, len(names) - 1) or not only_ends)
            key.setText(f" {label} {name}" if is_named else f" {label}")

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
        self._fit()
