"""Which trees or examples belong to train, dev and test."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError

SPLITS = ("train", "dev", "test")

Splits = Mapping[str, NDArray[np.intp]]  # the places of each one's members


def splits_of(owners: ArrayLike) -> Splits:
    """`owners` has the name of each member's split, which is empty for none."""
    names = np.asarray(owners, str)
    return {name: places for name in SPLITS if len(places := np.flatnonzero(names == name))}


def members(splits: Splits, name: str, source: str) -> NDArray[np.intp]:
    if name not in splits:
        raise InputError(f"{source}: there is no {name} split; it has {', '.join(splits) or 'none'}")
    return splits[name]
