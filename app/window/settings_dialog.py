"""The dialog for a run's settings, made from the same table as the command line's options."""

from dataclasses import Field
from pathlib import Path
from typing import Any

import numpy as np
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

from ...engine import InputError, Model, Settings
from ...engine.networks.architectures import ARCHITECTURES, NGRAM, architectures_for, options_of, settings_for
from ...engine.networks.network import Network
from ...engine.networks.settings import OPTIONAL, STRUCTURAL, adjustable
from ...engine.readers.exercises import EXERCISES
from ...engine.tasks.sentiment.first_model import settings_after
from ...engine.tasks.sequences.batches import sequence_settings
from ..state.session import Session
from ..widgets.controls import compact_box, offer, outlined, parse_number, plain_label
from ..widgets.layouts import column, row

Input = QLineEdit | QComboBox | QCheckBox

_NETWORK = ("dim", "embed", *OPTIONAL, "dropout", "cell_dropout")
_TASKS = {"sentiment": "Sentiment", "lm": "Language model", "tag": "Tagging", "seq2seq": "Encoder-decoder"}
_MEANINGLESS = {("root_weight", task) for task in _TASKS if task != "sentiment"}
_FILE = "\0file"


class SettingsDialog(QDialog):
    """An empty field means the default, which it shows in grey and which follows the other choices."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Training settings")
        self._session = session
        trees = session.sentences.corpus.treebank
        labelled = trees.labelled_trees()
        self._labelled_trees = int(np.isin(labelled, trees.splits.get("train", labelled)).sum())
        choices = session.training.choices
        self.task, self.data, self.start = QComboBox(), compact_box("What to train on", 20), QComboBox()
        self.vectors = QLineEdit(session.training.vectors)
        self._file = ""  # chosen in place of the open data
        offer(self.task, _TASKS, choices.get("task", "sentiment"))
        self.vectors.setPlaceholderText("none, a file, or hf:NAME")
        self.vectors.setMinimumWidth(190)
        self.vectors.setToolTip("A GloVe or word2vec text file, or a Hugging Face model as hf:FacebookAI/roberta-base")
        self._browse = QToolButton()
        self._browse.setText("…")
        self._forms = network, learning = QFormLayout(), QFormLayout()
        network.addRow("Task", self.task)
        network.addRow("Data", self.data)
        network.addRow("Train", self.start)
        network.addRow("Pretrained words", row((self.vectors, 1), self._browse))
        settings = [setting for setting in adjustable() if setting.name != "task"]
        self.fields = {setting.name: self._field(setting, choices.get(setting.name)) for setting in settings}
        for setting in settings:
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
        self.task.activated.connect(lambda: self._offer_for_task())
        self.data.activated.connect(self._suit_data)
        self._offer_for_task(choices.get("arch"))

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
        return self._forms[name not in _NETWORK]

    def _offer_for_task(self, arch: str | None = None) -> None:
        task, current, corpus = (
            self.task.currentData(),
            self._session.open_models.current,
            self._session.sentences.corpus,
        )
        starts = {name: f"a new {title}" for name, title in architectures_for(task).items()}
        if current and current.model.settings.task == task and current.model.settings.arch != NGRAM:
            starts[""] = f"{current.name}, further"
        offer(self.start, starts, arch if arch in starts else next(iter(starts)))
        data = {"": Path(corpus.treebank.source).name} if task != "seq2seq" or corpus.examples else {}
        data |= {name: one.title for name, one in EXERCISES.items() if task == "seq2seq"}
        offer(self.data, data | {_FILE: "a file…"}, next(iter(data)))
        self._suit_data()

    def _suit_data(self) -> None:
        if self.data.currentData() == _FILE:
            self._file = QFileDialog.getOpenFileName(self, "Choose the data")[0]
            self.data.setItemText(self.data.currentIndex(), Path(self._file).name or "a file…")
            self.data.setCurrentIndex(self.data.currentIndex() * bool(self._file))
        if isinstance(level := self.fields["level"], QComboBox) and self._source() in EXERCISES:
            level.setCurrentText("char")
        self._check()

    def _source(self) -> str:
        chosen = self.data.currentData()
        return self._file if chosen == _FILE else chosen or self._session.sentences.corpus.treebank.source

    def _start_model(self) -> Network | None:
        current = self._session.open_models.current
        return current.model if current and not self.start.currentData() else None

    def _applies(self, name: str) -> bool:
        start, task = self._start_model(), self.task.currentData()
        arch = start.settings.arch if start else self.start.currentData()
        if start and name in (*STRUCTURAL, "init", "gain"):
            return False
        if name in OPTIONAL or arch == NGRAM:
            return name in options_of(arch, task)
        return not (name == "embed" and ARCHITECTURES[arch].words_are_nodes) and (name, task) not in _MEANINGLESS

    def _settings(self) -> Settings:
        start, choices, pretrained = self._start_model(), self._choices(), bool(self._vectors())
        if choices["task"] != "sentiment":
            return sequence_settings(self._source(), start, **choices)
        if isinstance(start, Model):
            return settings_after(start, choices, self._labelled_trees)
        return settings_for(pretrained=pretrained, **choices)

    def _vectors(self) -> str:
        return self.vectors.text().strip() if self.vectors.isEnabled() else ""

    def _choices(self) -> dict[str, Any]:
        choices: dict[str, Any] = {"arch": self.start.currentData()} if self.start.currentData() else {}
        choices["task"] = self.task.currentData()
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
        task, level = self.task.currentData(), self.fields["level"]
        by_word = task == "sentiment" or (
            task != "seq2seq" and isinstance(level, QComboBox) and level.currentText() == "word"
        )
        for widget in (self.vectors, self._browse):
            widget.setEnabled(by_word and self.start.currentData() not in ("", NGRAM))
        self._forms[0].setRowVisible(self.data, task != "sentiment")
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
            optimizer.setItemText(0, f"usual ({settings_for(task=task).optimizer})")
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
        session, start, settings = self._session, self._start_model(), self._settings()
        choices, vectors = self._choices(), self._vectors()

        def train() -> None:
            session.training.choices, session.training.vectors = choices, vectors
            session.training.start(session.sentences.corpus, start)

        if self.data.currentData() and settings.task != "sentiment":
            session.opener.open_examples(self._source(), settings.task, settings.level, train)
        else:
            train()
        self.accept()
