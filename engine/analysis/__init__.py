"""Explanations of a sentiment model: contributions, swaps, neighbours and maps."""
