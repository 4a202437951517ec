"""Sentiment: a class for every node of a tree."""
