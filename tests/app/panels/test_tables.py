"""A table of reviews in the window: reading it, filtering it, breaking its figures down and exporting it."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from python_calamine import CalamineWorkbook
from support.controls import choose

from sentree.app.state.open_models import Entry
from sentree.engine import load_model, read_treebank
from sentree.engine.data.scales import class_names, class_signs

LONG = (
    "The first week was wonderful 😍! Then “support” didn’t answer <b>for days</b>.\r\n"
    "The water tastes of plastic. It is an awful, useless and ugly thing."
)
ROWS = [
    ["id", "product", "review", "label"],
    ["1", "Kettle", LONG, "very negative"],
    ["2", "R&D", "", ""],
    ["3", "R&D", "A wonderful film.", ""],
    ["4", "Kettle", "=A dreadful mess.", ""],
    ["5", "R&D", "A dull, stupid bore.", "very positive"],
]


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.jobs.pending(), timeout=60_000)


@pytest.fixture
def open_table(window, qtbot, tmp_path):
    def open_table(rows):
        with (tmp_path / "reviews.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        window.session.open(str(tmp_path / "reviews.csv"))
        qtbot.waitUntil(lambda: window.import_dialog is not None, timeout=60_000)
        window.import_dialog.go.click()
        qtbot.waitUntil(lambda: window.session.sentences.corpus.source.endswith("reviews.csv"), timeout=60_000)
        settle(qtbot, window)
        return window

    return open_table


def cells_of(view):
    return [list(view.sheet_model.row(row)) for row in range(view.model().rowCount())]


def test_the_text_and_the_tree_select_each_other(open_table, qtbot):
    window = open_table(ROWS)
    focus = window.session.focus
    pane = window.panels["reading"].widget
    text = LONG.replace("\r\n", "\n")
    assert (pane.isVisible(), pane.text.toPlainText()) == (True, text)
    assert (len(focus.folded), window.tree_area.active_view.picture().geometry.slanted) == (4, False)
    assert pane.verdict.text().endswith("the file’s label: very negative")

    first, *_, last = (one.format.background().color() for one in pane.text.extraSelections())
    assert first.blue() > first.red()
    assert last.red() > last.blue()

    def point(word):
        return pane.text.point_of(text.index(word))

    def underlined():
        return [one.cursor.selectedText() for one in pane.text.extraSelections() if one.format.fontUnderline()]

    qtbot.mouseClick(pane.text.viewport(), Qt.MouseButton.LeftButton, pos=point("plastic"))
    sentence = focus.selected
    assert (focus.tree.phrase(sentence), underlined()) == ("The water tastes of plastic .", [text[-68:-40]])
    qtbot.mouseClick(pane.text.viewport(), Qt.MouseButton.LeftButton, pos=point("plastic"))
    assert (underlined(), len(focus.folded), sentence in focus.folded) == (["plastic"], 3, False)

    qtbot.mousePress(pane.text.viewport(), Qt.MouseButton.LeftButton, pos=point("first"))
    qtbot.mouseMove(pane.text.viewport(), pos=point("The first"))
    qtbot.mouseRelease(pane.text.viewport(), Qt.MouseButton.LeftButton, pos=point("The first"))
    assert (focus.tree.phrase(focus.selected), sentence in focus.folded) == ("The first week", True)

    focus.select(focus.tree.spans.index((focus.tree.tokens.index("n't"), focus.tree.tokens.index("n't") + 1)))
    assert underlined() == ["n’t"]
    pane.whole.click()
    assert (focus.selected, underlined()) == (focus.tree.root, [])

    window.session.editor.type("sentence", "It isn't good.")
    qtbot.waitUntil(lambda: pane.text.toPlainText() == "It isn't good.")


def test_a_recurrent_model_predicts_a_review_too_long_to_trace(open_table, qtbot):
    window = open_table([["review"], ["The plot is dull and the jokes fall flat. " * 120]])
    lstm = load_model("lstm")
    window.session.open_models.add(Entry("lstm", lstm))
    settle(qtbot, window)
    view = window.session.focus.main
    assert (view.problem, view.inspection.states) == ("", None)
    np.testing.assert_allclose(
        view.inspection.probabilities[-1], lstm.predict_roots(view.inspection.tree)[0], atol=1e-4
    )
    assert len(window.panels["reading"].widget.text.extraSelections()) == 120


def test_a_column_filters_the_list_and_breaks_down_the_unseen(open_table, qtbot):
    window = open_table(ROWS)
    session = window.session
    listed = window.panels["sentences"].widget
    choose(listed.group, "R&D (2)")
    assert session.sentences.rows.tolist() == [1, 3]
    listed.search.setText("dull, stupid")
    assert session.sentences.rows.tolist() == [3]

    rntn = session.open_models.current.model
    learned = replace(rntn, seen=rntn.seen.including(["=A dreadful mess ."]))
    session.open_models.add(Entry("learned", learned))
    window.panels["evaluation"].show()
    qtbot.waitUntil(lambda: session.analysis.study.value is not None, timeout=60_000)
    figures = window.panels["evaluation"].widget
    assert figures.tabs.tabText(0) == "By product"
    kettle, research = cells_of(figures.detail)
    assert (kettle[:2], research) == (["Kettle", 1], ["R&D", 2, 50, 50, 1, 1, 0, 0])

    figures.detail.clicked.emit(figures.detail.model().index(1, 5))
    settle(qtbot, window)
    search = window.panels["search"].widget
    assert [row[0] for row in cells_of(search.table)] == ["A dull , stupid bore ."]
    search.group.click()
    assert session.analysis.query.group is None


@pytest.mark.parametrize("name", ["scores.csv", "scores.xlsx"])
def test_exported_scores_keep_accepted_suggestions_apart(open_table, qtbot, save_as, tmp_path, name):
    window = open_table([row[:3] for row in ROWS])
    session = window.session
    rntn = session.open_models.current.model
    session.open_models.add(Entry("learned", replace(rntn, seen=rntn.seen.including(["=A dreadful mess ."]))))
    session.labelling.label(0)
    settle(qtbot, window)
    session.labelling.accept()
    owners = []
    for index in (0, 1):
        session.show_sentence(index)
        owners.append(window.panels["reading"].widget.verdict.text().split(" · ")[-1])
    assert owners == ["your label: very negative", "accepted suggestion: very positive"]
    assert [session.sentences.corpus.is_accepted(index) for index in (0, 1)] == [False, True]

    save_as(tmp_path / name)
    window.menus.refresh()
    window.menus.by_id["export-scores"].trigger()
    settle(qtbot, window)
    if name.endswith(".csv"):
        with (tmp_path / name).open(newline="", encoding="utf-8-sig") as file:
            header, *rows = csv.reader(file)
    else:
        with CalamineWorkbook.from_path(tmp_path / name) as workbook:
            header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert header[-3:] == ["your_label", "accepted_suggestion", "seen_in_training"]
    assert [int(row[0]) for row in rows] == [1, 2, 3, 4, 5]
    assert [row[4] for row in rows[1:3]] == ["", "very positive"]
    assert [row[-3:] for row in rows] == [
        ["very negative", "", "no"],
        ["", "", ""],
        ["", "very positive", "no"],
        ["", "", "yes"],
        ["", "", "no"],
    ]
    again = read_treebank(tmp_path / name)
    assert again.labels[again.roots].tolist() == [0, -1, -1, -1]


def test_scores_never_replace_the_open_file(open_table, qtbot, save_as, tmp_path, monkeypatch):
    window = open_table(ROWS)
    errors = []
    monkeypatch.setattr("sentree.app.widgets.dialogs.show_error", lambda _parent, error: errors.append(str(error)))
    before = (tmp_path / "reviews.csv").read_bytes()
    save_as(tmp_path / "reviews.csv")
    window.files.export_scores()
    settle(qtbot, window)
    assert "is an input" in errors[0]
    assert (tmp_path / "reviews.csv").read_bytes() == before


def test_no_class_is_drawn_as_another_ones_key(window):
    for classes in range(2, 12):
        assert all(sign == str(label) or not sign.isdecimal() for label, sign in enumerate(class_signs(classes)))
    window.session.labelling.turn(True)
    assert window.label_bar.classes[0].text().strip() == f"0 {class_names(5)[0]}"
