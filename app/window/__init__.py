"""Widgets: they draw the state and forward input to it."""
