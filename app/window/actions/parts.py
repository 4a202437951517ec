"""What the menus' actions act on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from ...panels.panel import MenuSection, PaintPlots, PanelContext
from ...widgets.menu_items import Action, Item
from ..docks import PanelDock
from ..tree_area import TreeArea
from ..typing_boxes import SentenceBar
from ..workspaces import Workspaces


@dataclass(frozen=True)
class WindowParts:
    """What the actions act on."""

    window: QWidget
    context: PanelContext
    tree_area: TreeArea
    sentence_bar: SentenceBar
    docks: Sequence[PanelDock]
    workspaces: Workspaces

    def panel_actions(self, section: MenuSection) -> list[Action]:
        return [action for dock in self.docks for action in dock.panel.actions().get(section, ())]

    def on_the_tree(self, items: Iterable[Item]) -> list[Item]:
        """These are switched off while something else has the tree's place."""

        def when_shown(action: Action) -> Action:
            return replace(action, enabled=lambda: not self.tree_area.isHidden() and action.enabled())

        return [when_shown(item) if isinstance(item, Action) else item for item in items]

    def plots_in_front(self) -> PaintPlots | None:
        """Those of the last panel in sight that has any, or failing that, of one that is out of sight."""
        panels = [dock.panel for dock in reversed(self.docks) if dock.panel.plots()]
        in_sight = [panel for panel in panels if panel.in_sight]
        return (in_sight or panels)[0].plots() if panels else None


def choices(
    kind: str, titles: dict[str, str], chosen: Callable[[], str], choose: Callable[[str], object]
) -> list[Action]:
    def is_chosen(key: str) -> bool:
        return chosen() == key

    return [
        Action(f"{kind}-{key}", title, title, partial(choose, key), checked=partial(is_chosen, key))
        for key, title in titles.items()
    ]
