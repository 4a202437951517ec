"""Plots. Importing any of these imports pyqtgraph, which is slow, so the window does it late."""
