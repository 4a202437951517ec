"""The panel where a language model's text is sampled, and an encoder-decoder's candidates are listed."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QPlainTextEdit, QSpinBox, QStackedLayout, QWidget

from ...engine import EncoderDecoder, LanguageModel
from ...engine.tasks.registry import task_of
from ..state.outputs import Outputs, export_vectors
from ..state.session import Session
from ..widgets.controls import button, centred_hint, outlined
from ..widgets.files import Files
from ..widgets.layouts import row
from ..widgets.sheet_view import SheetView
from .panel import Panel, PanelContext, Side

_WIDEST_BEAM = 32


class OutputWidget(QWidget):
    def __init__(self, outputs: Outputs, session: Session, files: Files) -> None:
        super().__init__()
        self._session = session
        self._outputs = outputs
        self._files = files
        self._listed: object = None
        self.temperature = QDoubleSpinBox(maximum=5, singleStep=0.1)
        self.length = QSpinBox(minimum=1, maximum=20_000)
        self.temperature.setValue(0.8)
        self.temperature.setToolTip("At 0 it always takes the likeliest token; above 1 it takes more chances")
        self.length.setValue(200)
        self.length.setToolTip("How many tokens to write")
        self.from_sentence = outlined(QCheckBox("Go on from this sentence"))
        self.sample = button("Sample", "Let the model write", self._sample)
        self.text = QPlainTextEdit(readOnly=True, placeholderText="Press Sample to let the model write.")
        self.beam = QSpinBox(minimum=1, maximum=_WIDEST_BEAM)
        self.candidates = SheetView()
        self.beam.setValue(self._outputs.beam)
        self.beam.setToolTip("How many outputs are kept at each step; 1 is greedy decoding")
        self.export = button("Export sentence vectors…", "Save the encoder's vector for each listed text", self._export)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            centred_hint("Train or open a language model or an encoder-decoder to see what it writes.")
        )
        self._sampling_page = self._add_page(
            {"Temperature": self.temperature, "Length": self.length}, [self.from_sentence, self.sample], self.text
        )
        self._beam_page = self._add_page({"Beam": self.beam}, [self.export], self.candidates)
        self.beam.valueChanged.connect(self._outputs.widen)
        self._outputs.changed.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(900, 185)

    def _add_page(self, fields: dict[str, QWidget], controls: list[QWidget], results: QWidget) -> QWidget:
        form = QFormLayout()
        page = QWidget()
        for title, field in fields.items():
            form.addRow(title, field)
        for control in controls:
            form.addRow(control)
        page.setLayout(row(form, (results, 1), margin=4))
        self._pages.addWidget(page)
        return page

    def _sample(self) -> None:
        self._outputs.sample(self.length.value(), self.temperature.value(), self.from_sentence.isChecked())

    def _export(self) -> None:
        sentences = self._session.sentences
        tree = self._session.focus.tree
        if isinstance(model := self._session.focus.main.weights, EncoderDecoder) and tree:
            texts = list(
                dict.fromkeys([tree.text, *(sentences.corpus.texts[place] for place in sentences.rows.tolist())])
            )
            self._files.export_slowly("vectors", partial(export_vectors, model, texts), ["csv"])

    def _show(self) -> None:
        model = self._session.focus.main.model
        ranked = self._outputs.candidates.value
        if isinstance(model, LanguageModel):
            self._pages.setCurrentWidget(self._sampling_page)
        elif isinstance(model, EncoderDecoder):
            self._pages.setCurrentWidget(self._beam_page)
        else:
            self._pages.setCurrentIndex(0)
        if self.text.toPlainText() != self._outputs.sampled:
            self.text.setPlainText(self._outputs.sampled)
        if ranked is not self._listed:
            self._listed = ranked
            rows = [(text, 100 * chance) for text, chance in ranked or ()]
            self.candidates.show_rows(["output", "percent"], len(rows), rows.__getitem__, (0,))


class OutputPanel(Panel):
    id = "output"
    title = "Output"
    place = Side.BOTTOM
    comes_and_goes = True

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        session = context.session
        self.state = Outputs(session.jobs, session.progress_jobs, session.focus)
        self.widget = OutputWidget(self.state, session, context.files)
        self._writes = False
        session.open_models.changed.connect(self._follow_model)

    def _follow_model(self) -> None:
        """This panel comes and goes with the models that write."""
        current = self.context.session.open_models.current
        writes = current is not None and task_of(current.model).writes
        if writes == self._writes:
            return
        self._writes = writes
        if writes:
            self.show(in_front=False)
        else:
            self.hide()
