"""Two windows at once, a home folder that cannot be written, and faults that random actions have found."""

import math
import weakref
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette

from sentree.app.state.focus import Draft
from sentree.app.widgets import dialogs
from sentree.app.window.unplaced_dialog import UnplacedDialog
from sentree.engine import parse_trees, read_treebank
from sentree.engine.labelling.store import LabelStore
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.remembered import remember
from sentree.engine.training.claims import interrupted_runs


def test_a_second_window_leaves_the_first_ones_run_alone(launch, qtbot):
    first = launch().session.training
    first.set_pace(5)
    first.start(launch().session.sentences.corpus)
    qtbot.waitUntil(lambda: first.run is not None and first.run.checkpoint.exists(), timeout=30_000)
    second = launch().session
    second.training.forget_interrupted()
    assert (interrupted_runs(), first.run.checkpoint.exists()) == ([], True)
    first.stop(wait=True)
    [run] = interrupted_runs()
    second.training.set_pace(5)
    second.resume(run)
    qtbot.waitUntil(lambda: second.training.active)
    assert interrupted_runs() == []


def test_with_no_home_folder_it_trains_and_offers_the_labels_as_a_file(launch, qtbot, home, answers, save_as, tmp_path):
    home.write_text("a file, where the folder should be")
    window = launch()
    session = window.session
    session.labelling.label(0)
    assert "not saved" in session.notices.current.text
    session.training.set_pace(math.inf)
    session.train()
    qtbot.waitUntil(lambda: session.training.snapshot is not None and not session.training.busy, timeout=30_000)
    assert session.training.snapshot.best_epoch > 0
    window.files.close_model()
    (tmp_path / "other.txt").write_text("(3 good)")
    session.open(str(tmp_path / "other.txt"))
    qtbot.waitUntil(lambda: len(session.sentences.rows) == 1)
    answers.reply = dialogs.Button.Save
    save_as(tmp_path / "rescued.txt")
    assert window.close()
    assert [tree.labels[-1] for tree in read_treebank(tmp_path / "rescued.txt")] == [0]


def test_a_pinned_tree_from_a_finer_scale_is_drawn(window):
    [tree] = parse_trees("(9 (8 a) (7 b))")
    window.session.editor.open(Draft(tree, tree.root))
    window.session.focus.colour_by("gold")
    window.repaint()
    assert "class 9" in window.tree_area.active_view.describe(tree.root)


def test_every_widget_follows_a_change_of_theme(window, qapp):
    window.panels["gradient-flow"].show()
    window.session.labelling.turn(True)
    window.appearance.choose("dark")
    qapp.processEvents()
    for widget, role in (
        (window.panels["gradient-flow"].widget.models, QPalette.ColorRole.Base),
        (window.label_bar.every_phrase, QPalette.ColorRole.WindowText),
    ):
        widget.ensurePolished()
        assert widget.palette().color(role) == qapp.palette().color(role)


def test_train_stays_in_sight_on_a_small_screen(window, qtbot):
    window.menus.by_id["train-workspace"].trigger()
    window.resize(960, 540)
    qtbot.waitUntil(lambda: window.tool_bar.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly)
    qtbot.waitUntil(window.tool_bar.widgetForAction(window.menus.by_id["settings"]).isVisible)


def test_results_do_not_outlive_their_data_in_a_hidden_panel(window, qtbot):
    window.panels["search"].show()
    qtbot.waitUntil(lambda: window.panels["search"].widget.table.model().rowCount() > 0)
    window.docks["search"].hide()
    assert window.panels["search"].widget.table.model().rowCount() == 0


def test_an_ended_run_frees_its_timeline_without_a_full_collection(window, qtbot):
    session = window.session
    session.train(one_step=True)
    qtbot.waitUntil(lambda: session.training.paused)
    session.training.stop(wait=True)
    session.training.set_pace(10)
    run = weakref.ref(session.training.run)
    window.files.close_model()
    qtbot.waitUntil(lambda: run() is None, timeout=400)


@pytest.mark.parametrize("fault", [TypeError("a slip"), MemoryError()])
def test_a_label_that_fails_to_save_for_any_reason_is_offered_as_a_file(
    window, answers, save_as, tmp_path, monkeypatch, fault
):
    monkeypatch.setattr(LabelStore, "changing", mock.Mock(side_effect=fault))
    window.session.labelling.label(0)
    assert "NOT SAVED" in window.label_bar.count.text()
    answers.reply = dialogs.Button.Save
    save_as(tmp_path / "rescued.txt")
    assert window.close()
    assert [tree.labels[-1] for tree in read_treebank(tmp_path / "rescued.txt")] == [0]


@pytest.mark.parametrize(
    "junk", [b"\xff\x00 junk" * 200, b"[" * 100_000, b'{"version": 1, "options": {"encoding": 5}}']
)
def test_the_window_opens_whatever_is_in_its_stores(launch, home, junk, monkeypatch):
    errors = []
    monkeypatch.setattr(dialogs, "show_error", lambda _, error: errors.append(error))
    remember("sample", ReadOptions())
    (home / "runs").mkdir()
    for path in (
        *(home / "imports").iterdir(),
        *(home / name for name in ("labels.sqlite", "window.ini", "runs/a.checkpoint")),
    ):
        path.write_bytes(junk)
    session = launch().session
    assert (len(session.sentences.rows), errors) == (300, [])
    assert "stored labels could not be read" in session.sentences.corpus.trouble
    assert (home / "labels.sqlite").read_bytes() == junk


def test_a_model_that_fails_to_save_keeps_the_window_open(window, answers, save_as, tmp_path, monkeypatch):
    errors = []
    monkeypatch.setattr(dialogs, "show_error", lambda _, error: errors.append(error))
    monkeypatch.setattr("sentree.engine.tensor_files.save", mock.Mock(side_effect=RuntimeError("a slip")))
    window.session.open_models.current.unsaved = True
    answers.reply = dialogs.Button.Save
    save_as(tmp_path / "m.safetensors")
    assert (window.close(), window.session.open_models.current.unsaved, len(errors)) == (False, True, 1)


def test_an_export_does_not_replace_the_open_file(launch, save_as, tmp_path, monkeypatch):
    errors = []
    monkeypatch.setattr(dialogs, "show_error", lambda _, error: errors.append(str(error)))
    (tmp_path / "trees.txt").write_text("(3 good)\n(1 bad)")
    window = launch(tmp_path / "trees.txt")
    window.session.labelling.label(4)
    save_as(tmp_path / "trees.txt")
    window.files.export_trees(only_labelled=True)
    window.session.progress_jobs.finish("Writing")
    assert ("is an input" in errors[0], (tmp_path / "trees.txt").read_text()) == (True, "(3 good)\n(1 bad)")


def test_labels_that_cannot_be_placed_are_shown_exported_and_carried_over(launch, qtbot, save_as, tmp_path):
    path = tmp_path / "trees.txt"
    path.write_text("(-1 good)\n(-1 bad)\n(-1 fine)")
    window = launch(path)
    window.session.labelling.label(4)
    path.write_text("(-1 good)\n(0 bad)\n(1 fine)")
    window.session.open(str(path))
    qtbot.waitUntil(lambda: window.session.labelling.classes == 2)
    assert "1 sentence could not be placed" in window.session.notices.current.text
    window.session.notices.current.act()
    dialog = window.findChild(UnplacedDialog)
    save_as(tmp_path / "unplaced.csv")
    dialog.export.click()
    assert "good,very positive,5" in (tmp_path / "unplaced.csv").read_text(encoding="utf-8")
    dialog.by_polarity.click()
    assert [tree.labels[-1] for tree in read_treebank(path, my_labels=True)] == [1, 0, 1]
