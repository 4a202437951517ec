"""The panel with heat maps of the model's weights, their gradient, or their change since the start."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QToolButton, QWidget

from ...engine.analysis.weight_maps import Quantity
from ..drawing.marks import sized_font
from ..state.weights import LEVELS, WeightsFigure, WeightsState
from ..widgets.appearance import Appearance
from ..widgets.controls import centred_hint, compact_box, offer, plain_label, tooltip
from ..widgets.layouts import column, row
from .heat_maps import HeatMapView, colour_table
from .panel import Panel, PanelContext, Side

_ALL = ""
_MARGIN = 6
# In the dark theme, Fusion's pressed button looks just like the others.
_CHOSEN = (
    "QToolButton:checked { background: palette(highlight); color: palette(highlighted-text); "
    "border: none; border-radius: 3px; padding: 2px }"
)
_QUANTITIES = {
    Quantity.WEIGHTS: ("Weights", "The numbers that the model has learned"),
    Quantity.GRADIENT: (
        "Gradient",
        "How fast the loss of the sentence on screen grows with each weight. Learning moves the weight the other "
        "way. The inspector's “Loss of” chooses the loss.",
    ),
    Quantity.CHANGE: ("Change", "How far training has moved each weight since the run began"),
}


class ColourKey(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.ends = ("", "")
        self.setFont(sized_font(11))
        self.setMinimumWidth(120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def describe(self, figure: WeightsFigure | None) -> None:
        if figure is None:
            self.ends = ("", "")
        elif figure.full is None:
            self.ends = ("below 0", "above 0")
            self.setToolTip("The middle is zero. Each map has a scale of its own; point at one to read it.")
        else:
            self.ends = (f"≤ −{figure.full:g}", f"≥ {figure.full:g}") if figure.full else ("", "all zero")
            self.setToolTip("The middle is zero. About one entry in a hundred lies beyond the ends.")
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if not any(self.ends):
            return
        theme = self._appearance.theme
        low, high = (self.fontMetrics().horizontalAdvance(end) + 5 for end in self.ends)
        length = min(self.width() - low - high - _MARGIN, 120)
        bar = QRectF(self.width() - high - length, self.height() / 2 - 5, length, 10)
        levels = bytes(range(LEVELS))
        ramp = QImage(levels, LEVELS, 1, LEVELS, QImage.Format.Format_Indexed8)
        ramp.setColorTable(colour_table(theme))
        whole = QRectF(self.rect())
        to_right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.drawImage(bar, ramp)
            painter.setPen(QColor(theme.ink))
            painter.drawText(QRectF(0, 0, bar.left() - 5, self.height()), to_right, self.ends[0])
            painter.drawText(whole, to_right, self.ends[1])


class WeightsWidget(QWidget):
    def __init__(self, state: WeightsState, appearance: Appearance) -> None:
        super().__init__()
        self._state = state
        self.back = QToolButton()
        self.back.setText("Back")
        self.back.setToolTip("Back to all slices, or to all matrices")
        self.parameter = compact_box("The parameter to show", 16)
        self.slice = QSpinBox(minimum=-1, prefix="slice ")
        self.slice.setSpecialValueText("all slices")
        self.slice.setToolTip("A tensor has one slice, a matrix, for each unit that it adds to")
        self.quantities = {quantity: self._quantity_button(quantity) for quantity in Quantity}
        self.key = ColourKey(appearance)
        self.view = HeatMapView(appearance)
        self.hint = centred_hint("")
        self.caption = plain_label(faint=True, wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Of a fixed size, or the maps would jump whenever the step's number made it wrap.
        self.caption.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        chooser = row(self.back, (self.parameter, 1), self.slice)
        switches = row(*self.quantities.values(), (self.key, 1))
        self.setLayout(column(chooser, switches, (self.view, 1), (self.hint, 1), self.caption, margin=6, spacing=4))

        self.back.clicked.connect(lambda: state.go_back())
        self.parameter.activated.connect(lambda: state.open(self.parameter.currentData() or None))
        self.slice.valueChanged.connect(self._choose_slice)
        self.view.opened.connect(lambda weights: state.open_map(weights))
        state.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(440, 400)

    def _quantity_button(self, quantity: Quantity) -> QToolButton:
        title, tip = _QUANTITIES[quantity]
        made = QToolButton()
        made.setText(title)
        made.setToolTip(tooltip(tip))
        made.setCheckable(True)
        made.setAutoExclusive(True)
        made.setStyleSheet(_CHOSEN)
        made.clicked.connect(lambda: self._state.show(quantity))
        return made

    def _choose_slice(self, number: int) -> None:
        self._state.open(self._state.name, number if number >= 0 else None)

    def _show(self) -> None:
        state = self._state
        self._show_controls()
        figure = state.figure
        tiled = state.name is None or (state.slices > 0 and state.slice is None)
        self.view.show_maps(figure.maps if figure else (), tiled)
        self.view.setVisible(not state.hint)
        self.hint.setVisible(bool(state.hint))
        self.hint.setText(state.hint)
        self.key.describe(figure)
        self.caption.setText(f"{figure.caption}{' Click a map to open it.' if tiled else ''}" if figure else "")
        self.caption.setToolTip(tooltip(self.caption.text()))

    def _show_controls(self) -> None:
        state = self._state
        options = {_ALL: "All matrices"}
        for name, parameter in state.parameters.items():
            shape = " × ".join(f"{side:,}" for side in parameter.shape)
            options[name] = f"{name}: {state.descriptions[name]} ({shape})"
        offer(self.parameter, options, state.name or _ALL)
        self.back.setEnabled(state.name is not None)
        self.quantities[state.quantity].setChecked(True)
        self.slice.setVisible(state.slices > 0)
        number = -1 if state.slice is None else state.slice
        if (self.slice.maximum(), self.slice.value()) != (state.slices - 1, number):
            self.slice.blockSignals(True)
            self.slice.setMaximum(state.slices - 1)
            self.slice.setValue(number)
            self.slice.blockSignals(False)


class WeightsPanel(Panel):
    id = "weights"
    title = "Weights"
    place = Side.RIGHT
    widget: WeightsWidget

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = WeightsState(context.session)
        self.widget = WeightsWidget(self.state, context.appearance)
