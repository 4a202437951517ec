"""What class numbers mean: 0 is the most negative, the last the most positive, and a middle one is neutral."""

import numpy as np

from ...kernels.graph import Ints

_NAMES = {
    2: ("negative", "positive"),
    3: ("negative", "neutral", "positive"),
    5: ("very negative", "negative", "neutral", "positive", "very positive"),
}
_SIGNS = {2: ("−", "+"), 3: ("−", "0", "+"), 5: ("−−", "−", "0", "+", "++")}
_ENOUGH_TO_RULE_OUT_FIVE = 100


def class_names(classes: int) -> tuple[str, ...]:
    return _NAMES.get(classes) or tuple(f"class {label}" for label in range(classes))


def class_signs(classes: int) -> tuple[str, ...]:
    return _SIGNS.get(classes) or tuple(str(label) for label in range(classes))


def infer_classes(labels: Ints) -> int:
    """Five, unless the labels clearly follow another scale. A stray 7 is a fault, not an eight-class treebank."""
    counts = np.bincount(labels[labels >= 0])
    if len(counts) == 2 and counts.all():
        return 2
    if len(counts) == 3 and counts.all() and counts.sum() >= _ENOUGH_TO_RULE_OUT_FIVE:
        return 3
    if counts[5:].sum() > counts[:5].sum() and np.count_nonzero(counts[5:]) >= 3:
        return len(counts)
    return 5
