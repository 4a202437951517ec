"""Recurrent models as chains, two models side by side, and the guided example."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from support.builders import chain_text
from support.controls import choose

from sentree.app.state.training import PACES
from sentree.app.state.vanishing import GUIDED_RUNS
from sentree.app.window.settings_dialog import SettingsDialog
from sentree.engine import gradient_flow, load_model

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def use(qtbot):
    def use(window, box, name):
        qtbot.waitUntil(lambda: box.findText(f"{name} (bundled)") >= 0)
        choose(box, f"{name} (bundled)")
        qtbot.waitUntil(lambda: not window.session.jobs.pending())

    return use


def drawn_terms(window):
    window.panels["inspector"].widget.sheet.repaint()
    return {name for _, name, _ in window.panels["inspector"].widget.sheet.strips}


def test_a_new_stacked_bilstm_trains_live_as_a_chain(window, qtbot):
    window.menus.by_id["settings"].trigger()
    dialog, focus, view = window.findChild(SettingsDialog), window.session.focus, window.tree_area.views[0]
    assert not dialog.fields["layers"].isVisible()
    choose(dialog.start, "a new LSTM")
    dialog.fields["bidirectional"].click()
    for name, text in {"layers": "2", "dim": "8", "embed": "8"}.items():
        qtbot.keyClicks(dialog.fields[name], text)
    qtbot.mouseClick(dialog.go, LEFT)
    qtbot.waitUntil(window.menus.by_id["chain"].isEnabled)
    window.menus.by_id["chain"].trigger()
    qtbot.waitUntil(lambda: focus.chain_of(focus.main) is not None)
    first = focus.main.inspection.chain
    qtbot.waitUntil(lambda: not np.array_equal(focus.main.inspection.chain.probabilities, first.probabilities))
    assert window.tool_bar.model.currentText().startswith("Run 1: 2-layer BiLSTM")
    assert view.picture().shape.row_titles == ("layer 1 →", "layer 1 ←", "layer 2 →", "layer 2 ←", "so far")
    qtbot.mouseClick(view, LEFT, pos=view.position_of(2))
    assert window.panels["inspector"].widget.phrase.text() == "Layer 1 →: “The plot is”"
    assert {"input gate", "forget gate", "output gate", "candidate", "memory"} < drawn_terms(window)
    qtbot.keyClick(view, Qt.Key.Key_Up)
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert window.panels["inspector"].widget.phrase.text().startswith("Layer 1 ←: “not original,")


def test_comparing_links_the_selection_and_lists_disagreements(window, use, qtbot, sample):
    use(window, window.tool_bar.compared, "treelstm")
    focus, (left, right) = window.session.focus, window.tree_area.views
    assert right.isVisible()
    qtbot.mouseClick(right, LEFT, pos=right.position_of(2))
    assert focus.shown_shape(focus.main).selected == focus.shown_shape(focus.other).selected == 2
    assert "left forget gate" in drawn_terms(window)
    qtbot.mouseClick(left, LEFT, pos=left.position_of(2))
    assert "tensor term xᵀV x" in drawn_terms(window)

    window.panels["sentences"].widget.disagreements.click()
    qtbot.waitUntil(lambda: window.session.sentences.share_read == 1)
    ours, theirs = (load_model(name).predict(sample).root_labels for name in ("rntn", "treelstm"))
    assert window.session.sentences.rows.tolist() == np.flatnonzero(ours != theirs).tolist() != []

    window.panels["gradient-flow"].show()
    plots = window.panels["gradient-flow"].widget.plot_row
    qtbot.waitUntil(lambda: len(plots.plots) == 4 and all(len(plot.lines) >= 2 for plot in plots.plots))
    qtbot.waitUntil(lambda: len(plots.plots[0].lines["0"].yData) > 0)  # a line is there before its flow is computed
    np.testing.assert_allclose(10 ** plots.plots[0].lines["0"].yData, gradient_flow(load_model("rntn"), sample[0]))
    assert plots.plots[3].lines["2"].yData.tolist() == list(load_model("treelstm").record.dev_root)

    choose(window.tool_bar.compared, "nothing")
    assert (right.isVisible(), len(window.session.sentences.rows)) == (False, 300)


def test_a_tree_too_large_for_a_recurrent_model_is_explained_in_place(launch, use, qtbot, tmp_path):
    (tmp_path / "trees.txt").write_text(f"{chain_text(5000)}\n(3 good)\n")
    window = launch(tmp_path / "trees.txt")
    use(window, window.tool_bar.model, "lstm")
    assert "5,000 words is too large" in window.session.focus.main.problem
    qtbot.waitUntil(lambda: window.session.sentences.main.fresh.all())
    assert window.session.sentences.main.labels[1] == 3


def test_the_guided_example_shows_what_it_says(window, qtbot, answers, save_as, tmp_path):
    session, outcomes = window.session, []
    session.training.set_pace(PACES[-1])
    window.menus.by_id["why-gradients-vanish"].trigger()
    for number, guided in enumerate(GUIDED_RUNS):
        qtbot.waitUntil(lambda name=guided.name: session.open_models.current.name == name and not session.training.busy)
        qtbot.waitUntil(lambda: not session.jobs.pending())
        assert window.notice_bar.text.text().endswith(guided.story)
        first = gradient_flow(session.training.run.plan.start, session.focus.tree)
        outcomes.append((session.overlay.series()[-1], first[-1] / first[0], session.training.diverged))
        if number + 1 < len(GUIDED_RUNS):
            qtbot.mouseClick(window.notice_bar.button, LEFT)
    small, large, clipped, identity, lstm = (series for series, _, _ in outcomes)
    assert [diverged for _, _, diverged in outcomes] == [False, True, False, False, False]
    assert small.flow[-1] < 1e-5 * small.flow[0]
    assert outcomes[1][1] > 10
    assert session.overlay.series()[1].record == large.record != session.training.run.plan.start.record
    assert (any(large.record.clipped), any(clipped.record.clipped)) == (False, True)
    assert np.mean(clipped.record.loss[-9:]) < 0.7 * clipped.record.loss[0]
    assert outcomes[3][1] > 0.2
    assert min(identity.flow[-1], lstm.flow[-1]) > 1000 * small.flow[-1]

    save_as(tmp_path / "flow.svg")
    window.menus.by_id["export-plots"].trigger()
    window.session.progress_jobs.finish("Writing")
    assert {"Gradient flow", "LSTM"} <= {
        text.text for text in ElementTree.parse(tmp_path / "flow.svg").iterfind(".//{*}text")
    }
    assert window.close()
    assert answers.asked == []
