import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from support.controls import choose

from sentree.app.state.composing import GUIDED_EDITS
from sentree.app.widgets.dialogs import Button
from sentree.engine import edits, leave_one_out, load_model, parse_text

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
ORIGINAL = 6  # the word "original" in the first sentence: The plot is not original , but the acting is wonderful .


@pytest.fixture
def settle(qtbot):
    def settle(window):
        qtbot.waitUntil(lambda: not window.session.jobs.pending(), timeout=30_000)
        return window.session.focus.tree

    return settle


@pytest.fixture
def click(qtbot):
    def click(window, node):
        view = window.tree_area.views[0]
        qtbot.mouseClick(view, LEFT, pos=view.position_of(node))
        return view

    return click


def test_typing_a_sentence_is_parsed_marked_and_undone_in_one_step(window, qtbot, settle, sample):
    box, focus = window.sentence_bar.box, window.session.focus
    qtbot.keyClick(window, Qt.Key.Key_T, CONTROL)
    qtbot.keyClicks(box, "A zorgful")
    assert settle(window).text == "A zorgful"
    qtbot.keyClicks(box, " film isn't bad.")
    assert settle(window) == parse_text("A zorgful film isn't bad.")[0]
    assert box.text() == "A zorgful film isn't bad."
    assert window.session.scene(focus.main).unknown == {1}
    assert focus.main.inspection.label == load_model().predict(box.text())[0].label
    qtbot.keyClick(box, Qt.Key.Key_Return)
    qtbot.keyClick(window.tree_area.views[0], Qt.Key.Key_Z, CONTROL)
    assert (settle(window), box.text()) == (sample[0], "The plot is not original, but the acting is wonderful.")


def test_too_long_a_sentence_is_refused_in_place(window, qtbot, settle, sample):
    window.sentence_bar.begin()
    window.sentence_bar.box.insert("so " * 20_000)
    assert settle(window) == sample[0]
    assert "past the limit of 50,000 characters" in window.sentence_bar.remark.text()


def test_retyping_a_word_follows_each_keystroke_and_escape_takes_it_back(window, qtbot, settle, sample):
    view, box = window.tree_area.views[0], window.tree_area.phrase_editor
    qtbot.mouseDClick(view, LEFT, pos=view.position_of(ORIGINAL))
    assert (box.isVisible(), box.text()) == (True, "original")
    qtbot.keyClicks(box, "bad")
    assert settle(window) == edits.graft(sample[0], ORIGINAL, edits.word("bad"))
    change = window.session.focus.main.inspection.change
    assert (change.path[0], change.flip, change.before.tree) == (ORIGINAL, ORIGINAL, sample[0])
    assert "Before: “The plot is not original" in window.sentence_bar.remark.text()
    qtbot.keyClick(box, Qt.Key.Key_Escape)
    assert (settle(window), box.isVisible(), window.session.editor.past) == (sample[0], False, [])


def test_the_edit_keys(window, qtbot, settle, click, sample):
    view = click(window, ORIGINAL)
    qtbot.keyClick(view, Qt.Key.Key_BracketLeft, CONTROL)
    qtbot.keyClicks(window.tree_area.phrase_editor, "very\r")
    assert settle(window).text.startswith("The plot is not very original ,")
    qtbot.keyClick(view, Qt.Key.Key_X, CONTROL | SHIFT)
    assert settle(window).text.startswith("The plot is not original very ,")
    qtbot.keyClick(view, Qt.Key.Key_Delete)
    assert settle(window).text.startswith("The plot is not ,")
    for _ in range(3):
        qtbot.keyClick(view, Qt.Key.Key_Z, CONTROL)
    assert settle(window) == window.session.sentences.corpus.treebank[0] == sample[0]


def test_dragging_brackets_anew_and_parsing_again_is_separate(window, qtbot, settle):
    view = window.tree_area.views[0]
    qtbot.mousePress(view, LEFT, pos=view.position_of(4))
    qtbot.mouseMove(view, view.position_of(ORIGINAL))
    qtbot.mouseRelease(view, LEFT, pos=view.position_of(ORIGINAL))
    assert settle(window).phrase(window.session.focus.selected) == "not original"
    qtbot.keyClick(view, Qt.Key.Key_R, CONTROL)
    assert settle(window) == parse_text(window.session.focus.tree.text)[0]


def test_a_phrase_is_grafted_from_another_sentence_and_leaving_can_be_undone(window, qtbot, settle, click):
    qtbot.keyClick(click(window, 2), Qt.Key.Key_C, CONTROL)
    window.panels["sentences"].widget.move_by(1)
    settle(window)
    qtbot.keyClick(click(window, 0), Qt.Key.Key_V, CONTROL)
    grafted = settle(window)
    assert grafted.text.startswith("The plot warm")
    window.panels["sentences"].widget.move_by(1)
    window.session.editor.undo()
    assert settle(window) == grafted


def test_editing_while_training(window, qtbot, click):
    window.session.train()
    qtbot.waitUntil(lambda: bool(window.session.training.snapshot))
    qtbot.keyClick(click(window, ORIGINAL), Qt.Key.Key_N, CONTROL | SHIFT)
    model_view = window.session.focus.main
    qtbot.waitUntil(lambda: bool(model_view.inspection and model_view.inspection.change))
    first = model_view.inspection.change
    qtbot.waitUntil(lambda: model_view.inspection.change.moves != first.moves)
    assert model_view.live is not None


def test_pins_show_each_model_and_are_saved_reopened_and_exported(
    window, launch, qtbot, settle, click, save_as, answers, tmp_path
):
    view, table = click(window, ORIGINAL), window.panels["variants"].widget.table
    for keys in ("Ctrl+D", "Ctrl+Shift+N", "Ctrl+D", "Ctrl+D"):
        qtbot.keySequence(view, keys)
    settle(window)
    window.panels["variants"].widget.all_models.click()
    settle(window)
    pinned = window.session.pins.trees
    assert (table.rowCount(), table.columnCount(), table.isVisible()) == (2, 4, True)
    expected = load_model("treelstm").predict_roots(pinned)[1]
    np.testing.assert_allclose(table.item(1, 3).data(Qt.ItemDataRole.UserRole), expected, atol=1e-6)
    save_as(tmp_path / "table.csv")
    window.panels["variants"].widget.buttons["Export…"].click()
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 6
    answers.reply = Button.Save
    save_as(tmp_path / "mine.variants")
    assert (window.close(), answers.asked) == (True, ["the pinned variants"])
    again = launch(tmp_path / "mine.variants")
    settle(again)
    assert again.session.pins.trees == pinned


def test_contributions_follow_the_selected_node(window, settle, click, sample):
    choose(window.tool_bar.colouring, "Contribution: leave one out")
    click(window, ORIGINAL + 1)
    settle(window)
    shown = window.session.scene(window.session.focus.main).contributions
    np.testing.assert_allclose(shown, leave_one_out(load_model(), sample[0], ORIGINAL + 1))


def test_an_alternative_is_one_click_from_the_tree(window, qtbot, settle, click):
    window.menus.by_id["alternatives-panel"].trigger()
    click(window, ORIGINAL)
    settle(window)
    rows, nearest = (
        window.panels["alternatives"].widget.list,
        window.panels["alternatives"].state.neighbours.value[0].phrase.text,
    )
    [item] = rows.findItems(nearest, Qt.MatchFlag.MatchExactly)
    qtbot.mouseClick(rows.viewport(), LEFT, pos=rows.visualItemRect(item).center())
    assert settle(window).text.startswith(f"The plot is not {nearest} ,")


def test_the_guided_example(window, qtbot, settle, answers):
    window.menus.by_id["negation-and-contrast"].trigger()
    for _ in GUIDED_EDITS[1:]:
        qtbot.mouseClick(window.notice_bar.button, LEFT)
    settle(window)
    [shares], texts = window.session.pins.results.value, [tree.text for tree in window.session.pins.trees]
    labels = dict(zip(texts, shares.argmax(axis=1).tolist(), strict=True))
    assert labels["The film is not good ."] < 2 < labels["The film is good ."]
    assert labels["The film is not bad ."] > labels["The film is bad ."]
    assert "The film is not without charm ." in labels
    assert (window.close(), answers.asked) == (True, [])
