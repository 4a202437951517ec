"""The panel where a language model's text is sampled, and an encoder-decoder's candidates are listed."""

from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QPlainTextEdit, QSpinBox, QStackedLayout, QWidget

from ...engine import EncoderDecoder, LanguageModel
from ..state.outputs import export_vectors
from ..state.session import Session
from .files import Files
from .sheet_view import SheetView
from .widgets import button, centred_hint, outlined, row

_WIDEST_BEAM = 32


class OutputPanel(QWidget):
    def __init__(self, session: Session, files: Files) -> None:
        super().__init__()
        self._session, self._outputs, self._files = session, session.outputs, files
        self._listed: object = None
        self.temperature, self.length = QDoubleSpinBox(maximum=5, singleStep=0.1), QSpinBox(minimum=1, maximum=20_000)
        self.temperature.setValue(0.8)
        self.temperature.setToolTip("At 0 it always takes the likeliest token; above 1 it takes more chances")
        self.length.setValue(200)
        self.length.setToolTip("How many tokens to write")
        self.from_sentence = outlined(QCheckBox("Go on from this sentence"))
        self.sample = button("Sample", "Let the model write", self._sample)
        self.text = QPlainTextEdit(readOnly=True, placeholderText="Press Sample to let the model write.")
        self.beam, self.candidates = QSpinBox(minimum=1, maximum=_WIDEST_BEAM), SheetView()
        self.beam.setValue(self._outputs.beam)
        self.beam.setToolTip("How many outputs are kept at each step; 1 is greedy decoding")
        self.export = button("Export sentence vectors…", "Save the encoder's vector for each listed text", self._export)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(
            centred_hint("Train or open a language model or an encoder-decoder to see what it writes.")
        )
        self._add_page(
            {"Temperature": self.temperature, "Length": self.length}, [self.from_sentence, self.sample], self.text
        )
        self._add_page({"Beam": self.beam}, [self.export], self.candidates)
        self.beam.valueChanged.connect(self._outputs.widen)
        self._outputs.changed.connect(self._show)

    def sizeHint(self) -> QSize:
        return QSize(900, 185)

    def _add_page(self, fields: dict[str, QWidget], controls: list[QWidget], results: QWidget) -> None:
        form, page = QFormLayout(), QWidget()
        for title, field in fields.items():
            form.addRow(title, field)
        for control in controls:
            form.addRow(control)
        page.setLayout(row(form, (results, 1), margin=4))
        self._pages.addWidget(page)

    def _sample(self) -> None:
        self._outputs.sample(self.length.value(), self.temperature.value(), self.from_sentence.isChecked())

    def _export(self) -> None:
        sentences, tree = self._session.sentences, self._session.focus.tree
        if isinstance(model := self._session.focus.main.weights, EncoderDecoder) and tree:
            texts = list(
                dict.fromkeys([tree.text, *(sentences.corpus.texts[place] for place in sentences.rows.tolist())])
            )
            self._files.export_slowly("vectors", partial(export_vectors, model, texts), ["csv"])

    def _show(self) -> None:
        model, ranked = self._session.focus.main.model, self._outputs.candidates.value
        self._pages.setCurrentIndex(isinstance(model, LanguageModel) + 2 * isinstance(model, EncoderDecoder))
        if self.text.toPlainText() != self._outputs.sampled:
            self.text.setPlainText(self._outputs.sampled)
        if ranked is not self._listed:
            self._listed, rows = ranked, [(text, 100 * chance) for text, chance in ranked or ()]
            self.candidates.show_rows(["output", "percent"], len(rows), rows.__getitem__, (0,))
