"""The panel that finds phrases by their words, classes and children, and lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSizePolicy, QWidget

from ...engine import Pattern, Query
from ...engine.data.scales import class_names
from ...engine.evaluation.search import AMONG, OUTCOMES, READY_MADE, RIVAL_OUTCOMES
from ..state.analysis import Results
from ..state.session import Session
from ..widgets.controls import button, compact_box, keep_running, offer, plain_label, ticker
from ..widgets.files import Files
from ..widgets.layouts import column, row
from ..widgets.menu_items import Action
from ..widgets.sheet_view import SheetView, literal
from .panel import MenuSection, Panel, PanelContext, Side
from .study_bar import StudyBar

_NODES = {"phrase": "Phrase", "child": "A child", "sibling": "The other"}
_WIDTHS = {"words": 84, "length": 44, "gold": 92, "predicted": 92, "confidence": 64}
_MOST_CLASSES = 30


class SearchWidget(QWidget):
    def __init__(self, session: Session, files: Files) -> None:
        super().__init__()
        self._session = session
        self._analysis = session.analysis
        self._files = files
        self._results: Results | None = None
        self.ready_made = compact_box("Searches to start from", 10)
        self.among = compact_box("What to look among", 7)
        self.outcome = compact_box("Whether the model is right", 14)
        self.bar = StudyBar(session)
        self.table = SheetView()
        self.count = plain_label(faint=True)
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.table.setSelectionBehavior(SheetView.SelectionBehavior.SelectRows)
        self.export = button("Export…", "Save what was found as CSV", self._export)
        self.group = button("", "Only these rows of the table are searched. Click to search them all", self._ungroup)
        self.inputs: dict[tuple[str, str], QLineEdit | QComboBox] = {}
        left = column(row(self.ready_made, self.among, self.outcome), self._form(), spacing=4)
        left.addLayout(
            row(self.bar, (QWidget(), 1), button("Clear", "Remove every condition", self._clear), self.export)
        )
        left.addStretch()
        both = row(left, column((self.table, 1), row(self.group, (self.count, 1)), spacing=3), margin=4)
        both.setStretch(1, 1)
        self.setLayout(both)
        self._timer = ticker(self, 200, self._show)
        for box in (self.ready_made, self.among, self.outcome):
            box.setMinimumWidth(80)
        self.ready_made.activated.connect(self._start_from)
        for box in (self.among, self.outcome):
            box.activated.connect(self._ask)
        self.table.selectionModel().currentRowChanged.connect(self._open)
        self._analysis.changed.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(900, 200)

    def _form(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(3)
        for line, (node, title) in enumerate(_NODES.items(), 1):
            grid.addWidget(plain_label(title), line, 0)
            for place, condition in enumerate(fields(Pattern), 1):
                name = condition.name
                about = condition.metadata["about"]
                given: QLineEdit | QComboBox
                if name in ("gold", "predicted"):
                    given = compact_box(f"Its {name} class", 6)
                    given.activated.connect(self._ask)
                else:
                    given = QLineEdit()
                    given.setToolTip(about[0].upper() + about[1:])
                    given.textEdited.connect(self._ask)
                given.setMinimumWidth(_WIDTHS[name] * 2 // 3)
                given.setMaximumWidth(_WIDTHS[name])
                self.inputs[node, name] = given
                grid.addWidget(given, line, place)
                if line == 1:
                    grid.addWidget(plain_label(name, faint=True), 0, place)
        return grid

    def _ask(self) -> None:
        typed = {
            key: one.text() if isinstance(one, QLineEdit) else one.currentData() for key, one in self.inputs.items()
        }
        phrase, child, sibling = [Pattern(*(typed[node, one.name] or "" for one in fields(Pattern))) for node in _NODES]
        group = self._analysis.query.group
        self._analysis.find(Query(phrase, child, sibling, self.among.currentData(), self.outcome.currentData(), group))

    def _ungroup(self) -> None:
        self._analysis.find(replace(self._analysis.query, group=None))

    def _clear(self) -> None:
        self._analysis.find(Query())

    def _start_from(self) -> None:
        if name := self.ready_made.currentData():
            self._analysis.find(replace(READY_MADE[name][1], group=self._analysis.query.group))

    def _show_query(self, query: Query) -> None:
        study = self._analysis.study.value
        names = class_names(study.search.trees.classes if study else 5)[:_MOST_CLASSES]
        sides = {"": "any", "negative": "any negative", "positive": "any positive", "negative,positive": "not neutral"}
        classes = sides | {str(label): name for label, name in enumerate(names)}
        for (node, name), given in self.inputs.items():
            wanted = getattr(getattr(query, node), name)
            if isinstance(given, QComboBox):
                offer(given, classes | ({"none": "no label"} if name == "gold" else {}), wanted)
            elif given.text() != wanted:
                given.setText(wanted)
                given.setCursorPosition(0)
        alike = {replace(one, outcome=query.outcome, group=query.group): name for name, (_, one) in READY_MADE.items()}
        known = alike.get(query, "")
        self.group.setVisible(query.group is not None)
        if query.group:
            self.group.setText(f"{literal(': '.join(query.group))}  ×")
        offer(self.ready_made, {"": "Ready-made…", **{name: title for name, (title, _) in READY_MADE.items()}}, known)
        offer(self.among, AMONG, query.among)
        rivals = self._session.open_models.compared or query.outcome in RIVAL_OUTCOMES
        offer(self.outcome, OUTCOMES | RIVAL_OUTCOMES if rivals else OUTCOMES, query.outcome)

    def _show(self) -> None:
        analysis = self._analysis
        results = self._analysis.results.value
        self._show_query(analysis.query)
        keep_running(self._timer, self.isVisible() and not analysis.study.value)
        self.export.setEnabled(results is not None)
        if results:
            nodes, accuracy = results.matches
            parts = [f"{len(nodes):,} found"]
            if accuracy.total:
                parts.append(f"{accuracy} right, of {accuracy.total:,} with a label")
            if results.study.mapping:
                parts.append("by polarity")
            self.count.setText(" · ".join(parts))
        elif analysis.of_sequences:
            self.count.setText("Choose a sentiment model to search its phrases.")
        elif analysis.study.value:
            self.count.setText(analysis.results.problem or "Searching…")
        else:
            self.count.setText(self.bar.hindrance)
        if results is not self._results:
            self._results = results
            self._list(results)

    def _list(self, results: Results | None) -> None:
        if results is None:
            self.table.show_nothing()
            return
        search = results.study.search
        nodes = results.matches.nodes
        header = self._analysis.headed(search.header)[1:]
        self.table.show_rows(header, len(nodes), lambda at: next(search.rows(nodes[at : at + 1]))[1:], (0,))

    def _open(self) -> None:
        if self._results and (line := self.table.currentIndex().row()) >= 0:
            self._session.show_sentence(*self._results.study.locate(int(self._results.matches.nodes[line])))

    def _export(self) -> None:
        if results := self._results:
            self._files.export_slowly("phrases", partial(self._analysis.export_results, results), ["csv"])


class SearchPanel(Panel):
    id = "search"
    title = "Search"
    place = Side.BOTTOM

    def __init__(self, context: PanelContext) -> None:
        super().__init__(context)
        self.state = context.session.analysis
        self.widget = SearchWidget(context.session, context.files)
        self.state.searched.connect(self.show)

    def actions(self) -> Mapping[MenuSection, Sequence[Action]]:
        find = Action(
            "find-phrases", "Find p&hrases", "Search by words, classes and structure", self.show, "Ctrl+Shift+F"
        )
        return {MenuSection.MODEL: [find]}
