"""Everything the user can do, as one table that feeds the menus, the toolbar and the shortcuts.

The shortcuts are the same on every system, with Cmd for Ctrl on macOS. tests/app/window/test_menus.py lists the keys
that some system keeps for itself.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...engine import edits, format_tree
from ...engine.data.scales import class_names
from ...engine.readiness import DEVICES
from ...engine.training.claims import interrupted_runs
from ..panels.panel import MenuSection, PaintPlots, PanelContext
from ..state import composing, fine_tuning, vanishing
from ..state.colourings import COLOURINGS
from ..widgets import dialogs
from ..widgets.appearance import THEMES
from ..widgets.menu_items import Action, Group, Item, MenuRole, Submenu
from .docks import PanelDock
from .settings_dialog import SettingsDialog
from .tree_area import TreeArea
from .tree_view import ZOOM_FACTOR
from .typing_boxes import SentenceBar
from .workspaces import LABEL, WORKSPACES, Workspace, Workspaces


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


def menu_table(parts: WindowParts) -> dict[str, list[Item]]:
    session = parts.context.session
    return {
        "&File": _file_menu(parts),
        "&Edit": _edit_menu(parts),
        "&View": _view_menu(parts),
        "&Labels": _labels_menu(parts),
        "&Model": _model_menu(parts),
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


def _choices(
    kind: str, titles: dict[str, str], chosen: Callable[[], str], choose: Callable[[str], object]
) -> list[Action]:
    def is_chosen(key: str) -> bool:
        return chosen() == key

    return [
        Action(f"{kind}-{key}", title, title, partial(choose, key), checked=partial(is_chosen, key))
        for key, title in titles.items()
    ]


def _file_menu(parts: WindowParts) -> list[Item]:
    session = parts.context.session
    files = parts.context.files

    def recent() -> Iterable[Action]:
        for path in files.recent:
            yield Action(f"open-{path}", Path(path).name.replace("&", "&&"), path, partial(session.open, path))

    return [
        Action("open", "&Open…", "Open trees, a table, plain text, or a zip of splits", files.open_treebank, "Ctrl+O"),
        Action("open-folder", "Open &folder…", "Open a folder with train, dev and test files", files.open_folder),
        Action(
            "open-the-sample",
            "Open the s&ample",
            "Open the bundled, model-labelled sample",
            lambda: session.open_treebank("sample"),
        ),
        Action(
            "get-the-stanford-treebank",
            "&Get the Stanford treebank",
            "Download it if need be, and open it",
            session.get_treebank,
        ),
        Submenu("open-recent", "Open &recent", recent, "Nothing opened yet"),
        Action(
            "import-settings",
            "&Import settings…",
            "See how the open data was read, and change it",
            session.import_again,
        ),
        None,
        Action("open-model", "Open &model…", "Open a saved model", files.open_model, "Ctrl+Shift+O"),
        Action(
            "save-model",
            "&Save model…",
            "Save the chosen model; during a run, its best so far",
            files.save_model,
            "Ctrl+S",
            lambda: session.open_models.current,
        ),
        Action(
            "close-model",
            "C&lose model",
            "Take the chosen model off the list, and free its memory",
            files.close_model,
            enabled=lambda: (
                len(session.open_models.entries) > 1
                and not (session.training.busy and session.training.entry is session.open_models.current)
            ),
        ),
        *parts.panel_actions(MenuSection.OPEN_AND_SAVE),
        None,
        Action(
            "export-tree",
            "&Export tree…",
            "Save the tree as SVG, PDF, PNG or GraphML",
            lambda: files.export_tree(parts.context.appearance.theme),
            "Ctrl+E",
            lambda: session.focus.tree,
        ),
        Action(
            "export-plots",
            "Export &plots…",
            "Save the training plots as SVG, PDF or PNG",
            lambda: files.export_plots(parts.plots_in_front()),
            "Ctrl+Shift+E",
            parts.plots_in_front,
        ),
        *parts.panel_actions(MenuSection.EXPORT),
        Action(
            "export-all-trees",
            "E&xport all trees…",
            "Save the open data as bracketed trees",
            partial(files.export_trees, False),
        ),
        None,
        Action("quit", "&Quit", "Close Sentree", parts.window.close, "Ctrl+Q", role=MenuRole.QuitRole),
    ]


def _edit_menu(parts: WindowParts) -> list[Item]:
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


def _panel_toggle(dock: PanelDock) -> Action:
    panel = dock.panel
    tip = f"Show or hide the {panel.title.lower()} panel"
    return Action(f"{panel.id}-panel", f"{panel.title} panel", tip, dock.toggle, checked=lambda: dock.is_open)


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


def _view_menu(parts: WindowParts) -> list[Item]:
    focus = parts.context.session.focus
    tree_area = parts.tree_area
    look = parts.context.appearance
    choices = _choices("colour", COLOURINGS, lambda: focus.colouring, focus.colour_by)
    colourings: list[Item] = [
        replace(
            choice, tip=f"Colour nodes by {choice.title.lower()}", keys=f"Ctrl+{number}" if number < 10 else "Ctrl+U"
        )
        for number, choice in enumerate(choices, 1)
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
        Submenu("theme", "&Theme", lambda: _choices("theme", THEMES, lambda: look.choice, look.choose)),
    ]


def _labels_menu(parts: WindowParts) -> list[Item]:
    labelling = parts.context.session.labelling

    def classes() -> Iterable[Action]:
        for label, name in enumerate(class_names(labelling.classes)):
            title = f"{name}\t{label}" if label < 10 else name
            yield Action(f"label-{label}", title, "Label it, and move on", partial(labelling.label, label))

    def turn_on_or_off() -> None:
        if labelling.active or parts.workspaces.current is LABEL:
            labelling.turn(not labelling.active, with_queue=True)
        else:
            parts.workspaces.switch_to(LABEL)

    def when_on(id: str, title: str, tip: str, run: Callable[[], object], keys: str = "") -> Action:
        return Action(id, title, tip, run, keys, lambda: labelling.active)

    return [
        Action(
            "label",
            "&Label",
            "Give your own labels, starting with the sentences that the model is least sure of",
            turn_on_or_off,
            "Ctrl+K",
            lambda: labelling.active or labelling.possible,
            lambda: labelling.active,
            icon="label",
        ),
        Submenu("label-the-node", "Label &the node", classes),
        None,
        when_on("accept", "&Accept", "Take the model's suggestion for this node, and move on", labelling.accept, "A"),
        when_on(
            "accept-tree", "Accept t&ree", "Take it for every node that has no label", labelling.accept_tree, "Shift+A"
        ),
        when_on("skip", "&Skip", "Go on to the next sentence", labelling.next_sentence, "S"),
        when_on("clear-the-label", "&Clear the label", "Leave this node unlabelled", labelling.clear, "X"),
        when_on(
            "restore-the-sentence",
            "Rest&ore the sentence",
            "Go back to the file's labels and brackets",
            labelling.restore,
        ),
        None,
        Action(
            "export-your-labels",
            "&Export your labels…",
            "Save the sentences that you have labelled as bracketed trees",
            partial(parts.context.files.export_trees, True),
            enabled=lambda: labelling.book.mine,
        ),
        Action(
            "unplaced-labels",
            "&Unplaced labels…",
            "See and export the labels that no longer fit any sentence of this file",
            parts.context.session.opener.unplaced_asked.emit,
            enabled=lambda: labelling.book.unplaced,
        ),
    ]


def _model_menu(parts: WindowParts) -> list[Item]:
    session = parts.context.session
    training = parts.context.session.training
    files = parts.context.files

    def idle() -> bool:
        return session.ready and session.focus.tree is not None and not training.busy

    def interrupted() -> Iterable[Action]:
        runs = interrupted_runs()
        for run in runs:
            title = f"{Path(run.source).name}, step {run.step:,} of {run.steps:,}".replace("&", "&&")
            yield Action(
                f"resume-{run.path.name}",
                title,
                f"Go on training on {run.source}",
                partial(session.resume, run),
                enabled=idle,
            )
        if runs:
            yield Action(
                "forget-these-runs", "Forget these runs", "Delete their checkpoints", training.forget_interrupted
            )

    def comparisons() -> Iterable[Action]:
        open_models = session.open_models
        for entry in (None, *(entry for entry in open_models.entries if entry is not open_models.current)):
            title = entry.name.replace("&", "&&") if entry else "Nothing"
            chosen = partial(operator.is_, open_models.compared, entry)
            yield Action(
                f"compare-with-{title}",
                title,
                "Show beside the chosen model",
                partial(open_models.compare_with, entry),
                checked=chosen,
            )

    devices = dict(zip(DEVICES, ("Automatic", "CPU", "NVIDIA GPU (CUDA)"), strict=True))
    return [
        Action(
            "train",
            "&Train",
            "Train a new model on the open treebank, or go on after a pause",
            session.train,
            "F5",
            lambda: idle() or training.paused,
            icon="train",
        ),
        Action(
            "pause",
            "&Pause",
            "Pause training",
            training.pause,
            "F6",
            lambda: training.active and not training.paused,
            icon="pause",
        ),
        Action(
            "step",
            "St&ep",
            "Train on one batch, then pause",
            lambda: session.train(one_step=True),
            "F7",
            lambda: idle() or training.active,
            icon="step",
        ),
        Action(
            "stop",
            "&Stop",
            "End the run; it can be resumed later",
            training.stop,
            "F8",
            lambda: training.busy,
            icon="stop",
        ),
        Action(
            "settings",
            "Sett&ings…",
            "Choose a run's settings, then train",
            lambda: dialogs.open_dialog(SettingsDialog(session, parts.window)),
            "Ctrl+,",
            idle,
            icon="settings",
        ),
        Submenu("resume-a-run", "&Resume a run", interrupted, "No run was interrupted"),
        None,
        Action(
            "open-a-cell",
            "&Open a cell…",
            "Run a Python file that defines your own network, and follow it as you edit it",
            files.open_cell,
        ),
        Group(
            "&New cell",
            [
                Action(
                    "new-tree-cell",
                    "For a &tree network…",
                    "Write a commented file to start from, and open it",
                    partial(files.new_cell, "tree"),
                ),
                Action(
                    "new-recurrent-cell",
                    "For a &recurrent network…",
                    "Write a commented file to start from, and open it",
                    partial(files.new_cell, "recurrent"),
                ),
            ],
        ),
        None,
        Action(
            "fine-tune",
            "&Fine-tune",
            "Train the chosen model further on your labels, or on the file's if you have made none",
            partial(fine_tuning.fine_tune, session),
            "Ctrl+Shift+T",
            lambda: idle() and session.focus.main.sentiment_weights and session.labelling.possible,
        ),
        *parts.panel_actions(MenuSection.MODEL),
        Action(
            "add-a-spelling-model",
            "&Add a spelling model",
            "Fit a model that gives unknown words vectors from their letters",
            session.add_spelling,
            enabled=lambda: session.focus.main.sentiment_weights and not session.focus.main.live,
        ),
        Submenu("compare-with", "&Compare with", comparisons),
        Submenu("device", "&Device", lambda: _choices("device", devices, lambda: training.device, session.use_device)),
    ]
