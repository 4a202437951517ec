"""Where the import dialog finds this."""

from ..widgets.sheet_view import SheetView

__all__ = ["SheetView"]
