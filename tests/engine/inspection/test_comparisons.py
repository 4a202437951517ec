import numpy as np

from sentree.engine import Prediction, parse_trees
from sentree.engine.inspection.change import compare
from sentree.engine.inspection.differences import differing_nodes

BEFORE, AFTER = parse_trees("(2 (2 is) (2 good)) (2 (2 (2 is) (2 not)) (2 good))")


def predicted(tree, labels, classes=5):
    return Prediction(tree, np.eye(classes, dtype=np.float32)[labels])


def test_a_flip_is_a_reversal_of_polarity_and_not_a_step_from_neutral():
    before = predicted(BEFORE, [2, 3, 3])
    assert AFTER.phrase(compare(before, predicted(AFTER, [2, 1, 1, 3, 1])).flip) == "is not good"
    assert compare(before, predicted(AFTER, [2, 1, 1, 3, 2])).flip is None
    assert compare(before, predicted(AFTER, [2, 1, 1, 3, 4])).flip is None


def test_models_differ_by_class_or_across_scales_by_polarity():
    ours = predicted(AFTER, [2, 1, 1, 3, 0])
    assert differing_nodes(ours, predicted(AFTER, [2, 1, 2, 3, 1])) == {2, 4}
    assert differing_nodes(ours, predicted(AFTER, [1, 0, 1, 1, 0], classes=2)) == {2}
