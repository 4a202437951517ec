"""Labels, buttons, boxes and timers, set up as the whole window wants them."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from ...engine.errors import InputError, Option, quoted

FIELD_TITLES = {
    "form": "Kind",
    "encoding": "Encoding",
    "separator": "Separator",
    "classes": "Classes",
    "sheet": "Sheet",
    "header": "Header",
    "text_column": "Text column",
    "label_column": "Label column",
    "labels": "Labels in order",
}


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text, so a word such as <slow> must be escaped and the guess forced."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def plain_label(text: str = "", faint: bool = False, wrap: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if faint:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def centred_hint(text: str) -> QLabel:
    label = plain_label(text, faint=True, wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label


def outlined[Ticked: QWidget](widget: Ticked) -> Ticked:
    """Fusion outlines a tick box darker than its window, which in the dark theme hides an empty one."""
    widget.setStyleSheet("::indicator:unchecked { border: 1px solid #8a93a0; border-radius: 2px }")
    return widget


def button(title: str, tip: str, act: Callable[[], object]) -> QPushButton:
    made = QPushButton(title)
    made.setToolTip(tip)
    made.clicked.connect(lambda: act())
    return made


def tab_button(title: str, tip: str, act: Callable[[], object]) -> QToolButton:
    """One of a row, of which the caller checks the one that is current."""
    made = QToolButton()
    made.setText(title)
    made.setToolTip(tip)
    made.setCheckable(True)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setProperty("tab", True)
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    made.clicked.connect(lambda: act())
    return made


class _ElidingBox(QComboBox):
    def paintEvent(self, _event: QPaintEvent) -> None:
        """Qt would cut a long entry off in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, room.width()
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


def compact_box(tip: str, characters: int) -> QComboBox:
    """Its width does not depend on its entries."""
    box = _ElidingBox(minimumContentsLength=characters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setToolTip(tip)
    return box


def as_field(option: Option) -> str:
    """The window's wording of an option that a message names."""
    title = FIELD_TITLES.get(option.name) or option.name.replace("_", " ").capitalize()
    return f"“{title}: {option.value}”" if option.value else f"“{title}”"


def parse_number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{quoted(text)} is not a number") from None


def offer(box: QComboBox, options: Mapping[Any, str], chosen: object) -> None:
    """Makes the box show these options, leaving it alone where it already does, since it may be open."""
    if [(box.itemData(index), box.itemText(index)) for index in range(box.count())] != list(options.items()):
        box.clear()
        for key, title in options.items():
            box.addItem(title, key)
        box.view().setMinimumWidth(min(box.view().sizeHintForColumn(0) + 24, 500))
    box.setCurrentIndex(list(options).index(chosen) if chosen in options else -1)


def ticker(parent: QWidget, milliseconds: int, tick: Callable[[], object]) -> QTimer:
    """Not yet started."""
    timer = QTimer(parent, interval=milliseconds)
    timer.timeout.connect(tick)
    return timer


def keep_running(timer: QTimer, running: bool) -> None:
    """Unlike `start`, this does not put off the next tick of a timer that is running already."""
    if not running:
        timer.stop()
    elif not timer.isActive():
        timer.start()
