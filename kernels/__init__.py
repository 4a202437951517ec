"""Primitives and the executors that run them. Nothing here knows of words, files or Qt."""
