"""Which examples are learned from, and which choose the best epoch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .plan import Dataset

HELD_OUT_SHARE = 10  # one example in this many


class Division[Data](NamedTuple):
    train: Data
    dev: Data
    notes: tuple[str, ...] = ()  # what the user should know about them


def train_split[Data: Dataset](data: Data) -> Data:
    return data.split("train") if data.splits else data


def hold_out[Data: Dataset](data: Data, unit: str) -> Division[Data]:
    """The same tenth every time."""
    order = np.random.default_rng(0).permutation(len(data))
    held = len(data) // HELD_OUT_SHARE
    note = f"There is no dev split, so {held:,} of the {len(data):,} {unit} are held out as one."
    return Division(data.take(np.sort(order[held:])), data.take(np.sort(order[:held])), (note,) if held else ())


def train_and_dev[Data: Dataset](
    data: Data, dev: Data | None, without_dev: Callable[[Data], Division[Data]]
) -> Division[Data]:
    """`without_dev` divides the train split if no dev is given, and the data has none."""
    if dev is None and "dev" in data.splits:
        dev = data.split("dev")
    return without_dev(train_split(data)) if dev is None else Division(train_split(data), dev)
