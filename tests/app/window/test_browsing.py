import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QHelpEvent, QTextDocument, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip
from support.builders import chain_text
from support.controls import choose
from support.server import serving

from sentree.app.state import session as session_module
from sentree.app.state.colourings import COLOURINGS
from sentree.engine import LossChoice, inspect, load_model
from sentree.engine.pictures.palette import DARK, LIGHT, class_colour, prediction_colours

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def selected_phrase(window):
    return window.session.focus.tree.phrase(window.session.focus.selected)


def colour_of(window, node):
    view = window.tree_area.views[0]
    above_the_sign = view.position_of(node) - QPoint(0, round(0.7 * view.picture().geometry.radius))
    return view.grab().toImage().pixel(above_the_sign)


def test_first_launch_shows_the_sample_in_predicted_colours(window, sample, qtbot):
    predicted = load_model().predict(sample)
    assert window.session.focus.tree == sample[0]
    expected = prediction_colours(LIGHT, predicted[0].probabilities).tolist()
    assert [colour_of(window, node) for node in range(len(sample[0]))] == expected
    qtbot.waitUntil(lambda: window.session.sentences.main.labels[:20].tolist() == predicted.root_labels[:20].tolist())


def test_gold_colours_show_while_compiling_and_closing_cancels_it(launch, monkeypatch, sample, qtbot):
    monkeypatch.setattr(session_module, "kernels_compiled", lambda: False)
    monkeypatch.setattr(session_module, "compile_aside", lambda cancelled: cancelled.wait())
    window = launch(ready=False)
    qtbot.waitUntil(lambda: "Compiling" in window.notice_bar.text.text())
    assert colour_of(window, sample[0].root) == class_colour(LIGHT, sample[0].labels[-1], 5)
    assert not window.menus.by_id["train"].isEnabled()


def test_clicks_and_arrow_keys_move_the_selection(window, qtbot):
    view = window.tree_area.views[0]
    qtbot.mouseClick(view, LEFT, pos=view.position_of(0))
    seen = [selected_phrase(window)]
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left):
        qtbot.keyClick(view, key)
        seen.append(selected_phrase(window))
    assert seen == ["The", "plot", "The plot", "is not original", "is not", "plot"]
    assert window.panels["inspector"].widget.phrase.text() == "“plot”"


def test_space_folds_and_unfolds(window, qtbot):
    view = window.tree_area.views[0]
    qtbot.mouseClick(view, LEFT, pos=view.position_of(2))
    qtbot.keyClick(view, Qt.Key.Key_Space)
    assert next(iter(view.picture().geometry.words.values())) == "The plot"
    qtbot.keyClick(view, Qt.Key.Key_Space)
    assert next(iter(view.picture().geometry.words.values())) == "The"


def test_zoom_pan_and_fit(window, qtbot):
    view, start = window.tree_area.views[0], window.tree_area.views[0].position_of(5)
    wheel = QWheelEvent(
        QPointF(start),
        QPointF(),
        QPoint(),
        QPoint(0, 120),
        Qt.MouseButton.NoButton,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view, wheel)
    assert view.zoom > 1
    before = view.position_of(5)
    qtbot.mousePress(view, LEFT, pos=QPoint(60, 30))
    qtbot.mouseMove(view, QPoint(30, 30))
    qtbot.mouseRelease(view, LEFT, pos=QPoint(30, 30))
    assert view.position_of(5) == before - QPoint(30, 0)
    qtbot.keyClick(view, Qt.Key.Key_0, Qt.KeyboardModifier.ControlModifier)
    assert view.position_of(5) == start


def test_each_colouring_and_theme_draws_something_else(window, qtbot):
    window.session.show_sentence(3)
    pictures = set()
    for title in COLOURINGS.values():
        choose(window.tool_bar.colouring, title)
        qtbot.waitUntil(lambda: not window.session.jobs.pending())
        image = window.tree_area.views[0].grab().toImage()  # its bits do not keep it alive
        pictures.add(bytes(image.constBits()))
    assert len(pictures) == len(COLOURINGS)
    window.appearance.choose("dark")
    assert window.tree_area.views[0].grab().toImage().pixel(2, 2) & 0xFFFFFF == DARK.paper


def test_the_filter_finds_text_as_people_type_it(window, qtbot, sample):
    panel = window.panels["sentences"].widget
    qtbot.keyClicks(panel.search, "DOESN'T l")
    expected = [index for index, text in enumerate(sample.texts()) if "does n't l" in text.lower()]
    assert window.session.sentences.rows.tolist() == expected != []
    first_row = panel.table.visualRect(panel.table.model().index(0, 0)).center()
    qtbot.mouseClick(panel.table.viewport(), LEFT, pos=first_row)
    assert window.session.focus.tree == sample[expected[0]]
    panel.search.clear()
    choose(panel.split, "dev")
    assert panel.count.text().startswith("40 of 300")


def test_the_inspector_follows_the_chosen_loss(window, qtbot):
    focus = window.session.focus
    choose(window.panels["inspector"].widget.scope, "the selected node")
    qtbot.mouseClick(window.tree_area.views[0], LEFT, pos=window.tree_area.views[0].position_of(2))
    choose(window.panels["inspector"].widget.aim, "very negative")
    expected = inspect(load_model(), focus.tree, LossChoice(2, 0))
    qtbot.waitUntil(lambda: np.array_equal(focus.main.inspection.gradients, expected.gradients))
    window.panels["inspector"].widget.sheet.repaint()
    drawn = {name: vector for _, name, vector in window.panels["inspector"].widget.sheet.strips}
    assert np.array_equal(drawn["gradient"], expected.gradients[2])
    assert {term.name for term in expected.terms(2)} < set(drawn)


def test_an_unlabelled_tree_still_has_gradients(launch, tmp_path):
    (tmp_path / "bare.txt").write_text("(-1 (-1 not) (-1 good))")
    window = launch(tmp_path / "bare.txt")
    assert window.session.focus.main.inspection.states.gradient_norms.min() > 0
    assert (
        window.panels["inspector"].widget.scope.currentText(),
        window.panels["inspector"].widget.aim.currentText(),
    ) == ("the root", "very positive")


def test_markup_in_words_stays_text(launch, tmp_path, save_as):
    (tmp_path / "odd.txt").write_text("(1 (1 <slow>) (2 &amp;))")
    window = launch(tmp_path / "odd.txt")
    place = window.tree_area.views[0].position_of(2)
    QApplication.sendEvent(window.tree_area.views[0], QHelpEvent(QEvent.Type.ToolTip, place, place))
    shown = QTextDocument()
    shown.setHtml(QToolTip.text())
    assert shown.toPlainText().startswith("<slow> &amp;\nPredicted")
    save_as(tmp_path / "tree.svg")
    window.menus.by_id["export-tree"].trigger()
    window.session.progress_jobs.finish("Writing")
    assert {"<slow>", "&amp;"} <= {
        text.text for text in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")
    }


@pytest.mark.parametrize("text", ["(3 Splendid)", chain_text(5000)], ids=["one word", "5000 words"])
def test_extreme_trees_draw_and_zoom_until_legible(launch, tmp_path, text):
    (tmp_path / "tree.txt").write_text(text)
    view = launch(tmp_path / "tree.txt").tree_area.views[0]
    view.repaint()
    view.zoom_by(1e6)
    view.repaint()
    assert view.picture().geometry.font_pixels >= 12
    assert view.rect().contains(view.position_of(view.picture().shape.root))


def test_dropping_a_broken_file_names_the_line_and_keeps_what_was_open(window, qtbot, tmp_path):
    # A name that looks like markup. Windows allows no angle brackets in one.
    path = tmp_path / ("&lt;b&gt;.txt" if sys.platform == "win32" else "<b>.txt")

    def drop(text):
        path.write_text(text)
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(path)])
        window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, LEFT, PLAIN))

    drop("(2 a)\n(oops b)")
    qtbot.waitUntil(lambda: window.import_dialog is not None)
    assert window.import_dialog.bad_lines.model().row(0)[1] == 2
    window.import_dialog.reject()
    assert len(window.session.sentences.rows) == 300
    drop("(2 a)\n(3 b)")
    qtbot.waitUntil(lambda: len(window.session.sentences.rows) == 2)
    assert window.files.recent == [str(path)]


def test_one_click_downloads_and_opens_the_treebank(window, qtbot, sst_folder, monkeypatch):
    with serving((sst_folder / "trainDevTestTrees_PTB.zip").read_bytes()) as url:
        monkeypatch.setenv("SENTREE_SST_URL", url)
        qtbot.mouseClick(window.notice_bar.button, LEFT)
        qtbot.waitUntil(lambda: len(window.session.sentences.rows) == 11_855, timeout=60_000)
    assert not window.notice_bar.isVisible()
