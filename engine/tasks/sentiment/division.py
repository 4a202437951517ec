"""The trees that a run learns from, the trees that pick its best epoch, and what the user should know about them."""

from ...data.overlap import overlap_note
from ...data.trees import Treebank
from ...errors import InputError
from ...training.division import Division, hold_out, train_and_dev


def divide_trees(
    data: Treebank, dev: Treebank | None, extra: Treebank | None, may_hold_out: bool
) -> Division[Treebank]:
    notes = []

    def without_dev(trees: Treebank) -> Division[Treebank]:
        return hold_out(labelled_only(trees), "trees") if may_hold_out else Division(trees, trees[:0])

    def labelled_only(trees: Treebank) -> Treebank:
        labelled = trees.labelled_trees()
        if not 0 < len(labelled) < len(trees):
            return trees
        notes.append(f"{len(labelled):,} of the {len(trees):,} trees have labels; the others are left out.")
        return trees.take(labelled)

    train, dev, held_out = train_and_dev(data, dev, without_dev)
    train = labelled_only(train)
    notes += held_out
    if extra is not None:
        train = train.followed_by(extra)
    if not train.has_labels:
        raise InputError(
            f"{data.source}: no node has a label, so there is nothing to learn from. "
            "Label some sentences in the window, or train a language model"
        )
    if not dev.has_labels:
        notes.append("No labelled trees are held out as dev, so all are learned from and the last epoch is kept.")
    others = {"dev": dev}
    if "test" in data.splits:
        others["test"] = data.split("test")
    if overlap := overlap_note(train, others):
        notes.append(overlap)
    return Division(train, dev, tuple(notes))
