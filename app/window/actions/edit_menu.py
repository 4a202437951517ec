"""Changing the sentence on screen."""

from functools import partial

from PySide6.QtGui import QGuiApplication

from ....engine import edits, format_tree
from ...panels.panel import MenuSection
from ...widgets.menu_items import Action, Item
from .parts import WindowParts


def edit_menu(parts: WindowParts) -> list[Item]:
    editor = parts.context.session.editor
    focus = parts.context.session.focus
    tree_area = parts.tree_area

    def copy() -> None:
        if focus.tree:
            QGuiApplication.clipboard().setText(format_tree(edits.subtree(focus.tree, focus.selected)))

    def paste() -> None:
        editor.paste(QGuiApplication.clipboard().text())

    group = editor.group_with_neighbour
    anywhere: list[Item] = [
        Action("undo", "&Undo", "Take back the last edit", editor.undo, "Ctrl+Z", lambda: editor.past),
        Action("redo", "&Redo", "Make it again", editor.redo, "Ctrl+Shift+Z; Ctrl+Y", lambda: editor.future),
        None,
        Action("type-a-sentence", "&Type a sentence", "Type or paste any text", parts.sentence_bar.begin, "Ctrl+T"),
    ]
    at_the_selection: list[Item] = [
        Action("retype", "R&etype", "Retype the selected word or phrase", partial(tree_area.type_at, "phrase"), "F2"),
        Action(
            "negate",
            "&Negate",
            "Put “not” into the selected phrase",
            partial(editor.apply, edits.negate),
            "Ctrl+Shift+N",
        ),
        Action(
            "insert-before",
            "Insert &before",
            "Type words before the selected phrase",
            partial(tree_area.type_at, "before"),
            "Ctrl+[",
        ),
        Action(
            "insert-after",
            "Insert &after",
            "Type words after the selected phrase",
            partial(tree_area.type_at, "after"),
            "Ctrl+]",
        ),
        Action(
            "delete", "&Delete", "Remove the selected phrase", partial(editor.apply, edits.delete), "Del; Backspace"
        ),
        Action(
            "swap-children",
            "&Swap children",
            "Exchange its two halves",
            partial(editor.apply, edits.swap_children),
            "Ctrl+Shift+X",
        ),
        None,
        Action("copy-phrase", "&Copy phrase", "Copy the selected phrase with its brackets", copy, "Ctrl+C"),
        Action(
            "paste-phrase", "&Paste phrase", "Graft the copied phrase in place of the selected one", paste, "Ctrl+V"
        ),
        None,
        Action(
            "group-with-the-left",
            "Group with the &left",
            "Join it to the phrase before it",
            partial(group, -1),
            "Alt+Left",
        ),
        Action(
            "group-with-the-right",
            "Group with the ri&ght",
            "Join it to the phrase after it",
            partial(group, 1),
            "Alt+Right",
        ),
        Action("parse-again", "Parse aga&in", "Let the parser bracket the whole sentence", editor.reparse, "Ctrl+R"),
    ]
    return [*anywhere, *parts.on_the_tree(at_the_selection), None, *parts.panel_actions(MenuSection.EDIT)]
