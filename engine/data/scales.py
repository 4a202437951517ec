"""What class numbers mean: 0 is the most negative, the last the most positive, and a middle one is neutral."""

import re

import numpy as np

from ...kernels.graph import Ints
from ..errors import InputError, Message, Option

MAX_CLASSES = 1000
USUAL_CLASSES = 5

_NAMES = {
    2: ("negative", "positive"),
    3: ("negative", "neutral", "positive"),
    5: ("very negative", "negative", "neutral", "positive", "very positive"),
}
NEUTRAL_SIGN = "·"  # never 0, which is the number and the key of the most negative class
_SIGNS = {2: ("−", "+"), 3: ("−", NEUTRAL_SIGN, "+"), 5: ("−−", "−", NEUTRAL_SIGN, "+", "++")}
_ENOUGH_TO_RULE_OUT_FIVE = 100
# The names that tables use, fewest first.
NAMED_SCALES = (*_NAMES.values(), ("negative", "somewhat negative", "neutral", "somewhat positive", "positive"))
_SHORT_NAMES = {"neg": "negative", "neu": "neutral", "pos": "positive", "strongly": "very"}


def class_names(classes: int) -> tuple[str, ...]:
    return _NAMES.get(classes) or tuple(f"class {label}" for label in range(classes))


def class_signs(classes: int) -> tuple[str, ...]:
    return _SIGNS.get(classes) or tuple(str(label) for label in range(classes))


def plain_name(text: str) -> str:
    """So that Very_Positive and "very pos" are one name."""
    words = re.split(r"[\s_-]+", re.sub("^very(?=[np])", "very ", text.strip().casefold()))
    return " ".join(_SHORT_NAMES.get(word, word) for word in words)


def is_class_name(text: str) -> bool:
    name = plain_name(text) if len(text) < 40 else ""
    return any(name in scale for scale in NAMED_SCALES)


def class_sides(classes: int) -> Ints:
    """−1 for each negative class, 0 for a neutral one and 1 for each positive one."""
    return np.sign(2 * np.arange(classes) - (classes - 1)).astype(np.int32)


def check_classes(classes: int | None) -> int | None:
    if classes is not None and not 2 <= classes <= MAX_CLASSES:
        raise InputError(f"classes must be from 2 to {MAX_CLASSES}, not {classes}")
    return classes


def out_of_range(label: int, classes: int) -> str:
    return Message(f"the label {label} is out of range 0 to {classes - 1}; for another scale, give ", Option("classes"))


def infer_classes(labels: Ints) -> int:
    """Five, unless the labels clearly follow another scale. A stray 7 is a fault, not an eight-class treebank."""
    counts = np.bincount(labels[labels >= 0])
    if len(counts) == 2 and counts.all():
        return 2
    if len(counts) == 3 and counts.all() and counts.sum() >= _ENOUGH_TO_RULE_OUT_FIVE:
        return 3
    if counts[5:].sum() > counts[:5].sum() and np.count_nonzero(counts[5:]) >= 3:
        return len(counts)
    return USUAL_CLASSES
