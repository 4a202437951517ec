"""The dialog for a run's settings, made from the same table as the command line's options."""

from dataclasses import Field
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QToolButton,
    QWidget,
)

from ...engine import InputError, Model
from ...engine.models.architectures import ARCHITECTURES, DEFAULT_ARCHITECTURE, settings_for
from ...engine.models.settings import OPTIONAL, STRUCTURAL, adjustable
from ...engine.training.first_model import settings_after
from ...engine.training.plan import train_split
from ..state.session import Session
from .widgets import column, offer, outlined, parse_number, plain_label, row

Input = QLineEdit | QComboBox | QCheckBox

_NETWORK = ("dim", "embed", *OPTIONAL, "dropout", "cell_dropout")


class SettingsDialog(QDialog):
    """An empty field means the default, which it shows in grey and which follows the other choices."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training settings")
        self._session = session
        self._labelled_trees = len(train_split(session.sentences.corpus.treebank).labelled_trees())
        choices, current = session.training.choices, session.shelf.current
        self.start, self.vectors = QComboBox(), QLineEdit(session.training.vectors)
        starts = {name: f"a new {architecture.title}" for name, architecture in ARCHITECTURES.items()}
        starts |= {"": f"{current.name}, further"} if current else {}
        offer(self.start, starts, choices.get("arch", DEFAULT_ARCHITECTURE))
        self.vectors.setPlaceholderText("none, a file, or hf:NAME")
        self.vectors.setMinimumWidth(190)
        self.vectors.setToolTip("A GloVe or word2vec text file, or a Hugging Face model as hf:FacebookAI/roberta-base")
        self._browse = QToolButton()
        self._browse.setText("…")
        self._forms = network, learning = QFormLayout(), QFormLayout()
        network.addRow("Train", self.start)
        network.addRow("Pretrained words", row((self.vectors, 1), self._browse))
        self.fields = {setting.name: self._field(setting, choices.get(setting.name)) for setting in adjustable()}
        for setting in adjustable():
            self._form_of(setting.name).addRow(setting.metadata["title"], self.fields[setting.name])
        self.problem = plain_label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Train", QDialogButtonBox.ButtonRole.AcceptRole)
        forms = row(network, learning)
        forms.setSpacing(24)
        self.setLayout(column(forms, self.problem, buttons, margin=12))
        for form in (network, learning):
            form.setSpacing(6)
        buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults).clicked.connect(self._clear)
        buttons.accepted.connect(self._train)
        buttons.rejected.connect(self.reject)
        self.start.activated.connect(self._check)
        self.vectors.textChanged.connect(self._check)
        self._browse.clicked.connect(self._choose_vectors)
        self._check()

    def _field(self, setting: Field[Any], chosen: object) -> Input:
        field: Input
        if options := setting.metadata["choices"]:
            field = QComboBox()
            offer(field, {option: option for option in options}, chosen or options[0])
            field.activated.connect(self._check)
        elif setting.type is bool:
            field = outlined(QCheckBox())
            field.setChecked(bool(chosen))
        else:
            field = QLineEdit("" if chosen is None else str(chosen))
            field.textChanged.connect(self._check)
        about = setting.metadata["about"]
        field.setToolTip(about[0].upper() + about[1:])
        return field

    def _form_of(self, name: str) -> QFormLayout:
        return self._forms[name not in _NETWORK]

    def _start_model(self) -> Model | None:
        current = self._session.shelf.current
        return current.model if current and not self.start.currentData() else None

    def _applies(self, name: str) -> bool:
        if self._start_model():
            return name not in (*STRUCTURAL, *OPTIONAL)
        architecture = ARCHITECTURES[self.start.currentData()]
        if name == "embed":
            return not architecture.words_are_nodes
        return name not in OPTIONAL or name in architecture.options

    def _choices(self) -> dict[str, Any]:
        choices: dict[str, Any] = {"arch": self.start.currentData()} if self.start.currentData() else {}
        for name, field in self.fields.items():
            if not self._applies(name):
                continue
            if isinstance(field, QComboBox):
                choices[name] = field.currentData()
            elif isinstance(field, QCheckBox):
                choices[name] = field.isChecked()
            elif field.text().strip():
                number = parse_number(field.text())
                choices[name] = int(number) if number.is_integer() else number
        return choices

    def _check(self) -> None:
        start, pretrained = self._start_model(), bool(self.vectors.text().strip())
        for widget in (self.vectors, self._browse):
            widget.setEnabled(start is None)
        for name, field in self.fields.items():
            self._form_of(name).setRowVisible(field, self._applies(name))
        try:
            choices = self._choices()
            settings = (
                settings_after(start, choices, self._labelled_trees)
                if start
                else settings_for(pretrained=pretrained, **choices)
            )
        except InputError as error:
            self.problem.setText(str(error))
            self.go.setEnabled(False)
            return
        self.problem.clear()
        self.go.setEnabled(True)
        for name, field in self.fields.items():
            if isinstance(field, QLineEdit):
                field.setPlaceholderText(f"{getattr(settings, name):g}")

    def _choose_vectors(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a GloVe or word2vec text file")[0]:
            self.vectors.setText(path)

    def _clear(self) -> None:
        for field in (self.vectors, *self.fields.values()):
            if isinstance(field, QLineEdit):
                field.clear()
            elif isinstance(field, QCheckBox):
                field.setChecked(False)
            else:
                field.setCurrentIndex(0)
        self._check()

    def _train(self) -> None:
        training = self._session.training
        training.choices, training.vectors = self._choices(), self.vectors.text().strip()
        training.start(self._session.sentences.corpus.treebank, self._start_model())
        self.accept()
