"""Colours and layout that need no Qt, for the window, exported figures and notebooks alike."""
