"""A user's table with every row and column that its file has, to show beside the trees or to add results to."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from ..sheets import Sheet, SheetValue


class OwnTable(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]  # in the file's order, including those that gave no tree
    places: Sequence[int]  # of each tree's row

    def row_of(self, tree: int) -> Sequence[str]:
        return self.rows[self.places[tree]]

    def with_columns(self, added: Mapping[str, Sequence[SheetValue]]) -> Sheet:
        """Each added column has a value for each tree, and is empty in the other rows."""
        values = dict(zip(self.places, zip(*added.values(), strict=True), strict=True)) if added else {}
        empty = [None] * len(added)
        rows = [[*cells, *values.get(place, empty)] for place, cells in enumerate(self.rows)]
        return Sheet("Scores", [*self.columns, *self._free_names(list(added))], rows)

    def _free_names(self, names: Sequence[str]) -> list[str]:
        """Beside the table's own `predicted`, the new one is `predicted_2`."""
        taken = {name.strip().casefold() for name in self.columns}
        free = []
        for name in names:
            numbered = (name if number == 1 else f"{name}_{number}" for number in count(1))
            free.append(next(one for one in numbered if one.casefold() not in taken))
            taken.add(free[-1].casefold())
        return free
