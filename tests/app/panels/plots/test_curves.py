from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtGui import QFontMetrics

from sentree.app.drawing.marks import sized_font
from sentree.app.panels.plots.overlay import FlowPlot, LossPlot
from sentree.app.panels.plots.ticks import round_end
from sentree.app.state.overlay import Series
from sentree.engine.networks.record import RunRecord
from sentree.engine.pictures.palette import LIGHT


def series(number, name, epochs, loss):
    return Series(number, name, np.array(loss), RunRecord(epochs, loss), "accuracy, %")


@pytest.fixture
def drawn(qtbot):
    def drawn(kind, *figures):
        plot = kind(LIGHT)
        qtbot.addWidget(plot)
        plot.resize(190, 170)
        plot.show()
        plot.draw(figures)
        plot.make_room_for_key()
        plot.plotItem.layout.activate()
        return plot

    return drawn


def test_an_axis_ends_soon_after_its_data():
    for last in np.geomspace(0.001, 1e6, 500):
        assert last <= round_end(last) <= last * 4 / 3


@pytest.mark.parametrize("last", [0.003, 1, 7, 342, 25_000])
def test_tick_labels_do_not_touch(drawn, last):
    plot = drawn(LossPlot, series(0, "run", (0, last), (0.4, last)))
    metrics = QFontMetrics(sized_font(10))
    for side, pixels in (("bottom", plot.plotItem.vb.width()), ("left", plot.plotItem.vb.height())):
        axis = plot.getAxis(side)
        [(step, ticks)] = axis.tickValues(*axis.range, pixels)
        apart = step * pixels / np.ptp(axis.range)
        assert ticks
        for pair in pairwise(axis.tickStrings(ticks, 1, step)):
            assert apart > (max(map(metrics.horizontalAdvance, pair)) if side == "bottom" else metrics.height())


def test_the_read_out_has_the_curves_that_reach_the_pointer(drawn):
    plot = drawn(LossPlot, series(0, "long", (1, 2, 3), (0.9, 0.6, 0.5)), series(1, "short", (1, 2), (0.8, 0.7)))
    for x, place, heights in ((1.8, 2, {"long": 0.6, "short": 0.7}), (2.9, 3, {"long": 0.5})):
        nearest, found = plot.read_out(x)
        assert (nearest, {curve.name: height for curve, height in found}) == (place, heights)


def test_a_log_plot_reads_out_the_number_itself_and_a_name_as_text(drawn):
    plot = drawn(FlowPlot, series(0, "<b>mine", (), (10, 0.025)))
    text = plot._point_at(plot.mapFromScene(plot.plotItem.vb.sceneBoundingRect().adjusted(0, 0, -3, -3).bottomRight()))
    assert "&lt;b&gt;mine" in text
    assert ">0.025<" in text
