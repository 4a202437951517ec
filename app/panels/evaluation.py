"""The panel of accuracies, confusion matrices and extremes. Every figure opens what it counts."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTabBar, QWidget

from ...engine import Query
from ...engine.evaluation import contrasts
from ...engine.evaluation.breakdown import behind_cell
from ...engine.evaluation.metrics import BINARY_RULE
from ...engine.sheets import Sheet, write_csv
from ..state.session import Session
from ..state.study import UNSEEN, Study
from ..widgets.appearance import Appearance
from ..widgets.controls import button, compact_box, keep_running, offer, plain_label, ticker, tooltip
from ..widgets.files import Files
from ..widgets.layouts import column, row
from ..widgets.menu_items import Action
from ..widgets.sheet_view import SheetView, literal
from .panel import MenuSection, Panel, PanelContext, Side
from .study_bar import StudyBar

_BY_COLUMN = "by column"  # the key of the tab that shows the chosen one of a study's breakdowns


class EvaluationWidget(QWidget):
    def __init__(self, session: Session, files: Files, appearance: Appearance) -> None:
        super().__init__()
        self._session = session
        self._analysis = session.analysis
        self._files = files
        self._appearance = appearance
        self._study: Study | None = None
        self._scores: Sheet | None = None
        self._keys: list[str] = []  # of the sheet behind each tab
        self.bar = StudyBar(session)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.column = compact_box("Which of the table’s columns to break the figures down by", 9)
        self.column.hide()
        self.headline = SheetView()
        self.detail = SheetView()
        self.note = plain_label(faint=True, wrap=True)
        self.exports = [
            button("Export…", f"Save {which} as CSV", partial(self._export, view))
            for view, which in ((self.headline, "the accuracies"), (self.detail, "this table"))
        ]
        left = column(row((self.bar, 0), (QWidget(), 1), self.exports[0]), (self.headline, 1), spacing=3)
        right = column(row(self.column, (self.tabs, 1), self.exports[1]), (self.detail, 1), spacing=3)
        both = row(left, right)
        both.setStretch(1, 1)
        self._headline_width = (
            self.fontMetrics().horizontalAdvance("binary, all nodes percent 0,000,000 0,000,000") + 50
        )
        self.setLayout(column(both, self.note, margin=4, spacing=3))
        self._timer = ticker(self, 200, self._show)
        self.tabs.currentChanged.connect(self._show_detail)
        self.column.activated.connect(self._choose_column)
        for view in (self.headline, self.detail):
            view.clicked.connect(partial(self._open, view))
        self._analysis.changed.connect(self._show)
        appearance.changed.connect(self._show_detail)

    def sizeHint(self) -> QSize:
        return QSize(900, 200)

    def _key(self, view: SheetView) -> str:
        return "accuracy" if view is self.headline else self._keys[self.tabs.currentIndex()]

    def _sheet(self, view: SheetView) -> Sheet | None:
        if self._study and self._key(view) == _BY_COLUMN:
            return self._study.breakdowns[self.column.currentData()]
        if self._study:
            sheet = self._study.sheets[self._key(view)]
            return sheet._replace(header=self._analysis.headed(sheet.header))
        return self._scores if view is self.headline else None

    def _show(self) -> None:
        study = self._analysis.study.value
        scores = self._analysis.scores.value
        for widget in (self.tabs, self.detail, self.exports[1]):
            widget.setVisible(not self._analysis.of_sequences)
        if self._analysis.of_sequences:
            widening = 2.0
        elif study and study.search.rival:
            widening = 1.4
        else:
            widening = 1.0
        self.headline.wanted_width = int(widening * self._headline_width)
        self.headline.updateGeometry()
        keep_running(self._timer, self.isVisible() and not (study or scores))
        if study:
            self.note.setText(self._remarks(study))
            self.note.setToolTip(tooltip(f"Binary: {BINARY_RULE}.\nX but Y: {contrasts.RULE}."))
        else:
            self.note.setText("" if scores else self.bar.hindrance)
            self.note.setToolTip(tooltip(self.note.text()))
        for export in self.exports:
            export.setEnabled(bool(study or scores))
        if study is self._study and scores is self._scores:
            return
        self._study = study
        self._scores = scores
        self.column.setVisible(study is not None and len(study.breakdowns) > 1)
        if study:
            self._show_tabs(study)
        self._fill(self.headline, (0,))
        self._show_detail()

    def _show_tabs(self, study: Study) -> None:
        titles = {key: sheet.title for key, sheet in study.sheets.items() if key != "accuracy"}
        if study.breakdowns:
            chosen = self.column.currentData()
            if chosen not in study.breakdowns:
                chosen = next(iter(study.breakdowns))
            offer(self.column, {name: name for name in study.breakdowns}, chosen)
            titles = {_BY_COLUMN: literal(study.breakdowns[chosen].title)} | titles
        self.tabs.blockSignals(True)
        if list(titles) != self._keys:
            self._keys = list(titles)
            while self.tabs.count():
                self.tabs.removeTab(0)
            for _ in titles:
                self.tabs.addTab("")
        for place, title in enumerate(titles.values()):
            self.tabs.setTabText(place, title)
        self.tabs.blockSignals(False)

    def _choose_column(self) -> None:
        if self._study:
            self._show_tabs(self._study)
            self.tabs.setCurrentIndex(self._keys.index(_BY_COLUMN))
            self._show_detail()

    def _remarks(self, study: Study) -> str:
        if not study.report.scores.all.total:
            which = "unseen sentence" if study.portion == UNSEEN else "sentence here"
            return f"No {which} has a label to score against. Press Label to give some. {study.remarks}"
        mine = len(self._session.sentences.corpus.book.mine)
        told = f"{study.remarks} " if study.remarks else ""
        if study.mapping:
            told += f"By polarity: {study.mapping}. "
        if mine:
            told += f"With your labels for {mine:,}. "
        return f"{told}Click a cell for its examples."

    def _show_detail(self) -> None:
        self._fill(self.detail, (1, 2) if self._study and self._key(self.detail) == "extremes" else ())

    def _fill(self, view: SheetView, wide: tuple[int, ...]) -> None:
        if (sheet := self._sheet(view)) is None:
            view.show_nothing()
            return
        tint = partial(self._tint, sheet) if self._key(view) in ("root", "all") else None
        view.show_rows(sheet.header, len(sheet.rows), sheet.rows.__getitem__, wide, tint)

    def _tint(self, sheet: Sheet, line: int, place: int) -> QColor | None:
        """By the count's share of its gold class."""
        counts = [count for count in sheet.rows[line] if isinstance(count, int)]
        colour = QColor(self._appearance.theme.accent)
        colour.setAlphaF(0.6 * counts[place - 1] / (sum(counts) or 1))
        return colour if place else None

    def _open(self, view: SheetView, index: QModelIndex) -> None:
        if study := self._study:
            behind: Query | int
            if self._key(view) == _BY_COLUMN:
                behind = behind_cell(study.search, self.column.currentData(), index.row(), index.column())
            else:
                behind = study.report.examples(self._key(view), index.row(), index.column())
            if isinstance(behind, Query):
                self._analysis.find(behind, announce=True)
            else:
                self._session.show_sentence(*study.locate(behind))

    def _export(self, view: SheetView) -> None:
        if sheet := self._sheet(view):
            _, header, rows = sheet
            self._files.export_table("table", partial(write_csv, header, rows))


class EvaluationPanel(Panel):
    id = "evaluation"
    title = "Evaluation"
    place = Side.BOTTOM

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = context.session.analysis
        self.widget = EvaluationWidget(context.session, context.files, context.appearance)

    def actions(self) -> Mapping[MenuSection, Sequence[Action]]:
        return {
            MenuSection.MODEL: [Action("evaluate", "E&valuate", "Accuracy, confusion and extremes", self.show, "F9")]
        }
