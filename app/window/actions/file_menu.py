"""Opening, saving and exporting."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ...panels.panel import MenuSection
from ...widgets.menu_items import Action, Item, MenuRole, Submenu
from .parts import WindowParts


def file_menu(parts: WindowParts) -> list[Item]:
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
