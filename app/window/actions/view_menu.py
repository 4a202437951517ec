"""Workspaces, panels, and how the tree is drawn."""

from dataclasses import replace
from functools import partial

from ...panels.panel import MenuSection
from ...state.colourings import COLOURINGS
from ...widgets.appearance import THEMES
from ...widgets.menu_items import Action, Group, Item, Submenu
from ..docks import PanelDock
from ..tree_view import ZOOM_FACTOR
from ..workspaces import WORKSPACES, Workspace, Workspaces
from .parts import WindowParts, choices


def view_menu(parts: WindowParts) -> list[Item]:
    focus = parts.context.session.focus
    tree_area = parts.tree_area
    look = parts.context.appearance
    listed = choices("colour", COLOURINGS, lambda: focus.colouring, focus.colour_by)
    colourings: list[Item] = [
        replace(
            choice, tip=f"Colour nodes by {choice.title.lower()}", keys=f"Ctrl+{number}" if number < 10 else "Ctrl+U"
        )
        for number, choice in enumerate(listed, 1)
    ]
    drawing: list[Item] = [
        Action(
            "chain",
            "&Chain",
            "Draw a recurrent model as its steps through the sentence, not on the parse tree",
            lambda: focus.draw_as_chain(not focus.as_chain),
            "Ctrl+L",
            lambda: focus.has_recurrent,
            lambda: focus.as_chain,
            icon="chain",
        ),
        Action(
            "zoom-in",
            "Zoom &in",
            "Enlarge around the selected node",
            lambda: tree_area.active_view.zoom_by(ZOOM_FACTOR),
            "Ctrl++; Ctrl+=",
        ),
        Action(
            "zoom-out",
            "&Zoom out",
            "Show more of the tree",
            lambda: tree_area.active_view.zoom_by(1 / ZOOM_FACTOR),
            "Ctrl+-",
        ),
        Action("fit", "&Fit", "Fit the whole tree in the window", tree_area.fit, "Ctrl+0", icon="fit"),
        Action(
            "fold-or-unfold",
            "Fo&ld or unfold",
            "Hide or show what is below the selected node",
            focus.toggle_fold,
            "Space",
        ),
        Action("unfold-all", "&Unfold all", "Show the whole tree", focus.unfold_all, "Shift+Space"),
    ]
    return [
        Group("&Workspace", _workspace_choices(parts.workspaces)),
        Group("C&olour", colourings),
        None,
        *parts.on_the_tree(drawing),
        None,
        *parts.panel_actions(MenuSection.VIEW),
        None,
        Group("P&anels", [_panel_toggle(dock) for dock in parts.docks]),
        Submenu("theme", "&Theme", lambda: choices("theme", THEMES, lambda: look.choice, look.choose)),
    ]


def _panel_toggle(dock: PanelDock) -> Action:
    panel = dock.panel
    tip = f"Show or hide the {panel.title.lower()} panel"
    return Action(f"{panel.id}-panel", f"{panel.title} panel", tip, dock.toggle, checked=lambda: panel.in_sight)


def _workspace_choices(workspaces: Workspaces) -> list[Item]:
    def choice(workspace: Workspace) -> Action:
        return Action(
            f"{workspace.id}-workspace",
            workspace.title,
            workspace.tip,
            partial(workspaces.switch_to, workspace),
            checked=lambda: workspaces.current is workspace,
        )

    reset = Action("reset-workspace", "&Reset this one", "Put its panels back as they first were", workspaces.reset)
    return [*map(choice, WORKSPACES), None, reset]
