"""What a panel works out, which it does only while the user can see it."""

from abc import ABC, abstractmethod

from psygnal import Signal


class PanelState(ABC):
    changed = Signal()

    def __init__(self) -> None:
        self._panels_in_sight: set[str] = set()  # several panels may share one state

    @property
    def wanted(self) -> bool:
        return bool(self._panels_in_sight)

    def want(self, panel_id: str, wanted: bool) -> None:
        if wanted:
            self._panels_in_sight.add(panel_id)
        else:
            self._panels_in_sight.discard(panel_id)
        self.refresh()

    @abstractmethod
    def refresh(self) -> None:
        """Called when `wanted` or the weights on screen may have changed. It should be cheap if neither has."""
