"""Labelled trees: how they are held, read, written and fetched."""
