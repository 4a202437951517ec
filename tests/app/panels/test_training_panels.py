"""The batch, the plots, the weights and the table of runs, in the real window."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLineEdit
from support.controls import choose

from sentree.app.panels.plot_row import EnlargedPlot
from sentree.app.state.training import PACES
from sentree.engine import inspect
from sentree.engine.analysis.weight_maps import Quantity

LEFT = Qt.MouseButton.LeftButton
SMALL = {"dim": 4, "epochs": 2, "threads": 1}


@pytest.fixture
def window(window):
    window.session.training.choices = dict(SMALL)
    window.session.training.device = "cpu"
    return window


@pytest.fixture
def step(window, qtbot):
    def step(to):
        training = window.session.training
        while not (training.paused and training.snapshot.step == to):
            wanted = training.snapshot.step + 1 if training.active else 0
            window.menus.by_id["step"].trigger()
            qtbot.waitUntil(lambda wanted=wanted: training.paused and training.snapshot.step == wanted, timeout=30_000)
        return training.run.plan

    return step


@pytest.fixture
def run(window, qtbot):
    def run(**choices):
        session = window.session
        session.training.choices = SMALL | choices
        session.training.set_pace(PACES[-1])
        session.train()
        qtbot.waitUntil(lambda: not session.training.busy, timeout=30_000)
        return session.open_models.current

    return run


def test_the_first_step_shows_the_untrained_model_and_the_next_its_batch(window, step, qtbot, sample):
    focus = window.session.focus
    batch = window.panels["training"].widget.batch_list
    plan = step(to=0)
    untrained = inspect(plan.start, focus.tree).probabilities
    qtbot.waitUntil(lambda: np.allclose(focus.main.inspection.probabilities, untrained, atol=1e-6))
    qtbot.waitUntil(batch.hint.isVisible)
    step(to=1)
    qtbot.waitUntil(lambda: batch.heading.text() == "Step 1 learned from these 25 trees:")
    trees = [example.tree for example in window.panels["training"].state.batch.examples]
    moved = (window.session.training.snapshot.frames[-1].model.weights["L"] != plan.start.weights["L"]).any(axis=1)
    words = {plan.start.vocabulary.row(token) for tree in trees for token in tree.tokens}
    assert set(np.flatnonzero(moved).tolist()) - {0} <= words
    qtbot.mouseClick(
        batch.examples.viewport(), LEFT, pos=batch.examples.visualItemRect(batch.examples.item(2)).center()
    )
    assert focus.tree == trees[2] == sample[focus.draft.index]
    step(to=2)
    window.session.training.rewind(window.session.training.snapshot.frames[1])
    qtbot.waitUntil(lambda: batch.heading.text().startswith("Step 1 ") and not window.session.jobs.pending())
    window.session.training.set_pace(PACES[-1])
    window.menus.by_id["train"].trigger()
    qtbot.waitUntil(batch.isHidden)


def test_a_plot_fits_the_steps_and_is_enlarged_and_exported_alone(window, step, qtbot, save_as, tmp_path):
    plots = window.panels["training"].widget.plot_row
    step(to=3)
    qtbot.waitUntil(lambda: len(plots.plots) == 5 and len(plots.plots[0].lines["loss"].xData) == 3)
    loss = plots.plots[0]
    assert (loss.getAxis("bottom").labelText, round(loss.viewRange()[0][1])) == ("step", 5)
    assert [entry.name for entry in loss.key.entries] == ["training", "dev (held out)"]
    qtbot.mouseDClick(loss.viewport(), LEFT)
    enlarged = plots.findChild(EnlargedPlot)
    step(to=4)
    qtbot.waitUntil(lambda: [len(plot.lines["loss"].xData) for plot in enlarged.plot_row.plots] == [4])
    save_as(tmp_path / "loss.svg")
    enlarged.export.click()
    window.session.progress_jobs.finish("Writing")
    texts = {text.text.strip() for text in ElementTree.parse(tmp_path / "loss.svg").iterfind(".//{*}text")}
    assert ("dev (held out)" in texts, "Weight size" in texts) == (True, False)
    enlarged.close()
    window.appearance.choose("dark")


def test_heat_maps_open_level_by_level_and_follow_each_step(window, step, qtbot):
    panel = window.panels["weights"]
    view = panel.widget.view
    panel.show()
    qtbot.waitUntil(lambda: [one.weights.name for one in view.maps] == ["L", "W", "V", "Ws"])
    panel.widget.quantities[Quantity.CHANGE].click()
    assert "Press Train" in panel.widget.hint.text()
    plan = step(to=2)
    qtbot.waitUntil(lambda: panel.widget.caption.text().startswith("Each weight at step 2, less what it was at step 0"))
    qtbot.mouseClick(view, LEFT, pos=view.boxes()[2].center().toPoint())
    qtbot.waitUntil(lambda: [one.weights.slice for one in view.maps] == [0, 1, 2, 3])
    qtbot.mouseClick(view, LEFT, pos=view.boxes()[3].center().toPoint())
    qtbot.waitUntil(lambda: [one.weights.slice for one in view.maps] == [3])
    assert panel.widget.slice.text() == "slice 3"

    choose(panel.widget.parameter, "W: composition matrix (4 × 8)")
    step(to=3)
    qtbot.waitUntil(lambda: "at step 3" in panel.widget.caption.text())
    change = window.session.training.snapshot.frames[-1].model.weights["W"] - plan.start.weights["W"]
    assert view.read_out(view.boxes()[0].bottomRight() - QPointF(2, 2)).splitlines() == [
        "W: composition matrix",
        "row: node's vector, unit 3",
        "column: right child, unit 3",
        f"value: {change[3, 7]:.4g}",
    ]
    assert np.array_equal(np.sign(view.maps[0].levels - 64.0)[change > 0.01], np.ones((change > 0.01).sum()))
    window.session.training.rewind(window.session.training.snapshot.frames[0])
    qtbot.waitUntil(lambda: panel.widget.key.ends == ("", "all zero"))
    panel.hide()
    qtbot.waitUntil(lambda: window.session.training.snapshot.recent is None)


def test_the_gradient_follows_the_inspectors_loss_and_says_so(window, qtbot):
    panel = window.panels["weights"]
    focus = window.session.focus
    panel.show()
    panel.state.open("bs")
    panel.widget.quantities[Quantity.GRADIENT].click()
    focus.follow_loss("root", 0)
    qtbot.waitUntil(lambda: "aimed at “very negative”" in panel.widget.caption.text())
    error = focus.main.inspection.probabilities[-1] - np.eye(5)[0]
    np.testing.assert_allclose(panel.widget.view.maps[0].weights.values[0], error, atol=1e-6)


def test_runs_are_named_compared_and_exported(window, run, qtbot, save_as, tmp_path):
    widget = window.panels["runs"].widget
    table = widget.table
    window.panels["runs"].show()
    first = run()
    second = run(learning_rate=0.005)
    places = [window.session.open_models.entries.index(entry) for entry in (first, second)]
    assert widget.summary.text() == "The ticked runs differ in: Learning rate."
    assert [table.item(place, 3).text() for place in places] == ["0.02", "0.005"]
    assert table.item(places[0], 2).text() == f"{min(first.model.record.dev_loss):.3f}"

    choose(widget.curve, "Dev loss")
    qtbot.waitUntil(lambda: [plot.title_text for plot in widget.plot_row.plots] == ["Dev loss"])
    lines = widget.plot_row.plots[0].lines
    assert lines[str(places[1])].yData.tolist() == list(second.model.record.dev_loss)
    table.item(places[0], 0).setCheckState(Qt.CheckState.Unchecked)
    qtbot.waitUntil(lambda: str(places[0]) not in lines)
    assert table.columnCount() == 3

    table.editItem(table.item(places[1], 0))
    qtbot.keyClicks(table.findChild(QLineEdit), "=slow")
    window.session.sync_models()  # as it does twice a second during a run
    qtbot.keyClick(table.findChild(QLineEdit), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.tool_bar.model.currentText() == "=slow (unsaved)")
    save_as(tmp_path / "runs.csv")
    widget.export.click()
    with (tmp_path / "runs.csv").open(encoding="utf-8-sig", newline="") as file:
        exported = {line["Name"]: line for line in csv.DictReader(file)}
    assert (exported["'=slow"]["Learning rate"], exported["'=slow"]["Epochs done"]) == ("0.005", "2")


def test_each_plot_that_the_runs_offer_has_its_own_title(window, qtbot):
    widget = window.panels["runs"].widget
    window.panels["runs"].show()
    for place in range(widget.curve.count()):
        widget.curve.setCurrentIndex(place)
        qtbot.waitUntil(lambda: [plot.title_text for plot in widget.plot_row.plots] == [widget.curve.currentText()])
