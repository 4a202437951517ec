"""The plots that the table of runs offers, one at a time."""

from .overlay import ClippingPlot, DevLossPlot, DevPlot, LossPlot

PLOTS = (DevPlot, DevLossPlot, LossPlot, ClippingPlot)
