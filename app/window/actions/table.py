"""Everything the user can do, as one table that feeds the menus, the toolbar and the shortcuts.

The shortcuts are the same on every system, with Cmd for Ctrl on macOS. tests/app/window/test_menus.py lists the keys
that some system keeps for itself.
"""

from functools import partial

from ...state import composing, vanishing
from ...widgets import dialogs
from ...widgets.menu_items import Action, Item, MenuRole
from .edit_menu import edit_menu
from .file_menu import file_menu
from .labels_menu import labels_menu
from .model_menu import model_menu
from .parts import WindowParts
from .view_menu import view_menu


def menu_table(parts: WindowParts) -> dict[str, list[Item]]:
    session = parts.context.session
    return {
        "&File": file_menu(parts),
        "&Edit": edit_menu(parts),
        "&View": view_menu(parts),
        "&Labels": labels_menu(parts),
        "&Model": model_menu(parts),
        "&Help": [
            Action(
                "negation-and-contrast",
                "&Negation and contrast",
                "A guided example of “not”, double negation and “X but Y”",
                partial(composing.begin, session),
                enabled=lambda: session.ready,
            ),
            Action(
                "why-gradients-vanish",
                "Why gradients &vanish",
                "A guided example that trains five small networks while you watch",
                partial(vanishing.begin, session),
                enabled=lambda: session.ready and not session.training.busy,
            ),
            Action(
                "mouse-and-keys",
                "&Mouse and keys",
                "How to move around the tree",
                partial(dialogs.show_controls, parts.window),
                "F1",
            ),
            Action(
                "about-sentree",
                "&About Sentree",
                "The version, and credits",
                partial(dialogs.show_about, parts.window),
                role=MenuRole.AboutRole,
            ),
        ],
    }
