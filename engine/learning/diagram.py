"""Lays a node's operations out in columns, from its inputs on the left to its outputs on the right."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from .sites import Operation, Site


@dataclass(eq=False)
class Slot:
    """An operation's own place or, in a later column, the room kept for its value to pass through."""

    operation: Operation
    passing: bool = False
    sources: list["Slot"] = field(default_factory=list)  # in the column before


def columns_of(site: Site) -> list[list[Slot]]:
    """Each column is in order from the top."""
    depths = _depths(site)
    columns: dict[int, list[Slot]] = defaultdict(list)
    slots: dict[tuple[Operation, int], Slot] = {}

    def slot_at(operation: Operation, depth: int) -> Slot:
        for reached in range(depths[operation] + 1, depth + 1):
            if (operation, reached) not in slots:
                slots[operation, reached] = Slot(operation, passing=True, sources=[slots[operation, reached - 1]])
                columns[reached].append(slots[operation, reached])
        return slots[operation, depth]

    for operation, depth in depths.items():
        sources = [slot_at(source, depth - 1) for source in operation.inputs if source.site is site]
        slots[operation, depth] = Slot(operation, sources=sources)
        columns[depth].append(slots[operation, depth])
    ordered = [columns[depth] for depth in sorted(columns)]
    _untangle(ordered)
    return ordered


def _depths(site: Site) -> dict[Operation, int]:
    """Each goes as far right as its readers allow, so that a gate stands next to what it opens."""
    heights: dict[Operation, int] = {}
    for operation in reversed(site.operations):
        readers = [heights[reader] for reader, _ in operation.readers if reader.site is site]
        heights[operation] = 1 + max(readers, default=-1)
    highest = max(heights.values())
    return {operation: highest - heights[operation] for operation in site.operations}


def _untangle(columns: list[list[Slot]]) -> None:
    """From the right, each slot goes opposite the ones that read it."""
    for column, following in zip(columns[-2::-1], columns[:0:-1], strict=True):
        pulls: dict[Slot, list[float]] = defaultdict(list)
        for place, reader in enumerate(following):
            for order, source in enumerate(reader.sources):
                pulls[source].append(place + order / 4)
        column.sort(key=lambda slot: fmean(pulls[slot] or [0]))
