import csv
import json
import subprocess
import sys
from dataclasses import replace

import nltk
import numpy as np
import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from support.controls import choose

from sentree.app.cli.main import main
from sentree.engine import evaluate, load_model

REVIEWS = ["This gizmo is sick!", "=The battery zonked out.", "Shipping was blazing.", "It came in a box.", "Love it."]
CORRECTED = [4, 0, 4]

# Labels three reviews with real keystrokes, and dies with no chance to tidy up.
LABEL_AND_DIE = """if True:
    import os, sys
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication
    from sentree.app.window.main_window import MainWindow

    application, window = QApplication([]), MainWindow()
    window.show()
    window.session.opener.asked.connect(lambda: window.import_dialog.go.click())
    window.session.start(sys.argv[1])
    while not window.session.focus.main.inspection:
        application.processEvents()
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    QTest.keyClicks(window.tree_area.active_view, sys.argv[2])
    os._exit(9)
"""


@pytest.fixture
def reviews(tmp_path):
    with (tmp_path / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "review"), *enumerate(REVIEWS)])
    return tmp_path / "reviews.csv"


def trigger(window, id):
    window.menus.refresh()
    window.menus.by_id[id].trigger()


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.jobs.pending(), timeout=60_000)


def import_file(qtbot, window, path):
    window.import_dialog = None
    window.session.open(str(path))
    qtbot.waitUntil(lambda: window.import_dialog is not None, timeout=60_000)
    return window.import_dialog


def press(qtbot, window, keys):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for key in keys:
        settle(qtbot, window)
        qtbot.keyClick(
            window.tree_area.active_view,
            key.lower(),
            Qt.KeyboardModifier.ShiftModifier if key.isupper() else Qt.KeyboardModifier.NoModifier,
        )


def test_from_a_csv_through_a_kill_to_a_better_model(launch, qtbot, reviews, save_as, tmp_path, capsys):
    before, keys = reviews.read_bytes(), "".join(map(str, CORRECTED))
    assert subprocess.run([sys.executable, "-c", LABEL_AND_DIE, reviews, keys], timeout=120).returncode == 9
    window = launch(reviews)
    session = window.session
    assert session.sentences.corpus.gold(np.arange(5)).tolist() == [*CORRECTED, -1, -1]
    assert "labels for 3 of its sentences are back" in session.notices.current.text
    assert (load_model().predict(REVIEWS[:3]).root_labels != CORRECTED).all()

    session.training.set_pace(float("inf"))
    trigger(window, "fine-tune")
    qtbot.waitUntil(lambda: session.analysis.results.value is not None, timeout=60_000)
    assert "too few labels to tell" in session.notices.current.text
    save_as(tmp_path / "tuned.safetensors")
    trigger(window, "save-model")
    save_as(tmp_path / "labels.txt")
    trigger(window, "export-your-labels")
    settle(qtbot, window)
    exported = [nltk.Tree.fromstring(line) for line in (tmp_path / "labels.txt").read_text().splitlines()]
    assert [int(tree.label()) for tree in exported] == CORRECTED
    assert reviews.read_bytes() == before

    assert main(["train", str(tmp_path / "labels.txt"), "--from", "rntn", "--out", str(tmp_path / "again")]) == 0
    assert "too few labels to tell" in capsys.readouterr().err
    for model in ("tuned.safetensors", "again"):
        assert main(["predict", str(reviews), "--model", str(tmp_path / model), "--format", "rows"]) == 0
        rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
        assert [int(row["predicted"]) for row in rows[:3]] == CORRECTED
        assert (rows[1]["id"], rows[1]["review"]) == ("1", f"'{REVIEWS[1]}")


def test_fine_tuning_leaves_the_test_split_and_lists_held_out_predictions(window, qtbot):
    session = window.session
    book = session.sentences.corpus.book
    test = book.trees.splits["test"][:5].tolist()
    for place in [*range(40), *test]:
        tree = book.trees[place]
        book.put(place, replace(tree, labels=(*tree.labels[:-1], (tree.labels[-1] + 2) % 5)))
    book.save()
    session.training.set_pace(float("inf"))
    trigger(window, "fine-tune")
    qtbot.waitUntil(lambda: session.analysis.results.value is not None, timeout=60_000)

    tuned = session.open_models.current.model
    assert not tuned.seen.among(book.trees.take(test).texts()).any()
    told = session.notices.current.text
    study, matches = session.analysis.results.value
    assert "leaving out the 5 in the test split. On 40 sentences that it had not seen" in told
    assert f"to {study.report.scores.root}." in told
    assert f" {len(matches.nodes)} got better" in told
    assert study.report.scores.root.percent < evaluate(tuned, book.trees[:40]).root.percent - 10

    session.analysis.choose("", by_polarity=False)
    settle(qtbot, window)
    assert session.analysis.study.value.report.scores.root.total == len(book.trees) - 40


def test_accepted_suggestions_are_not_scored_until_confirmed(window, qtbot, reviews):
    import_file(qtbot, window, reviews).go.click()
    session = window.session
    qtbot.waitUntil(lambda: len(session.sentences.corpus.texts) == len(REVIEWS))
    window.panels["evaluation"].show()
    session.labelling.turn(True)
    press(qtbot, window, "AAAAA")
    settle(qtbot, window)
    assert len(session.labelling.book.labelled()) == 5
    assert session.analysis.study.value.report.scores.all.total == 0

    press(qtbot, window, str(session.focus.tree.labels[session.focus.selected]))
    settle(qtbot, window)
    assert session.analysis.study.value.report.scores.all.total == 1


def test_the_import_dialog_asks_what_is_ambiguous_and_remembers(window, qtbot, tmp_path):
    path = tmp_path / "stars.csv"
    path.write_bytes("text;label\nCafé.;5\nBad.;1\nOdd.;3;3\n".encode("cp1252"))
    dialog = import_file(qtbot, window, path)
    assert ("“Encoding”" in dialog.summary.text(), dialog.go.isEnabled()) == (True, False)
    assert "if they are stars, give “Labels in order: 1,2,3,4,5”" in dialog.question.text()
    qtbot.keyClicks(dialog.labels, "1,2,3,4,5")
    qtbot.waitUntil(dialog.go.isEnabled)
    assert (dialog.go.text(), dialog.bad_lines.model().rowCount()) == ("Import the 2 good ones", 1)
    dialog.go.click()
    qtbot.waitUntil(lambda: window.session.sentences.corpus.texts == ["Café .", "Bad ."], timeout=60_000)
    path.write_bytes("text;label\nThé.;2\n".encode("cp1252"))
    window.session.open(str(path))
    qtbot.waitUntil(lambda: window.session.focus.tree.labels[-1] == 1 and window.session.focus.tree.text == "Thé .")


def test_the_import_dialog_asks_for_a_workbooks_sheet(window, qtbot, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "months.xlsx") as book:
        for month in ("May", "June"):
            book.add_worksheet(month).write_column(0, 0, ["text", f"{month} was fine."])
    dialog = import_file(qtbot, window, tmp_path / "months.xlsx")
    assert ("“Sheet: June”" in dialog.question.text(), dialog.go.isEnabled()) == (True, False)
    choose(dialog.boxes["sheet"], "June")
    qtbot.waitUntil(dialog.go.isEnabled)
    dialog.go.click()
    qtbot.waitUntil(lambda: window.session.sentences.corpus.texts == ["June was fine ."], timeout=60_000)


def test_labelling_with_keys_suggestions_brackets_and_undo(window, qtbot, reviews):
    import_file(qtbot, window, reviews).go.click()
    session = window.session
    qtbot.waitUntil(lambda: len(session.sentences.rows) == 5, timeout=60_000)
    trigger(window, "label")
    qtbot.waitUntil(lambda: session.sentences.share_read == 1)
    queue, book = session.sentences.rows.tolist(), session.labelling.book
    assert queue == np.argsort(load_model().predict_roots(REVIEWS).max(axis=1)).tolist()
    assert session.focus.draft.index == queue[0]

    session.show_sentence(3)
    window.label_bar.every_phrase.click()
    press(qtbot, window, "21x")
    assert (book.trees[3].labels[:3], session.focus.selected) == ((2, 1, -1), 2)
    press(qtbot, window, "A")
    suggested = load_model().predict(book.original[3])[0].labels.tolist()
    assert list(book.trees[3].labels) == [2, 1, *suggested[2:]]
    assert session.focus.draft.index == next(place for place in queue if place != 3)

    session.show_sentence(3)
    root = book.trees[3].labels[-1]
    session.editor.group(0, 1)
    assert ((0, 2) in book.trees[3].spans, book.trees[3].labels[-1]) == (True, root)
    while session.editor.past:
        trigger(window, "undo")
    assert book.mine == {}
    while session.editor.future:
        trigger(window, "redo")
    assert (0, 2) in book.trees[3].spans

    session.editor.type("sentence", "Brand new words")
    settle(qtbot, window)
    session.editor.finish()
    press(qtbot, window, "3")
    session.open(str(reviews))
    qtbot.waitUntil(lambda: session.labelling.book is not book, timeout=60_000)
    assert list(session.labelling.book.trees) == list(book.trees)
    assert (book.trees[5].text, book.trees[5].labels[-1]) == ("Brand new words", 3)


def test_the_evaluation_panel_matches_the_command_and_its_cells_open_examples(window, qtbot, capsys, save_as, tmp_path):
    trigger(window, "evaluate")
    panel, analysis = window.panels["evaluation"].widget, window.session.analysis
    qtbot.waitUntil(lambda: panel.detail.model().rowCount() == 5)
    main(["eval", "sample", "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert panel.headline.model().row(1)[1:] == [figures["root"], *figures["counts"]["root"].values()]
    assert [panel.detail.model().row(line)[1:] for line in range(5)] == figures["confusion"]["root"]
    panel.detail.clicked.emit(panel.detail.model().index(3, 4))
    table = window.panels["search"].widget.table
    qtbot.waitUntil(lambda: table.model().rowCount() == figures["confusion"]["root"][3][3] > 0)
    table.selectRow(0)
    assert (window.session.focus.tree.text, window.session.focus.tree.labels[-1]) == (table.model().row(0)[0], 3)

    choose(window.panels["search"].widget.ready_made, "Negations")
    settle(qtbot, window)
    save_as(tmp_path / "found.csv")
    window.panels["search"].widget.export.click()
    settle(qtbot, window)
    main(["search", "sample", "--split", "test", "--ready-made", "negation"])
    printed = [row[1:] for row in csv.reader(capsys.readouterr().out.splitlines())]
    assert [row[1:] for row in csv.reader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())] == printed
    assert len(printed) - 1 == len(analysis.results.value.matches.nodes) > 0


def test_another_scale_is_not_scored_until_the_user_says_how(window, qtbot, tmp_path):
    (tmp_path / "two.txt").write_text("(1 (-1 so) (1 good))\n(0 awful)\n")
    window.session.open(str(tmp_path / "two.txt"))
    trigger(window, "evaluate")
    panel = window.panels["evaluation"].widget
    qtbot.waitUntil(lambda: "different classes" in panel.note.text())
    panel.bar.by_polarity.click()
    qtbot.waitUntil(lambda: "0+1 negative, 2 left out, 3+4 positive" in panel.note.text())
    assert panel.headline.model().row(0)[2:] == [3, 3]


def test_the_map_is_linked_to_the_tree_and_moves_in_training(window, qtbot):
    window.panels["map"].show()
    qtbot.waitUntil(
        lambda: window.panels["map"].widget.plot is not None and len(window.panels["map"].widget.plot.tree_points) > 0,
        timeout=60_000,
    )
    plot, session = window.panels["map"].widget.plot, window.session
    settle(qtbot, window)
    lonely = int(np.abs(plot.figures.projection.points[:, 0]).argmax())
    qtbot.mouseClick(
        plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_of(plot.figures.projection.points[lonely])
    )
    assert session.focus.tree.phrase(session.focus.selected) == plot.figures.sample.phrases[lonely].text
    session.training.set_pace(20)
    session.train()
    qtbot.waitUntil(lambda: session.training.active)
    trigger(window, "map-panel")
    seen = set()
    qtbot.waitUntil(lambda: seen.add(plot.figures.projection.points.tobytes()) or len(seen) > 3, timeout=60_000)
