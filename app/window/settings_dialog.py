"""The dialog for a run's settings, made from the same table as the command line's options."""

from dataclasses import Field
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import (
    QBoxLayout,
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

from ...engine import InputError, Settings
from ...engine.networks.architecture import ModelKind
from ...engine.networks.network import Network
from ...engine.networks.own_cells import OWN_CELL
from ...engine.networks.settings import OPTIONAL, STRUCTURAL, adjustable
from ...engine.tasks.registry import TASKS, task_of
from ...engine.tasks.requests import Arch, Context
from ...engine.tasks.task import AnyTask
from ..state.session import Session
from ..widgets.controls import compact_box, offer, outlined, parse_number, plain_label
from ..widgets.layouts import column, row

Input = QLineEdit | QComboBox | QCheckBox

_NETWORK = ("dim", "embed", *OPTIONAL, "dropout", "cell_dropout")
_FURTHER = ""  # in the list of what to train: the chosen model
_FILE = "\0file"


class SettingsDialog(QDialog):
    """An empty field means the default, which it shows in grey and which follows the other choices."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training settings")
        self._session = session
        self._file = ""  # chosen in place of the open data
        trees = session.sentences.corpus.treebank
        labelled = trees.labelled_trees()
        self._labelled_trees = int(np.isin(labelled, trees.splits.get("train", labelled)).sum())
        choices = session.training.choices

        self.task = QComboBox()
        offer(self.task, {name: task.title for name, task in TASKS.items()}, session.training.task.name)
        self.data = compact_box("What to train on", 20)
        self.start = QComboBox()
        self.vectors = QLineEdit(session.training.vectors)
        self.vectors.setPlaceholderText("none, a file, or hf:NAME")
        self.vectors.setMinimumWidth(190)
        self.vectors.setToolTip("A GloVe or word2vec text file, or a Hugging Face model as hf:FacebookAI/roberta-base")
        self._browse = QToolButton()
        self._browse.setText("…")
        self.fields = {setting.name: self._field(setting, choices.get(setting.name)) for setting in adjustable()}
        self.problem = plain_label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Train", QDialogButtonBox.ButtonRole.AcceptRole)
        self.setLayout(column(self._forms(), self.problem, buttons, margin=12))

        buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults).clicked.connect(self._clear)
        buttons.accepted.connect(self._train)
        buttons.rejected.connect(self.reject)
        self.start.activated.connect(self._check)
        self.vectors.textChanged.connect(self._check)
        self._browse.clicked.connect(self._choose_vectors)
        self.task.activated.connect(lambda: self._offer_for_task())
        self.data.activated.connect(self._suit_data)
        arch = choices.get("arch")
        self._offer_for_task(OWN_CELL if arch and arch is session.own_cell.architecture else arch)

    @property
    def _task(self) -> AnyTask:
        return TASKS[self.task.currentData()]

    def _forms(self) -> QBoxLayout:
        self._network_form = QFormLayout()
        self._learning_form = QFormLayout()
        self._network_form.addRow("Task", self.task)
        self._network_form.addRow("Data", self.data)
        self._network_form.addRow("Train", self.start)
        self._network_form.addRow("Pretrained words", row((self.vectors, 1), self._browse))
        for setting in adjustable():
            self._form_of(setting.name).addRow(setting.metadata["title"], self.fields[setting.name])
        forms = row(self._network_form, self._learning_form)
        forms.setSpacing(24)
        for form in (self._network_form, self._learning_form):
            form.setSpacing(6)
        return forms

    def _field(self, setting: Field[Any], chosen: object) -> Input:
        field: Input
        if options := setting.metadata["choices"]:
            field = QComboBox()
            usual = {None: "usual"} if setting.name == "optimizer" else {}  # it follows the task
            offer(field, {**usual, **{option: option for option in options}}, chosen or (None if usual else options[0]))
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
        return self._network_form if name in _NETWORK else self._learning_form

    def _offer_for_task(self, arch: str | None = None) -> None:
        task = self._task
        starts = {name: f"a new {kind.title}" for name, kind in task.kinds.items()}
        if (own := self._session.own_cell.architecture) and task.accepts(own):
            starts[OWN_CELL] = f"a new {own.title} (your cell)"
        current = self._session.open_models.current
        if current and task_of(current.model) is task and isinstance(current.model, Network):
            starts[_FURTHER] = f"{current.name}, further"
        offer(self.start, starts, arch if arch in starts else next(iter(starts)))

        corpus = self._session.sentences.corpus
        data = {"": Path(corpus.source).name} if corpus.examples or not task.needs_own_data else {}
        data |= {name: exercise.title for name, exercise in task.exercises.items()}
        offer(self.data, data | {_FILE: "a file…"}, next(iter(data)))
        self._suit_data()

    def _suit_data(self) -> None:
        if self.data.currentData() == _FILE:
            self._file = QFileDialog.getOpenFileName(self, "Choose the data")[0]
            self.data.setItemText(self.data.currentIndex(), Path(self._file).name or "a file…")
            if not self._file:
                self.data.setCurrentIndex(0)
        if isinstance(level := self.fields["level"], QComboBox) and self._source() in self._task.exercises:
            level.setCurrentText("char")
        self._check()

    def _source(self) -> str:
        chosen = self.data.currentData()
        return self._file if chosen == _FILE else chosen or self._session.sentences.corpus.source

    def _start_model(self) -> Network | None:
        current = self._session.open_models.current
        return Network.required(current.model) if current and self.start.currentData() == _FURTHER else None

    def _arch(self) -> Arch | None:
        chosen: str = self.start.currentData()
        return self._session.own_cell.architecture if chosen == OWN_CELL else chosen or None

    def _kind(self) -> ModelKind:
        start = self._start_model()
        return start.architecture if start else self._task.kind_named(self._arch())

    def _applies(self, name: str) -> bool:
        fixed = self._start_model() is not None and name in (*STRUCTURAL, "init", "gain")
        return not fixed and self._task.uses(self._kind(), name)

    def _settings(self) -> Settings:
        start = self._start_model()
        pretrained = bool(start.vectors if start else self._vectors())
        return self._task.setup(
            self._choices(), Context(start, pretrained, self._source(), self._labelled_trees)
        ).settings

    def _vectors(self) -> str:
        return self.vectors.text().strip() if self.vectors.isEnabled() else ""

    def _choices(self) -> dict[str, Any]:
        choices: dict[str, Any] = {"arch": self._arch()}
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
        level = self.fields["level"]
        by = level.currentText() if isinstance(level, QComboBox) and self._applies("level") else "word"
        for widget in (self.vectors, self._browse):
            widget.setEnabled(not self._start_model() and self._task.takes_vectors(self._kind(), by))
        self._network_form.setRowVisible(self.data, not self._task.model_class.reads_trees)
        for name, field in self.fields.items():
            self._form_of(name).setRowVisible(field, self._applies(name))
        try:
            settings = self._settings()
        except InputError as error:
            self.problem.setText(str(error))
            self.go.setEnabled(False)
            return
        self.problem.clear()
        self.go.setEnabled(True)
        if isinstance(optimizer := self.fields["optimizer"], QComboBox):
            optimizer.setItemText(0, f"usual ({self._task.setup({}).settings.optimizer})")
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
        session = self._session
        task = self._task
        start = self._start_model()
        choices = self._choices()
        vectors = self._vectors()

        def train() -> None:
            session.training.task = task
            session.training.choices = choices
            session.training.vectors = vectors
            session.training.start(session.sentences.corpus, start)

        if self.data.currentData() and not task.model_class.reads_trees:
            session.opener.open_examples(self._source(), task.name, self._settings().level, train)
        else:
            train()
        self.accept()
