"""Changing trees, and keeping variants of them."""
