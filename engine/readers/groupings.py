"""A table's other columns, each as a few groups of rows, to filter by and to break figures down by."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .own_table import OwnTable

EMPTY = "(empty)"
OTHERS = "(all others)"
MOST_GROUPS = 50
_MOST_NUMBERS = 12  # that are groups of their own, as stars and months are
_BANDS = 5
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


class Grouping(NamedTuple):
    names: Sequence[str]  # the last is EMPTY, whether or not any cell is
    groups: NDArray[np.intp]  # of each tree

    def take(self, places: NDArray[np.intp]) -> "Grouping":
        """Trees that the user has added come after the table's, and have empty cells."""
        padded = np.append(self.groups, len(self.names) - 1)
        return Grouping(self.names, padded[np.minimum(places, len(self.groups))])

    def members(self, name: str) -> NDArray[np.bool_]:
        return np.isin(self.groups, [group for group, own in enumerate(self.names) if own == name])

    def sizes(self) -> dict[str, int]:
        """Of the groups that have any trees."""
        counts = np.bincount(self.groups, minlength=len(self.names)).tolist()
        return {name: count for name, count in zip(self.names, counts, strict=True) if count}


def groupings_of(table: OwnTable, text_column: int) -> dict[str, Grouping]:
    """By the columns' names. A column that tells every row apart, as ids do, or that tells none apart, is left out."""
    found: dict[str, Grouping] = {}
    for column, title in enumerate(table.columns):
        if column == text_column:
            continue
        cells = [" ".join(table.rows[row][column].split()) for row in table.places]
        grouping = _grouped(cells)
        if grouping and len(grouping.sizes()) > 1:
            name = title.strip()
            is_clear = name and name not in found and not name.isdecimal()
            found[name if is_clear else f"column {column + 1}"] = grouping
    return found


def _grouped(cells: Sequence[str]) -> Grouping | None:
    counts = Counter(filter(None, cells))
    if not counts:
        return None
    all_differ = len(counts) == len(cells)
    if all(map(_DATE.fullmatch, counts)):
        name_of = _periods(sorted(counts))
    elif all(map(_NUMBER.fullmatch, counts)):
        if all_differ and all(map(str.isdecimal, counts)):
            return None
        name_of = _bands(counts)
    elif all_differ or (len(counts) > MOST_GROUPS and max(counts.values()) == 1):
        return None
    else:
        name_of = _commonest(counts)
    names = [*dict.fromkeys(name for name in name_of.values() if name != EMPTY), EMPTY]
    numbers = {name: number for number, name in enumerate(names)}
    return Grouping(names, np.array([numbers[name_of.get(cell, EMPTY)] for cell in cells], np.intp))


def _commonest(counts: Counter[str]) -> dict[str, str]:
    ranked = [cell for cell, _ in counts.most_common()]
    if len(ranked) <= MOST_GROUPS:
        return {cell: cell for cell in ranked}
    return {cell: cell if rank < MOST_GROUPS - 1 else OTHERS for rank, cell in enumerate(ranked)}


def _periods(dates: Sequence[str]) -> dict[str, str]:
    """Days if there are few, or else months, or else years."""
    for length, most in ((len("2024-01-31"), _MOST_NUMBERS), (len("2024-01"), MOST_GROUPS)):
        if len({date[:length] for date in dates}) <= most:
            return {date: date[:length] for date in dates}
    return {date: date[: len("2024")] for date in dates}


def _bands(counts: Counter[str]) -> dict[str, str]:
    """Many different numbers go into ranges that hold about equally many rows."""
    ordered = sorted(counts, key=lambda cell: float(cell.replace(",", ".")))
    if len(ordered) <= _MOST_NUMBERS:
        return {cell: cell for cell in ordered}
    rows_in_a_band = math.ceil(counts.total() / _BANDS)
    bands: dict[int, list[str]] = {}
    rows_before = 0
    for cell in ordered:
        bands.setdefault(rows_before // rows_in_a_band, []).append(cell)
        rows_before += counts[cell]
    return {cell: f"{band[0]} to {band[-1]}" if len(band) > 1 else cell for band in bands.values() for cell in band}
