"""Stored labels that the open file has no place for. They stay stored, and can be listed and exported."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ..data.scales import class_names
from ..data.trees import UNLABELLED, Tree
from ..sheets import Sheet, SheetValue
from .store import Key


class Reason(Enum):
    ABSENT = "no longer in the file"
    OTHER_SCALE = "labelled on another scale"
    OTHER_TOKENS = "now cut into other words"
    DAMAGED = "damaged in the store"


class Unplaced(NamedTuple):
    key: Key
    brackets: str
    tree: Tree | None  # None if the brackets cannot be read
    reason: Reason


def describe_unplaced(unplaced: Sequence[Unplaced]) -> str:
    if not unplaced:
        return ""
    counts = Counter(one.reason for one in unplaced)
    reasons = ", ".join(f"{count:,} {reason.value}" for reason, count in counts.items())
    sentences = "1 sentence" if len(unplaced) == 1 else f"{len(unplaced):,} sentences"
    return f"Your labels for {sentences} could not be placed: {reasons}. They stay stored."


def unplaced_sheet(unplaced: Sequence[Unplaced]) -> Sheet:
    rows: list[list[SheetValue]] = []
    for key, brackets, tree, reason in unplaced:
        label = tree.labels[-1] if tree else UNLABELLED
        name = "" if label == UNLABELLED else class_names(key.classes)[label]
        rows.append([str(key.text), name, key.classes, reason.value, str(brackets)])
    return Sheet("Labels that could not be placed", ["text", "label", "classes", "why", "tree"], rows)
