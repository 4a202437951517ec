"""Brings a model's classes and a treebank's onto one scale, in a way that the user has stated."""

from typing import NamedTuple

import numpy as np

from ...kernels.graph import Ints
from ..errors import InputError
from .scales import class_names, class_sides
from .trees import UNLABELLED

POLARITY = "polarity"


class ScaleMap(NamedTuple):
    """For each class of either, its class on the shared scale, or UNLABELLED where it is left out."""

    model: Ints
    data: Ints
    classes: int

    @property
    def description(self) -> str:
        names = (*class_names(self.classes), "left out")
        told = []
        for owner, targets in (("the model's", self.model), ("the data's", self.data)):
            if len(targets) != self.classes:
                groups = {target: np.flatnonzero(targets == target) for target in dict.fromkeys(targets.tolist())}
                parts = (f"{'+'.join(map(str, group))} {names[target]}" for target, group in groups.items())
                told.append(f"{owner} classes count as {', '.join(parts)}")
        return "; ".join(told) or "the classes are renumbered"


def scale_map(statement: str, model_classes: int, data_classes: int) -> ScaleMap:
    """`statement` is POLARITY, or for each class of the finer scale its class on the other, as in 0,0,-,1,1."""
    if statement == POLARITY:
        classes = 3 if model_classes % 2 and data_classes % 2 else 2
        by_side = np.array([0, 1, 2] if classes == 3 else [0, UNLABELLED, 1], np.int32)
        return ScaleMap(by_side[class_sides(model_classes) + 1], by_side[class_sides(data_classes) + 1], classes)
    classes, finer = sorted((model_classes, data_classes))
    allowed = {"-": UNLABELLED} | {str(label): label for label in range(classes)}
    stated = [allowed.get(part.strip()) for part in statement.split(",")]
    if len(stated) != finer or None in stated or not set(range(classes)) <= set(stated):
        raise InputError(
            f"a mapping is {POLARITY}, or {finer} entries with commas between, each - or a class from 0 to "
            f"{classes - 1}, using every class; not {statement!r}"
        )
    targets = np.array(stated, np.int32)
    same = np.arange(classes, dtype=np.int32)
    return ScaleMap(targets, same, classes) if model_classes == finer else ScaleMap(same, targets, classes)
