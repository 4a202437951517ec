"""Where the import dialog finds these."""

from ..widgets.controls import compact_box, in_window_terms, offer, plain_label
from ..widgets.layouts import column, row

__all__ = ["column", "compact_box", "in_window_terms", "offer", "plain_label", "row"]
