"""Two windows at once, a home folder that cannot be written, and faults that random actions have found."""

import math
import weakref

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette

from sentree.app.state.focus import Draft
from sentree.app.window import dialogs
from sentree.engine import parse_trees, read_treebank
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
    assert "class 9" in window.stage.active_view.describe(tree.root)


def test_every_widget_follows_a_change_of_theme(window, qapp):
    window.show_panel("Gradient flow")
    window.session.labelling.turn(True)
    window.appearance.choose("dark")
    qapp.processEvents()
    for widget, role in (
        (window.flow_panel.models, QPalette.ColorRole.Base),
        (window.label_bar.every_phrase, QPalette.ColorRole.WindowText),
    ):
        widget.ensurePolished()
        assert widget.palette().color(role) == qapp.palette().color(role)


def test_train_stays_in_sight_on_a_small_screen(window, qtbot):
    window.resize(960, 540)
    qtbot.waitUntil(lambda: window.tool_bar.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly)
    qtbot.waitUntil(window.tool_bar.widgetForAction(window.menus.by_title["Settings…"]).isVisible)


def test_results_do_not_outlive_their_data_in_a_hidden_panel(window, qtbot):
    window.show_panel("Search")
    qtbot.waitUntil(lambda: window.search_panel.table.model().rowCount() > 0)
    window.docks["Search"].hide()
    assert window.search_panel.table.model().rowCount() == 0


def test_an_ended_run_frees_its_timeline_without_a_full_collection(window, qtbot):
    session = window.session
    session.train(one_step=True)
    qtbot.waitUntil(lambda: session.training.paused)
    session.training.stop(wait=True)
    session.training.set_pace(10)
    run = weakref.ref(session.training.run)
    window.files.close_model()
    qtbot.waitUntil(lambda: run() is None, timeout=400)
