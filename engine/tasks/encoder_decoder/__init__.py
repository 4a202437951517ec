"""Encoding and decoding: one sequence is turned into another."""
