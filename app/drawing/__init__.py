"""Turning a tree and its node states into a picture, for the window and for files alike."""
