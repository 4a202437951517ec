"""Giving labels, and exporting them."""

from collections.abc import Callable, Iterable
from functools import partial

from ....engine.data.scales import class_names
from ...widgets.menu_items import Action, Item, Submenu
from ..workspaces import LABEL
from .parts import WindowParts


def labels_menu(parts: WindowParts) -> list[Item]:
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
