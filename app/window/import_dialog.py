"""Shows what was understood of a file, and lets the user correct it before anything is parsed."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from ...engine import InputError
from ...engine.data.scales import MAX_CLASSES, class_names
from ...engine.errors import joined, options_in, worded
from ...engine.readers.forms import FORMS
from ...engine.readers.forms.delimited import SEPARATORS
from ...engine.readers.options import NO_COLUMN, NO_HEADER, ReadOptions
from ...engine.readers.survey import Survey
from ...engine.sheets import SheetValue
from ..state.opening import Opener
from ..widgets.controls import FIELD_TITLES, as_field, compact_box, offer, plain_label
from ..widgets.layouts import column, row
from ..widgets.sheet_view import SheetView

_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Windows, Excel)",
    "utf-16": "UTF-16",
    "mac_roman": "Western (old Mac)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
}
_HEADER_LINES = 20  # that are offered
_LONGEST_QUESTION = 600


class ImportDialog(QDialog):
    def __init__(self, opener: Opener, parent: QWidget) -> None:
        super().__init__(parent)
        self._opener = opener
        self._sheets: dict[str, str] = {}  # those that a question has named
        self.setWindowTitle(f"Import {Path(opener.data).name}")
        tips = {
            "form": "What kind of file it is",
            "encoding": "How its letters are stored",
            "separator": "What stands between the cells",
            "sheet": "The workbook's sheet",
            "header": "The line with the names of the columns",
            "text_column": "The column of sentences or trees",
            "label_column": "The column of labels",
        }
        self.boxes = {name: compact_box(tip, 16) for name, tip in tips.items()}
        self.labels = QLineEdit(opener.options.labels or "", placeholderText="as found, or as in 1,2,3,4,5")
        self.labels.setToolTip("The label column's values, from the most negative to the most positive")
        self.classes = QSpinBox(minimum=1, maximum=MAX_CLASSES)
        self.classes.setSpecialValueText("as found")
        self.classes.setValue(opener.options.classes or 1)
        self.classes.setToolTip("How many classes the scale has")
        self.summary = plain_label(wrap=True)
        self.question = plain_label(wrap=True)
        self.question.setStyleSheet("font-weight: bold")
        self.preview = SheetView()
        self.bad_lines = SheetView()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setDefault(True)
        parts = (self._forms(), self.summary, self.question, (self.preview, 2), (self.bad_lines, 1), buttons)
        self.setLayout(column(*parts, margin=12, spacing=8))
        self.resize(760, 520)
        for box in self.boxes.values():
            box.activated.connect(self._change)
        self.labels.textEdited.connect(self._change)
        self.classes.valueChanged.connect(self._change)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        opener.surveyed.connect(self._show)
        self._show()
        self.go.setFocus()

    def done(self, result: int) -> None:
        self._opener.surveyed.disconnect(self._show)
        (self._opener.accept if result == QDialog.DialogCode.Accepted else self._opener.reject)()
        super().done(result)

    def _forms(self) -> QWidget:
        self._left = QFormLayout()
        self._right = QFormLayout()
        both = QWidget()
        fields: dict[str, QWidget] = {**self.boxes, "classes": self.classes, "labels": self.labels}
        for name in ("form", "encoding", "separator", "sheet", "classes"):
            self._left.addRow(FIELD_TITLES[name], fields[name])
        for name in ("header", "text_column", "label_column", "labels"):
            self._right.addRow(FIELD_TITLES[name], fields[name])
        both.setLayout(row(self._left, self._right))
        both.layout().setSpacing(20)  # type: ignore[union-attr]
        for form in (self._left, self._right):
            form.setSpacing(6)
        return both

    def _change(self) -> None:
        chosen = {name: box.currentData() for name, box in self.boxes.items()}
        classes = self.classes.value()
        labels = self.labels.text().strip()
        self.go.setEnabled(False)
        try:
            self._opener.change(ReadOptions(**chosen, labels=labels or None, classes=classes if classes > 1 else None))
        except InputError as error:
            self.question.setText(worded(error.text, as_field))

    def _show(self) -> None:
        if (found := self._opener.found) is None:
            return
        self._offer(found)
        unsettled = found.question or found.doubt
        good = len(found)
        self.summary.setText(worded(joined(" ", [*found.facts, f"{found.tally}." if good else ""]), as_field))
        question = worded(unsettled, as_field)
        self.question.setText(question[:1].upper() + question[1:_LONGEST_QUESTION])
        self.question.setVisible(bool(unsettled))
        self.preview.show_rows(["line", "label", "text"], good, lambda place: _previewed(found, place), (2,))
        problems = [(Path(one.source).name, one.line, worded(one.cause, as_field)) for one in found.problems]
        self.bad_lines.show_rows(["file", "line", "why it cannot be read"], len(problems), problems.__getitem__, (2,))
        self.bad_lines.setVisible(bool(problems))
        self.go.setText(f"Import the {good:,} good ones" if problems else "Import")
        self.go.setEnabled(bool(good) and not unsettled)

    def _offer(self, found: Survey) -> None:
        options = found.options
        chosen = found.chosen
        columns = {str(number): name[:40] for number, name in enumerate(found.columns, 1)}

        def as_found(what: str | None) -> dict[Any, str]:
            return {None: f"{what} (as found)" if what else "as found"}

        text, label = (None, None) if chosen is None else (chosen.text, chosen.label)
        form = FORMS.get(found.form)  # none if the file could not be read that far
        self._sheets |= {one.value: one.value for one in options_in(found.question) if one.name == "sheet"}
        offered: dict[str, dict[Any, str]] = {
            "form": {
                **as_found(form.title if form and not options.form else None),
                **{name: one.title for name, one in FORMS.items()},
            },
            "encoding": {**as_found(None), **_ENCODINGS},
            "sheet": {**as_found(None), **self._sheets},
            "header": {
                **as_found(None),
                NO_HEADER: "no header",
                **{str(line): f"line {line}" for line in range(1, _HEADER_LINES + 1)},
            },
            "separator": {**as_found(None), **SEPARATORS},
            "text_column": {
                **as_found(None if text is None or options.text_column else found.columns[text]),
                **columns,
            },
            "label_column": {
                **as_found(None if label is None or options.label_column else found.columns[label]),
                NO_COLUMN: "no labels",
                **columns,
            },
        }
        for name, box in self.boxes.items():
            given = getattr(options, name)
            offer(box, offered[name] if given in offered[name] else {**offered[name], given: given}, given)
        # A field that is filled in stays, so that a wrong value can be taken back.
        shown = {*(form.options if form else ()), *(name for name, value in vars(options).items() if value)}
        self._left.setRowVisible(self.boxes["separator"], "separator" in shown)
        self._left.setRowVisible(self.boxes["sheet"], bool(self._sheets) or bool(options.sheet))
        for name in ("header", "text_column", "label_column"):
            self._right.setRowVisible(self.boxes[name], name in shown)
        self._right.setRowVisible(self.labels, "labels" in shown)


def _previewed(found: Survey, place: int) -> list[SheetValue]:
    names = (*class_names(found.classes), "")
    if found.bracketed:
        tree = found.bracketed.trees[place]
        return [int(found.bracketed.lines[place]), names[tree.labels[-1]], tree.short_phrase(tree.root, 60)]
    record = found.records[place]
    return [record.line, names[record.label], " ".join(record.text.split())]
