"""The panel about the selected node, with the choice of whose loss the gradients come from."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QSizePolicy, QWidget

from ...engine import Predictor
from ...engine.data.chains import Chain
from ...engine.data.scales import class_names
from ..drawing.marks import sized_font
from ..state.focus import LOSS_SCOPES, OUTPUT_SCOPES, Focus, ShownShape
from ..widgets.appearance import Appearance
from ..widgets.controls import offer, plain_label
from ..widgets.layouts import column
from .node_sheet import NodeSheet
from .panel import Panel, PanelContext, Side

_GOLD = -1


class Inspector(QWidget):
    def __init__(self, focus: Focus, appearance: Appearance) -> None:
        super().__init__()
        self._focus = focus
        self._subject: object = None
        self.phrase = plain_label("Click a node to look inside it.", wrap=True)
        self.phrase.setFont(sized_font(13, bold=True))
        # A long word must not widen the panel, nor a long phrase push the rest about.
        self.phrase.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.phrase.setFixedHeight(2 * self.phrase.fontMetrics().lineSpacing() + 2)
        self.phrase.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.scope = QComboBox()
        self.aim = QComboBox()
        self.scope.setToolTip(
            "The gradients above are of a loss, the cross-entropy. This chooses which nodes it is summed over."
        )
        self.aim.setToolTip("The class that the loss takes to be the right answer, when it is a single node’s")
        self._form = QFormLayout(verticalSpacing=3)
        self._form.addRow("Loss of", self.scope)
        self._form.addRow("Aimed at", self.aim)
        self.sheet = NodeSheet(focus, appearance)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(self.sheet)
        self.setLayout(column(self.phrase, (scroller, 1), self._form, margin=6))
        self.scope.activated.connect(lambda: focus.follow_loss(self.scope.currentData(), focus.aim))
        self.aim.activated.connect(self._choose_aim)
        focus.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(290, 600)

    def minimumSizeHint(self) -> QSize:
        return QSize(260, 200)

    def _choose_aim(self) -> None:
        aim = self.aim.currentData()
        self._focus.follow_loss(self._focus.scope, None if aim == _GOLD else aim)

    def _show(self) -> None:
        focus = self._focus
        model = self._focus.active.model
        shown = focus.shown_shape(focus.active)
        loss = focus.loss(focus.active)
        classes = model.classes if model else 0
        subject = (shown and (shown.shape, shown.selected), focus.scope, loss, classes, model)
        if subject == self._subject:
            return
        self._subject = subject
        in_chain = focus.chain_of(focus.active) is not None
        if shown:
            self.phrase.setText(_caption(shown, model))
        self._form.setRowVisible(self.aim, focus.active.reads_trees)
        if not focus.active.reads_trees:
            offer(self.scope, OUTPUT_SCOPES, focus.scope)
            self.scope.setEnabled(True)
            return
        root_only = in_chain or (focus.scope == "all" and loss.node != "all")
        offer(self.scope, LOSS_SCOPES, "root" if root_only else focus.scope)
        aims = {_GOLD: "the gold label", **dict(enumerate(class_names(classes)))}
        offer(self.aim, aims, _GOLD if loss.label is None else loss.label)
        self.scope.setEnabled(not in_chain)
        self.aim.setEnabled(loss.node != "all")


def _caption(shown: ShownShape, model: Predictor | None) -> str:
    shape = shown.shape
    node = shown.selected
    if isinstance(shape, Chain):
        return _step_caption(shape, node)
    start, end = shape.spans[node]
    caption = f"“{shape.short_phrase(node, 8)}”"
    if model and end - start == 1 and start in model.unknown_words(shape):
        return f"{caption} ({model.unknown_word_remark()})"
    return caption


def _step_caption(chain: Chain, node: int) -> str:
    row, column = divmod(node, len(chain.tokens))
    if not chain.captioned:
        return f"{chain.row_titles[row].capitalize()}: “{chain.short_phrase(node, 6)}”"
    side = ""
    if chain.decoder:
        side = "Encoder, " if column < chain.decoder else "Decoder, "
    return f"{side}{chain.row_titles[row]}".capitalize() + f": having read “{chain.tokens[column]}”"


class InspectorPanel(Panel):
    id = "inspector"
    title = "Inspector"
    place = Side.RIGHT

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.widget = Inspector(context.session.focus, context.appearance)
