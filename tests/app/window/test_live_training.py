import gc
import threading
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractSlider

from sentree.app.state.training import PACES
from sentree.app.widgets.dialogs import Button
from sentree.app.window.settings_dialog import SettingsDialog
from sentree.app.window.workspaces import TRAIN
from sentree.engine import inspect, load_model, train
from sentree.engine.training.claims import interrupted_runs

SMALL = {"dim": 8, "epochs": 4, "threads": 2}


@pytest.fixture
def press(qtbot):
    def press(window, id):
        action = window.menus.by_id[id]
        window.tool_bar.tabs[TRAIN].click()
        qtbot.waitUntil(action.isEnabled)
        qtbot.mouseClick(window.tool_bar.widgetForAction(action), Qt.MouseButton.LeftButton)

    return press


@pytest.fixture
def reach(qtbot):
    def reach(window, step):
        training = window.session.training
        qtbot.waitUntil(lambda: bool(training.snapshot and training.snapshot.step >= step), timeout=30_000)

    return reach


@pytest.fixture
def finish(qtbot):
    def finish(window):
        window.panels["training"].widget.pace.setValue(0)
        window.panels["training"].widget.pace.setValue(len(PACES) - 1)
        qtbot.waitUntil(lambda: window.status_bar.run.text().startswith("Finished"), timeout=30_000)
        qtbot.waitUntil(lambda: not window.session.training.busy)
        return window.session.open_models.current.model

    return finish


@pytest.fixture
def window(window):
    window.session.training.choices, window.session.training.device = dict(SMALL), "cpu"
    return window


def test_a_live_run_moves_the_tree_and_ends_in_the_apis_model(window, press, reach, finish, qtbot, sample):
    focus = window.session.focus
    press(window, "train")
    reach(window, 1)
    before = focus.main.inspection
    reach(window, window.session.training.snapshot.step + 2)
    assert not np.array_equal(focus.main.inspection.probabilities, before.probabilities)
    window.panels["sentences"].widget.move_by(5)
    qtbot.waitUntil(lambda: focus.main.inspection is not None)
    assert focus.main.inspection.tree == sample[5]
    model = finish(window)
    assert np.array_equal(model.weights["V"], train(sample, device="cpu", **SMALL).weights["V"])
    qtbot.waitUntil(lambda: np.array_equal(focus.main.inspection.gradients, inspect(model, sample[5]).gradients))
    panel = window.panels["training"].widget
    qtbot.waitUntil(lambda: len(panel.plot_row.plots) == 5 and len(panel.plot_row.plots[0].lines["loss"].yData) == 36)
    assert {"word vectors", "composition matrix", "tensor", "clipped"} < set(panel.plot_row.plots[2].lines)
    assert "all, always neutral" in panel.plot_row.plots[1].lines


def test_step_rate_rewind_pause_and_stop(window, press, reach, qtbot):
    training, focus, panel = window.session.training, window.session.focus, window.panels["training"].widget
    for step in (0, 1, 2, 3):
        press(window, "step")
        reach(window, step)
    assert (training.snapshot.step, training.paused) == (3, True)
    panel.rate.selectAll()
    qtbot.keyClicks(panel.rate, "0,007\r")
    qtbot.waitUntil(lambda: training.snapshot.learning_rate == 0.007)
    latest, first = focus.main.inspection.probabilities, inspect(training.run.plan.start, focus.tree).probabilities
    panel.timeline.triggerAction(QAbstractSlider.SliderAction.SliderToMinimum)
    qtbot.waitUntil(lambda: np.array_equal(focus.main.inspection.probabilities, first))
    qtbot.mouseClick(panel.present, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: np.array_equal(focus.main.inspection.probabilities, latest))
    press(window, "train")
    press(window, "pause")
    qtbot.waitUntil(lambda: training.paused)
    press(window, "stop")
    qtbot.waitUntil(lambda: not training.active)
    assert window.status_bar.run.text().startswith("Stopped")


def test_closing_mid_run_leaves_no_thread_and_the_next_launch_resumes(
    window, launch, press, reach, finish, qtbot, sample
):
    press(window, "train")
    reach(window, 2)
    assert window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("sentree")]
    again = launch()
    again.session.training.device = "cpu"
    assert "was left at step" in again.notice_bar.text.text()
    qtbot.mouseClick(again.notice_bar.button, Qt.MouseButton.LeftButton)
    reach(again, 2)
    assert np.array_equal(finish(again).weights["L"], train(sample, device="cpu", **SMALL).weights["L"])
    assert again.close()
    assert interrupted_runs() == []


def test_an_unsaved_model_is_not_lost_without_asking(window, press, finish, answers, save_as, tmp_path):
    press(window, "train")
    model = finish(window)
    answers.reply = Button.Cancel
    assert not window.close()
    answers.reply = Button.Save
    for unusable in (None, tmp_path / "missing" / "m.safetensors"):
        save_as(unusable)
        assert not window.close()
    save_as(tmp_path / "m.safetensors")
    assert window.close()
    assert answers.asked == ["the model “Run 1: RNTN”"] * 4
    assert np.array_equal(load_model(tmp_path / "m.safetensors").weights["W"], model.weights["W"])


def test_the_settings_dialog_checks_as_you_type_and_divergence_is_told(window, qtbot):
    window.menus.by_id["settings"].trigger()
    dialog = window.findChild(SettingsDialog)
    qtbot.keyClicks(dialog.fields["batch"], "0")
    assert ("batch must be" in dialog.problem.text(), dialog.go.isEnabled()) == (True, False)
    dialog.fields["batch"].clear()
    qtbot.keyClicks(dialog.fields["learning_rate"], "1e9")
    qtbot.mouseClick(dialog.go, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: "diverged" in window.notice_bar.text.text())
    assert np.isfinite(window.session.open_models.current.model.weights["V"]).all()


def test_cycles_are_collected_on_the_gui_thread_alone(window, press, finish, qtbot):
    collectors = set()
    cycles = []

    def note(_phase, _info):
        collectors.add(threading.current_thread())

    class Cycle:
        def __init__(self):
            self.itself = self

    def litter():
        """A short run may leave too few objects for a collection to be due, so this leaves more than enough."""
        cycles.extend(weakref.ref(Cycle()) for _ in range(4 * gc.get_threshold()[0]))

    # Soon after launch the window freezes all that exists, and litter frozen with it would never be collected.
    qtbot.waitUntil(lambda: gc.get_freeze_count() > 0, timeout=60_000)
    worker = threading.Thread(target=litter)
    gc.callbacks.append(note)
    try:
        press(window, "train")
        finish(window)
        worker.start()
        worker.join()
        qtbot.waitUntil(lambda: all(cycle() is None for cycle in cycles))
    finally:
        gc.callbacks.remove(note)
    assert collectors == {threading.main_thread()}
    assert (window.close(), gc.isenabled()) == (True, True)


def test_plots_export_with_their_titles(window, press, finish, save_as, tmp_path):
    press(window, "train")
    finish(window)
    for suffix in ("svg", "pdf", "png"):
        save_as(tmp_path / f"plots.{suffix}")
        window.menus.by_id["export-plots"].trigger()
        window.session.progress_jobs.finish("Writing")
        assert (tmp_path / f"plots.{suffix}").stat().st_size > 5000
    texts = {text.text.strip() for text in ElementTree.parse(tmp_path / "plots.svg").iterfind(".//{*}text")}
    assert {"Loss", "dev (held out)", "Gradient by depth", "epoch"} <= texts
