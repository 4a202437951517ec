"""The panels around the tree. Each is a `Panel` in a file of its own, and a line in `catalogue.py`."""
