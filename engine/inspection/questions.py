"""What is asked of a model about one text."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..data.trees import UNLABELLED, Tree


@dataclass(frozen=True)
class LossChoice:
    """Whose cross-entropy the gradients come from: every labelled output's, summed, or a single one's."""

    node: int | Literal["all", "root"] = "all"
    label: int | None = None  # for a single node, the class to aim at in place of its gold label

    def targets(self, tree: Tree) -> list[int]:
        if self.node == "all":
            return list(tree.labels)
        node = tree.root if self.node == "root" else self.node
        targets = [UNLABELLED] * len(tree)
        targets[node] = tree.labels[node] if self.label is None else self.label
        return targets


ALL_OUTPUTS = LossChoice()


class Question(NamedTuple):
    tree: Tree  # a model that reads sequences takes only its tokens
    loss: LossChoice = ALL_OUTPUTS
    chain: bool = False  # whether to inspect a recurrent model's steps through the whole sentence too
    before: Tree | None = None  # what the text was until an edit, to compare it with
    answer: tuple[str, ...] | None = None  # the right tags, or the right output


def default_loss(classes: int, tree: Tree, gold_classes: int) -> LossChoice:
    """All the gold labels; with none that a model of `classes` can use, the root aims at the most positive class."""
    usable = classes == gold_classes and tree.has_labels
    return ALL_OUTPUTS if usable else LossChoice("root", classes - 1)


def root_loss(classes: int, tree: Tree, gold_classes: int) -> LossChoice:
    usable = classes == gold_classes and tree.labels[-1] != UNLABELLED
    return LossChoice("root", None if usable else classes - 1)
