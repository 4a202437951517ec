"""Painting the moments of a learning step."""
