"""The dialog for a run's settings, made from the same table as the command line's options."""

from dataclasses import Field
from typing import Any

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from ...engine import InputError, Model
from ...engine.models.architectures import ARCHITECTURES, settings_for
from ...engine.models.settings import adjustable
from ...engine.training.first_model import settings_after
from ..state.session import Session
from .widgets import column, offer, parse_number, plain_label


class SettingsDialog(QDialog):
    """An empty field means the default, which it shows in grey and which follows the other choices."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training settings")
        self._session = session
        choices, current = session.training.choices, session.shelf.current
        self.start, self.fields = QComboBox(), dict[str, QLineEdit | QComboBox]()
        starts = {name: f"a new {architecture.title}" for name, architecture in ARCHITECTURES.items()}
        offer(self.start, starts | ({"": f"{current.name}, further"} if current else {}), choices.get("arch", "rntn"))
        self.start.activated.connect(self._check)
        form = QFormLayout()
        form.addRow("Train", self.start)
        for setting in adjustable():
            self.fields[setting.name] = self._field(setting, choices.get(setting.name))
            form.addRow(setting.metadata["title"], self.fields[setting.name])
        self.problem = plain_label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Train", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults).clicked.connect(self._clear)
        buttons.accepted.connect(self._train)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.problem, buttons, margin=12))
        self._check()

    def _field(self, setting: Field[Any], chosen: object) -> QLineEdit | QComboBox:
        field: QLineEdit | QComboBox
        if options := setting.metadata["choices"]:
            field = QComboBox()
            offer(field, {option: option for option in options}, chosen or options[0])
            field.activated.connect(self._check)
        else:
            field = QLineEdit("" if chosen is None else str(chosen))
            field.textChanged.connect(self._check)
        about = setting.metadata["about"]
        field.setToolTip(about[0].upper() + about[1:])
        return field

    def _start_model(self) -> Model | None:
        current = self._session.shelf.current
        return current.model if current and not self.start.currentData() else None

    def _choices(self) -> dict[str, Any]:
        choices: dict[str, Any] = {"arch": self.start.currentData()} if self.start.currentData() else {}
        for name, field in self.fields.items():
            if isinstance(field, QComboBox):
                choices[name] = field.currentData()
            elif field.text().strip():
                number = parse_number(field.text())
                choices[name] = int(number) if number.is_integer() else number
        return choices

    def _check(self) -> None:
        try:
            start = self._start_model()
            settings = settings_after(start, self._choices()) if start else settings_for(**self._choices())
        except InputError as error:
            self.problem.setText(str(error))
            self.go.setEnabled(False)
            return
        self.problem.clear()
        self.go.setEnabled(True)
        for name, field in self.fields.items():
            if isinstance(field, QLineEdit):
                field.setPlaceholderText(f"{getattr(settings, name):g}")

    def _clear(self) -> None:
        for field in self.fields.values():
            if isinstance(field, QLineEdit):
                field.clear()
            else:
                field.setCurrentIndex(0)
        self._check()

    def _train(self) -> None:
        self._session.training.choices = self._choices()
        self._session.training.start(self._session.sentences.corpus.treebank, self._start_model())
        self.accept()
