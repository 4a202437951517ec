import numpy as np

from sentree.engine import Predictions, Query, Search, parse_trees
from sentree.engine.evaluation.breakdown import behind_cell, breakdown
from sentree.engine.readers.groupings import Grouping


def predicting(trees, labels):
    return Predictions(trees, np.eye(5, dtype=np.float32)[labels])


def test_each_group_has_its_figures_and_each_cell_its_texts():
    trees = parse_trees("(0 a)\n(3 b)\n(2 c)\n(-1 d)\n(4* e)\n(4 f)")
    shops = Grouping(["north", "south", "west", "(empty)"], np.array([0, 0, 0, 0, 2, 2]))
    search = Search(predicting(trees, [1, 3, 2, 0, 4, 0]), predicting(trees, [4] * 6), groupings={"shop": shops})
    assert breakdown(search, "shop").rows == [
        ["north", 4, 50, 25, 3, 1, 200 / 3, 100, 0],
        ["west", 2, 50, 50, 1, 1, 0, 0, 100],
    ]

    def texts(row, place):
        return "".join(map(search.phrase, search.find(behind_cell(search, "shop", row, place)).nodes))

    assert [texts(0, place) for place in range(9)] == ["abcd", "abcd", "ad", "b", "abc", "a", "abc", "ab", "abc"]
    assert texts(1, 4) == "f"


def test_true_contrasts_are_listed_first():
    trees = parse_trees(
        "(3 (1 (1 nothing) (2 but)) (4 love))\n"
        "(4 (3 (3 warm) (2 but)) (4 wise))\n"
        "(3 (2 (2 long) (2 but)) (3 fun))\n"
        "(1 (3 (3 (3 fun) (2 ,)) (2 but)) (0 dull))"
    )
    search = Search(predicting(trees, trees.labels))
    found = search.find(Query(among="contrasts")).nodes
    assert list(map(search.phrase, found)) == ["fun , but dull", "long but fun", "warm but wise", "nothing but love"]
