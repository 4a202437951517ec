"""Following a unit from the inspector, and switching parts off."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from support.controls import choose

from sentree.app.drawing.colouring import NO_COLOUR, colour_nodes
from sentree.app.drawing.legend import fitted_legend
from sentree.engine import Pattern, Query, UnitIndex, evaluate, inspect, load_model
from sentree.engine.inspection.states import Unit
from sentree.engine.numerals import signed
from sentree.engine.pictures.palette import LIGHT, signed_colours

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def settle(qtbot, window):
    def settle():
        qtbot.wait(1)  # for a tick box, which acts from the event loop
        qtbot.waitUntil(lambda: not window.session.jobs.pending(), timeout=60_000)

    settle()
    return settle


@pytest.fixture
def sheet(window):
    return window.panels["inspector"].widget.sheet


@pytest.fixture
def panel(window):
    return window.panels["units"].widget


@pytest.fixture
def click_unit(qtbot, sheet, settle):
    def click_unit(name, number):
        sheet.repaint()
        strip = next(strip for strip in sheet.strips if strip.name == name)
        qtbot.mouseClick(sheet, LEFT, pos=strip.patch(number).center().toPoint())
        settle()

    return click_unit


@pytest.fixture
def tick(panel, settle):
    def tick(part, on=True):
        board = panel.switchboard
        board.list.item(board.parts.index(part)).setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
        settle()

    return tick


def colouring(window, side=0):
    return colour_nodes(window.session.scene(window.tree_area.views[side].model_view), LIGHT)


def texts(table, column):
    return [table.topLevelItem(row).text(column) for row in range(table.topLevelItemCount())]


def test_a_click_colours_the_tree_and_lists_the_units_phrases(window, panel, click_unit, sample, qtbot):
    model = load_model()
    focus = window.session.focus
    click_unit("activation", 7)
    assert np.array_equal(colouring(window).fills, signed_colours(LIGHT, inspect(model, sample[0]).activations[:, 7]))
    assert (panel.isVisible(), window.tool_bar.colouring.currentText()) == (True, "One unit")
    strongest = UnitIndex(model, sample).strongest(7, most=12, longest=8)
    assert texts(panel.profile.highest, 1) == [signed(activation) for _, activation in strongest]
    assert texts(panel.profile.highest, 0)[0] == strongest[0].phrase.replace(" n't", "n't")
    assert texts(panel.profile.classes, 1) == [signed(weight) for weight in model.weights["Ws"][:, 7]]

    table = panel.profile.highest
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(table.topLevelItem(1)).center())
    assert focus.tree.phrase(focus.selected) == strongest[1].phrase
    qtbot.waitUntil(lambda: focus.main.inspection is not None)
    click_unit("output tanh(sum)", 7)  # the same unit, by its other name
    assert focus.colouring == "prediction"


def test_a_terms_gradient_colours_only_the_nodes_that_have_the_term(window, panel, click_unit, sample):
    click_unit("gradient of tensor term xᵀV x", 2)
    assert window.session.focus.unit == Unit(2, "tensor term xᵀV x", gradient=True)
    assert (colouring(window).fills == NO_COLOUR).tolist() == [height == 0 for height in sample[0].heights]
    [(_, activation)] = UnitIndex(load_model(), sample, term="tensor term").weakest(2, most=1, longest=8)
    assert texts(panel.profile.lowest, 1)[0] == signed(activation)
    assert not panel.profile.classes.isVisible()
    panel.profile.back.click()
    assert window.session.focus.unit == Unit(0)


def test_a_heading_leads_to_the_best_unit_and_a_search_adds_one(window, panel, click_unit, settle, sample, qtbot):
    index = UnitIndex(load_model(), sample)
    table = panel.ranking.table
    click_unit("activation", 0)
    qtbot.mouseClick(table.header().viewport(), LEFT, pos=QPoint(table.header().sectionViewportPosition(2) + 15, 8))
    assert texts(table, 0) == [str(unit) for unit, _ in index.ranking("negation")]
    assert window.session.focus.unit == Unit(index.ranking("negation")[0].unit)

    window.session.analysis.find(Query(Pattern(length="5-")))
    settle()
    starts, ends = sample.spans()
    searched = np.repeat(np.isin(np.arange(len(sample)), sample.splits["test"]), np.diff(sample.starts))
    expected = index.correlations(np.where(searched, ends - starts >= 5, np.nan))
    assert panel.ranking.columns[-1] == "search"
    assert texts(table, 4) == [signed(expected[int(unit)]) for unit in texts(table, 0)]


def test_switching_off_shows_the_cost_beside_the_whole_model(window, panel, click_unit, tick, sample):
    open_models = window.session.open_models
    entries = list(open_models.entries)
    whole = load_model()
    reduced = whole.without(units=[7], terms=["tensor term"])
    click_unit("activation", 7)
    tick(7)
    tick("tensor term xᵀV x")
    assert [name.text() for name in window.tree_area.names] == [
        "rntn (bundled)",
        "rntn without unit 7 or tensor term xᵀV x",
    ]
    assert panel.isVisible()
    before, after = (evaluate(model, sample.split("dev")) for model in (whole, reduced))
    assert f"{before.root} → {after.root}" in panel.switchboard.outcome.text()
    assert f"{before.all} → {after.all}" in panel.switchboard.outcome.text()
    differing = np.flatnonzero(whole.predict(sample[0]).labels != reduced.predict(sample[0]).labels).tolist()
    assert sorted(colouring(window).differing) == sorted(colouring(window, 1).differing) == differing != []
    assert f"({len(differing)} of {len(sample[0])} nodes)" in colouring(window).legend[-1].note

    tick(7, on=False)
    tick("tensor term xᵀV x", on=False)
    assert (open_models.entries, open_models.compared) == (entries, None)


def test_the_copy_is_kept_only_if_the_user_takes_it_up(window, click_unit, tick, settle):
    open_models = window.session.open_models
    entries = list(open_models.entries)
    click_unit("activation", 7)
    tick(7)
    choose(window.tool_bar.compared, "nothing")
    assert open_models.entries == entries
    tick(7)
    choose(window.tool_bar.model, "rntn without unit 7")
    choose(window.tool_bar.compared, "nothing")
    settle()
    assert open_models.current.model.title == "RNTN without unit 7"
    assert open_models.entries == [*entries, open_models.current]


def test_a_rewound_run_says_so_and_can_have_parts_switched_off(window, panel, tick, settle, qtbot):
    training = window.session.training
    view = window.tree_area.views[0]
    window.session.train(one_step=True)
    qtbot.waitUntil(lambda: training.paused and training.snapshot.frames and window.session.focus.main.live is not None)
    window.panels["units"].show()
    qtbot.waitUntil(lambda: "rewind the run" in panel.switchboard.outcome.text())
    assert (view.banner, panel.switchboard.parts) == ("", [])
    frame = training.snapshot.frames[0]
    training.rewind(frame)
    assert view.banner == f"Rewound to step {frame.step}"
    tick(0)
    assert np.array_equal(window.session.open_models.compared.model.weights["W"], frame.model.weights["W"])
    training.rewind(None)
    assert (view.banner, window.session.open_models.compared) == ("", None)


def test_everything_in_the_inspector_has_a_tooltip(sheet, settle, sample):
    sheet.repaint()
    found = inspect(load_model(), sample[0])
    strip = sheet.strips[0]
    assert f"unit 3: {found.activations[-1, 3]:.3g}".replace("-", "−") in sheet.describe(strip.patch(3).center())
    assert "norm" in sheet.describe(QPointF(strip.box.right() + 20, strip.box.center().y()))
    for strip in sheet.strips:
        assert sheet.describe(QPointF(strip.box.left() - 20, strip.box.center().y()))
    assert f"{found.probabilities[-1, 0]:.1%} likely to be very negative" in sheet.describe(QPointF(50, 28))


def test_a_glance_gives_phrases_while_the_treebank_is_read(window, settle, monkeypatch, sample, qtbot):
    monkeypatch.setattr("sentree.app.state.units._GLANCED_NODES", sample.rows // 5)
    units = window.panels["units"].state
    reading = threading.Event()
    monkeypatch.setattr(units.index, "progress", lambda _: reading.wait(60))
    window.session.focus.pick_unit(Unit(7))
    qtbot.waitUntil(lambda: units.profile.value is not None, timeout=60_000)
    [(phrase, activation)] = UnitIndex(load_model(), sample[::5]).strongest(7, most=1, longest=8)
    first = units.profile.value.highest[0]
    reading.set()
    assert (sample[first.sentence].phrase(first.node), first.value) == (phrase, activation)
    settle()
    assert units.profile.value.lowest[0].value == UnitIndex(load_model(), sample).weakest(7, longest=8)[0].activation


def test_a_cramped_legend_keeps_its_note_on_differences(window, click_unit, tick):
    click_unit("activation", 7)
    tick("tensor term xᵀV x")
    window.session.focus.colour_by("prediction")
    full = colouring(window)
    assert fitted_legend(full, 2000, 22, LIGHT) is full
    assert fitted_legend(full, 390, 66, LIGHT).legend[-1].note.startswith("boxed")
