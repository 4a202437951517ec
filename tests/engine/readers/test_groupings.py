import numpy as np
import pytest

from sentree.engine.readers.groupings import groupings_of
from sentree.engine.readers.own_table import OwnTable


def grouped(cells):
    table = OwnTable(["text", "other"], [["Fine.", str(cell)] for cell in cells], range(len(cells)))
    return groupings_of(table, text_column=0).get("other")


@pytest.mark.parametrize(
    ("cells", "sizes"),
    [
        (["tea", " pot ", "", "pot"], {"pot": 2, "tea": 1, "(empty)": 1}),
        ([10, 9, 10], {"9": 1, "10": 2}),
        (["2026-02-01 10:30", "2026-01-05", "2026-02-01"], {"2026-01-05": 1, "2026-02-01": 2}),
        ([f"2026-0{month}-1{day}" for month in (1, 2) for day in range(8)], {"2026-01": 8, "2026-02": 8}),
        ([f"{number},5" for number in range(15)], {f"{low},5 to {low + 2},5": 3 for low in range(0, 15, 3)}),
    ],
)
def test_a_column_falls_into_groups(cells, sizes):
    assert list(grouped(cells).sizes().items()) == list(sizes.items())


@pytest.mark.parametrize("cells", [[7, 8, 9], ["a", "b", "c"], ["same"] * 3, [""] * 3])
def test_ids_and_constants_are_no_grouping(cells):
    assert grouped(cells) is None


def test_the_rarest_of_many_values_go_together():
    sizes = grouped([f"shop {number % 60}" for number in range(120)]).sizes()
    assert (len(sizes), sizes["(all others)"]) == (50, 22)


def test_a_tree_added_later_has_an_empty_cell():
    assert grouped(["a", "a", "b"]).take(np.array([2, 3, 9])).sizes() == {"b": 1, "(empty)": 2}
