"""Lets trees and predictions show themselves in a notebook without knowing how they are drawn."""

from functools import singledispatch


@singledispatch
def as_svg(_shown: object) -> str | None:
    """`pictures.notebook` registers the drawings."""
    return None
