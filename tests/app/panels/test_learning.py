"""Learn from this sentence, in the real window."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from support.controls import choose

from sentree.app.drawing.colouring import NO_COLOUR
from sentree.app.drawing.learning.step_picture import StepColours
from sentree.engine import train
from sentree.engine.learning.walkthrough import Act, Phase


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.jobs.pending(), timeout=60_000)


@pytest.fixture
def panel(window, qtbot):
    window.menus.by_id["learn-from-this-sentence"].trigger()
    panel = window.panels["learning"]
    qtbot.waitUntil(lambda: panel.state.player.walkthrough is not None and len(window.session.open_models.entries) == 3)
    settle(qtbot, window)
    return panel


def test_it_steps_both_ways_scrubs_and_plays(panel, window, qtbot):
    player = panel.state.player
    explanation = panel.widget.explanation
    assert (window.workspaces.current.id, window.tree_area.isVisible()) == ("learn", False)
    first = explanation.heading.text()
    qtbot.keyClick(panel.view, Qt.Key.Key_Right)
    assert explanation.heading.text().endswith("class scores")
    qtbot.keyClick(panel.view, Qt.Key.Key_Left)
    assert explanation.heading.text() == first
    panel.transport.buttons["next-node"].click()
    assert player.moment.site is player.walkthrough.sites[1]

    panel.transport.phases[Phase.BACKWARD].click()
    assert player.moment.site.node == window.session.focus.tree.root
    panel.transport.position.setValue(player.last - 3)
    panel.transport.speed.setValue(panel.transport.speed.maximum())
    panel.transport.buttons["train"].click()
    qtbot.waitUntil(lambda: not player.playing)
    assert player.moment.act is Act.PREDICT_AGAIN
    assert "the loss is lower" in explanation.sentence.text()


def test_nodes_fill_in_from_the_words_up(panel, window):
    walkthrough = panel.state.player.walkthrough
    colours = StepColours(walkthrough, window.appearance.theme)
    first_phrase = next(site for site in walkthrough.sites if site.gathers)
    filled = colours.at(walkthrough.first(Phase.FORWARD, first_phrase)).fills != NO_COLOUR
    assert filled.tolist() == [height == 0 for height in walkthrough.shape.heights]
    assert not np.any(colours.at(walkthrough.first(Phase.BACKWARD)).flow)
    assert np.all(colours.at(walkthrough.first(Phase.UPDATE)).flow[:-1])


@pytest.mark.parametrize("name", ["rntn", "treelstm", "lstm"])
def test_every_kind_of_moment_is_drawn_and_its_check_agrees(panel, window, qtbot, name):
    models = window.session.open_models
    models.choose(next(entry for entry in models.entries if entry.name.startswith(name)))
    settle(qtbot, window)
    player = panel.state.player
    explanation = panel.widget.explanation
    for act in Act:
        player.go_to(player.walkthrough.first(act))
        window.repaint()
        if act not in (Act.COMPUTE, Act.PREDICT_AGAIN):
            explanation.check.click()
            settle(qtbot, window)
            measured, computed = (float(one) for one in re.findall("<b>(.*?)</b>", player.checked.replace("−", "-")))
            assert measured == pytest.approx(computed, rel=1e-2, abs=1e-6)


def test_a_small_network_shows_every_number_and_a_click_follows_one(panel, window, qtbot):
    choose(panel.widget.network, "a small one: 3 units")
    settle(qtbot, window)
    player = panel.state.player
    phrase = next(site for site in player.walkthrough.sites if site.gathers)
    window.repaint()
    qtbot.mouseClick(panel.view, Qt.MouseButton.LeftButton, pos=panel.view.position_of(phrase.node).toPoint())
    window.repaint()
    assert player.moment.site is phrase
    assert panel.widget.cell.diagram.has_figures
    panel.widget.explanation.unit.setValue(2)
    assert panel.widget.explanation.numbers.text().startswith("Unit 2")


def test_repeating_works_on_a_copy_that_can_be_discarded_or_kept(panel, window, qtbot):
    session = window.session
    original = session.open_models.current.model
    tree = session.focus.tree
    wanted = 0 if original.predict(tree)[0].label > 1 else 4
    choose(panel.widget.aim, f"sentence is very {'positive' if wanted else 'negative'}")

    def repeat(times):
        for _ in range(times):
            settle(qtbot, window)
            panel.widget.again.click()
        settle(qtbot, window)

    repeat(2)
    first_loss = panel.state.losses[0]
    assert panel.state.player.walkthrough.step.loss < first_loss
    panel.widget.discard.click()
    settle(qtbot, window)
    assert panel.state.player.walkthrough.step.loss == first_loss

    repeat(8)
    assert session.open_models.current.model is original
    panel.widget.keep.click()
    assert session.open_models.current.title == "rntn, after 9 steps (unsaved)"
    assert session.open_models.current.model.predict(tree)[0].label == wanted


def test_keys_do_not_act_on_the_hidden_tree(panel, window):
    window.session.labelling.label(3)
    assert not window.session.labelling.book.mine
    assert not window.menus.by_id["delete"].isEnabled()


def test_it_says_what_to_do_with_another_kind_of_model(panel, window, qtbot, tmp_path):
    train("sample", task="lm", arch="ngram", out=tmp_path / "lm.safetensors")
    window.session.open(str(tmp_path / "lm.safetensors"))
    settle(qtbot, window)
    assert panel.state.player.walkthrough is None
    assert panel.state.hindrance.startswith("Choose a sentiment network")
