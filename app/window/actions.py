"""Everything the user can do, as one table that feeds the menus, the toolbar and the shortcuts.

The shortcuts are the same on every system, with Cmd for Ctrl on macOS. tests/app/test_menus.py lists the keys that
some system keeps for itself.
"""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from ...engine import edits, format_tree
from ...engine.data.scales import class_names
from ...engine.readiness import DEVICES
from ...engine.training.claims import interrupted_runs
from ..drawing.colouring import COLOURINGS
from ..state import composing, fine_tuning, vanishing
from . import dialogs
from .appearance import THEMES
from .menus import Action, Group, Item, MenuRole, Submenu
from .settings_dialog import SettingsDialog
from .tree_view import ZOOM_STEP

if TYPE_CHECKING:
    from .main_window import MainWindow


def menus(window: MainWindow) -> dict[str, list[Item]]:
    return {
        "&File": _file_menu(window),
        "&Edit": _edit_menu(window),
        "&View": _view_menu(window),
        "&Labels": _labels_menu(window),
        "&Model": _model_menu(window),
        "&Help": [
            Action(
                "&Negation and contrast",
                "A guided example of “not”, double negation and “X but Y”",
                partial(composing.begin, window.session),
                enabled=lambda: window.session.ready,
            ),
            Action(
                "Why gradients &vanish",
                "A guided example that trains five small networks while you watch",
                partial(vanishing.begin, window.session),
                enabled=lambda: window.session.ready and not window.session.training.busy,
            ),
            Action("&Mouse and keys", "How to move around the tree", partial(dialogs.show_controls, window), "F1"),
            Action(
                "&About Sentree",
                "The version, and credits",
                partial(dialogs.show_about, window),
                role=MenuRole.AboutRole,
            ),
        ],
    }


def _choices(titles: dict[str, str], chosen: Callable[[], str], choose: Callable[[str], object]) -> list[Action]:
    def is_chosen(key: str) -> bool:
        return chosen() == key

    return [
        Action(title, title, partial(choose, key), checked=partial(is_chosen, key)) for key, title in titles.items()
    ]


def _file_menu(window: MainWindow) -> list[Item]:
    session, files = window.session, window.files

    def recent() -> Iterable[Action]:
        return (Action(Path(path).name.replace("&", "&&"), path, partial(session.open, path)) for path in files.recent)

    return [
        Action("&Open…", "Open trees, a table, plain text, or a zip of splits", files.open_treebank, "Ctrl+O"),
        Action("Open &folder…", "Open a folder with train, dev and test files", files.open_folder),
        Action("Open the s&ample", "Open the bundled, model-labelled sample", lambda: session.open_treebank("sample")),
        Action("&Get the Stanford treebank", "Download it if need be, and open it", session.get_treebank),
        Submenu("Open &recent", recent, "Nothing opened yet"),
        Action("&Import settings…", "See how the open data was read, and change it", session.import_again),
        None,
        Action("Open &model…", "Open a saved model", files.open_model, "Ctrl+Shift+O"),
        Action(
            "&Save model…",
            "Save the chosen model; during a run, its best so far",
            files.save_model,
            "Ctrl+S",
            lambda: session.shelf.current,
        ),
        Action(
            "&Close model",
            "Take the chosen model off the list, and free its memory",
            files.close_model,
            enabled=lambda: (
                len(session.shelf.entries) > 1
                and not (session.training.busy and session.training.entry is session.shelf.current)
            ),
        ),
        Action("Open &variants…", "Add saved variants to the pinned ones", files.open_variants),
        Action("Save varia&nts…", "Save the pinned variants", files.save_variants, enabled=lambda: session.pins.trees),
        None,
        Action(
            "&Export tree…",
            "Save the tree as SVG, PDF, PNG or GraphML",
            window.export_tree,
            "Ctrl+E",
            lambda: session.focus.tree,
        ),
        Action(
            "Export &plots…",
            "Save the training plots as SVG, PDF or PNG",
            lambda: files.export_plots(window.plots_in_front),
            "Ctrl+Shift+E",
            lambda: window.plots_in_front,
        ),
        Action(
            "Export varian&ts…",
            "Save the table of pinned variants as CSV",
            window.pin_table.export,
            enabled=lambda: session.pins.trees,
        ),
        Action("E&xport all trees…", "Save the open data as bracketed trees", partial(files.export_trees, False)),
        None,
        Action("&Quit", "Close Sentree", window.close, "Ctrl+Q", role=MenuRole.QuitRole),
    ]


def _edit_menu(window: MainWindow) -> list[Item]:
    session, editor, focus, stage = window.session, window.session.editor, window.session.focus, window.stage

    def copy() -> None:
        if focus.tree:
            QGuiApplication.clipboard().setText(format_tree(edits.subtree(focus.tree, focus.selected)))

    def paste() -> None:
        editor.paste(QGuiApplication.clipboard().text())

    def pin() -> None:
        if focus.tree:
            session.pins.pin(focus.tree)

    group = editor.group_with_neighbour
    return [
        Action("&Undo", "Take back the last edit", editor.undo, "Ctrl+Z", lambda: editor.past),
        Action("&Redo", "Make it again", editor.redo, "Ctrl+Shift+Z; Ctrl+Y", lambda: editor.future),
        None,
        Action("&Type a sentence", "Type or paste any text", window.sentence_bar.begin, "Ctrl+T"),
        Action("R&etype", "Retype the selected word or phrase", partial(stage.type_at, "phrase"), "F2"),
        Action("&Negate", "Put “not” into the selected phrase", partial(editor.apply, edits.negate), "Ctrl+Shift+N"),
        Action("Insert &before", "Type words before the selected phrase", partial(stage.type_at, "before"), "Ctrl+["),
        Action("Insert &after", "Type words after the selected phrase", partial(stage.type_at, "after"), "Ctrl+]"),
        Action("&Delete", "Remove the selected phrase", partial(editor.apply, edits.delete), "Del; Backspace"),
        Action("&Swap children", "Exchange its two halves", partial(editor.apply, edits.swap_children), "Ctrl+Shift+X"),
        None,
        Action("&Copy phrase", "Copy the selected phrase with its brackets", copy, "Ctrl+C"),
        Action("&Paste phrase", "Graft the copied phrase in place of the selected one", paste, "Ctrl+V"),
        None,
        Action("Group with the &left", "Join it to the phrase before it", partial(group, -1), "Alt+Left"),
        Action("Group with the ri&ght", "Join it to the phrase after it", partial(group, 1), "Alt+Right"),
        Action("Parse aga&in", "Let the parser bracket the whole sentence", editor.reparse, "Ctrl+R"),
        None,
        Action("Pin", "Keep this variant in a table", pin, "Ctrl+D"),
    ]


def _view_menu(window: MainWindow) -> list[Item]:
    focus, stage, sentences, look = window.session.focus, window.stage, window.sentence_list, window.appearance
    colourings = _choices(COLOURINGS, lambda: focus.colouring, focus.colour_by)
    return [
        Group(
            "C&olour",
            [
                Action(
                    one.title, f"Colour nodes by {one.title.lower()}", one.run, f"Ctrl+{number}", checked=one.checked
                )
                for number, one in enumerate(colourings, 1)
            ],
        ),
        None,
        Action(
            "&Chain",
            "Draw a recurrent model as its steps through the sentence, not on the parse tree",
            lambda: focus.draw_as_chain(not focus.as_chain),
            "Ctrl+L",
            lambda: focus.has_recurrent,
            lambda: focus.as_chain,
            icon="chain",
        ),
        Action(
            "Zoom &in",
            "Enlarge around the selected node",
            lambda: stage.active_view.zoom_by(ZOOM_STEP),
            "Ctrl++; Ctrl+=",
        ),
        Action("&Zoom out", "Show more of the tree", lambda: stage.active_view.zoom_by(1 / ZOOM_STEP), "Ctrl+-"),
        Action("&Fit", "Fit the whole tree in the window", stage.fit, "Ctrl+0", icon="fit"),
        Action("Fo&ld or unfold", "Hide or show what is below the selected node", focus.toggle_fold, "Space"),
        Action("&Unfold all", "Show the whole tree", focus.unfold_all, "Shift+Space"),
        None,
        Action("&Next sentence", "Show the next sentence in the list", lambda: sentences.move_by(1), "Ctrl+Down"),
        Action("&Previous sentence", "Show the sentence before", lambda: sentences.move_by(-1), "Ctrl+Up"),
        Action("Filter &sentences", "Search the sentences", window.start_search, "Ctrl+F"),
        None,
        Group(
            "P&anels",
            [
                Action(
                    f"{name} panel",
                    f"Show or hide the {name.lower()} panel",
                    partial(window.toggle_panel, name),
                    checked=dock.isVisible,
                )
                for name, dock in window.docks.items()
            ],
        ),
        Submenu("&Theme", lambda: _choices(THEMES, lambda: look.choice, look.choose)),
    ]


def _labels_menu(window: MainWindow) -> list[Item]:
    labelling = window.session.labelling

    def classes() -> Iterable[Action]:
        for label, name in enumerate(class_names(labelling.classes)):
            yield Action(name + f"\t{label}" * (label < 10), "Label it, and move on", partial(labelling.label, label))

    def when_on(title: str, tip: str, run: Callable[[], object], keys: str = "") -> Action:
        return Action(title, tip, run, keys, lambda: labelling.active)

    return [
        Action(
            "&Label",
            "Give your own labels, starting with the sentences that the model is least sure of",
            lambda: labelling.turn(not labelling.active, with_queue=True),
            "Ctrl+K",
            lambda: labelling.active or labelling.possible,
            lambda: labelling.active,
            icon="label",
        ),
        Submenu("Label &the node", classes),
        None,
        when_on("&Accept", "Take the model's suggestion for this node, and move on", labelling.accept, "A"),
        when_on("Accept t&ree", "Take it for every node that has no label", labelling.accept_tree, "Shift+A"),
        when_on("&Skip", "Go on to the next sentence", labelling.next_sentence, "S"),
        when_on("&Clear the label", "Leave this node unlabelled", labelling.clear, "X"),
        when_on("Rest&ore the sentence", "Go back to the file's labels and brackets", labelling.restore),
        None,
        Action(
            "&Export your labels…",
            "Save the sentences that you have labelled as bracketed trees",
            partial(window.files.export_trees, True),
            enabled=lambda: labelling.book.mine,
        ),
    ]


def _model_menu(window: MainWindow) -> list[Item]:
    session, training = window.session, window.session.training

    def idle() -> bool:
        return session.ready and session.focus.tree is not None and not training.busy

    def interrupted() -> Iterable[Action]:
        runs = interrupted_runs()
        for run in runs:
            title = f"{Path(run.source).name}, step {run.step:,} of {run.steps:,}".replace("&", "&&")
            yield Action(title, f"Go on training on {run.source}", partial(session.resume, run), enabled=idle)
        if runs:
            yield Action("Forget these runs", "Delete their checkpoints", training.forget_interrupted)

    def comparisons() -> Iterable[Action]:
        shelf = session.shelf
        for entry in (None, *(entry for entry in shelf.entries if entry is not shelf.current)):
            title = entry.name.replace("&", "&&") if entry else "Nothing"
            chosen = partial(operator.is_, shelf.compared, entry)
            yield Action(title, "Show beside the chosen model", partial(shelf.compare_with, entry), checked=chosen)

    devices = dict(zip(DEVICES, ("Automatic", "CPU", "NVIDIA GPU (CUDA)"), strict=True))
    return [
        Action(
            "&Train",
            "Train a new model on the open treebank, or go on after a pause",
            session.train,
            "F5",
            lambda: idle() or training.paused,
            icon="train",
        ),
        Action(
            "&Pause",
            "Pause training",
            training.pause,
            "F6",
            lambda: training.active and not training.paused,
            icon="pause",
        ),
        Action(
            "St&ep",
            "Train on one batch, then pause",
            lambda: session.train(one_step=True),
            "F7",
            lambda: idle() or training.active,
            icon="step",
        ),
        Action(
            "&Stop", "End the run; it can be resumed later", training.stop, "F8", lambda: training.busy, icon="stop"
        ),
        Action(
            "Sett&ings…",
            "Choose a run's settings, then train",
            lambda: window.open_dialog(SettingsDialog(session, window)),
            "Ctrl+,",
            idle,
            icon="settings",
        ),
        Submenu("&Resume a run", interrupted, "No run was interrupted"),
        None,
        Action(
            "&Fine-tune",
            "Train the chosen model further on your labels, or on the file's if you have made none",
            partial(fine_tuning.fine_tune, session),
            "Ctrl+Shift+T",
            lambda: idle() and session.focus.main.sentiment_weights and session.labelling.possible,
        ),
        Action("E&valuate", "Accuracy, confusion and extremes", partial(window.show_panel, "Evaluation"), "F9"),
        Action(
            "Find p&hrases",
            "Search by words, classes and structure",
            partial(window.show_panel, "Search"),
            "Ctrl+Shift+F",
        ),
        Action(
            "&Add a spelling model",
            "Fit a model that gives unknown words vectors from their letters",
            session.add_spelling,
            enabled=lambda: session.focus.main.sentiment_weights and not session.focus.main.live,
        ),
        Submenu("&Compare with", comparisons),
        Submenu("&Device", lambda: _choices(devices, lambda: training.device, session.use_device)),
    ]
