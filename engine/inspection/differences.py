"""Where two models disagree about one tree."""

import numpy as np

from ..data.predictions import Prediction
from ..data.scales import class_sides


def differing_nodes(ours: Prediction, theirs: Prediction) -> frozenset[int]:
    """Those with another predicted class or, between models on different scales, the opposite polarity."""
    our_classes = ours.probabilities.shape[1]
    their_classes = theirs.probabilities.shape[1]
    if our_classes == their_classes:
        differs = ours.labels != theirs.labels
    else:
        differs = class_sides(our_classes)[ours.labels] * class_sides(their_classes)[theirs.labels] < 0
    return frozenset(np.flatnonzero(differs).tolist())
