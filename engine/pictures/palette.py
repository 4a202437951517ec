"""Sentree's colours. Red and blue mean sentiment and nothing else, so a number's sign is orange or teal.

Both pairs stay distinct with every common kind of colour blindness.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Colours = NDArray[np.uint32]  # 0xAARRGGBB

_SURE = 0.5  # of the way from chance to certainty: there a prediction has its class's full colour


def blend(stops: Sequence[int], positions: ArrayLike) -> Colours:
    """The colours at `positions`, from 0 to 1, along evenly spaced `stops`."""
    at = np.nan_to_num(np.asarray(positions, np.float64))
    knots = np.linspace(0, 1, len(stops))
    colours = np.full(at.shape, 0xFF000000, np.uint32)
    for shift in (16, 8, 0):
        colours |= np.interp(at, knots, [stop >> shift & 255 for stop in stops]).round().astype(np.uint32) << shift
    return colours


def is_dark(colour: int) -> bool:
    return 0.30 * (colour >> 16 & 255) + 0.59 * (colour >> 8 & 255) + 0.11 * (colour & 255) < 140


@dataclass(frozen=True)
class Theme:
    paper: int
    chrome: int
    ink: int
    faint_ink: int
    rule: int
    accent: int
    diverging: tuple[int, ...]  # for sentiment: from negative, through neutral, to positive
    signed: tuple[int, ...]  # for any other number: from below zero, through nearly the paper's colour, to above
    sequential: tuple[int, ...]  # from little to much
    series: tuple[int, ...]

    def series_colour(self, number: int) -> int:
        return self.series[number % len(self.series)]

    def class_colours(self, classes: int) -> Colours:
        return blend(self.diverging, np.linspace(0, 1, classes))


LIGHT = Theme(
    paper=0xFFFFFF,
    chrome=0xF3F4F6,
    ink=0x1D2229,
    faint_ink=0x66707C,
    rule=0xC9CED6,
    accent=0x6D4FD1,
    diverging=(0xBE2A2E, 0xF5A07C, 0xE8EAED, 0x82BCE3, 0x1E62AD),
    signed=(0xA85A00, 0xF2BC57, 0xF0F1F2, 0x6BC7B8, 0x00695F),
    sequential=(0xF5F2DC, 0xCBE39B, 0x7DBF63, 0x2F8A47, 0x0B4526),
    series=(0x6D4FD1, 0x009E73, 0xD99000, 0xCC62B8, 0x1D2229, 0x86A312, 0x8A5A2B, 0x8B939E),
)
DARK = Theme(
    paper=0x16191E,
    chrome=0x22262D,
    ink=0xE8EBEF,
    faint_ink=0x9AA3AF,
    rule=0x464D58,
    accent=0xAE98FF,
    diverging=(0xFF7063, 0xB45F4B, 0x3D434D, 0x427FB0, 0x66C2FF),
    signed=(0xFFB52E, 0xA06F1E, 0x2B3038, 0x1F8578, 0x4FE3CC),
    sequential=(0x29312B, 0x32603B, 0x4C9A4C, 0x9BD06B, 0xF7F0A0),
    series=(0xAE98FF, 0x2FC79B, 0xF0C030, 0xF08FDC, 0xE8EBEF, 0xAED648, 0xB98B5A, 0x838C98),
)


@cache
def class_colour(theme: Theme, label: int, classes: int) -> int:
    return int(theme.class_colours(classes)[label])


@cache
def ramp_table(stops: tuple[int, ...]) -> Colours:
    """For colouring many values at once, by indexing. Its length is odd, so it has a middle."""
    return blend(stops, np.linspace(0, 1, 129))


def signed_colours(theme: Theme, numbers: ArrayLike, full: float = 1.0) -> Colours:
    """Orange below zero and teal above, at full strength from ±`full` on. The result has the shape of `numbers`."""
    table = ramp_table(theme.signed)
    scaled = np.nan_to_num(np.asarray(numbers, np.float64) / (full or 1.0)).clip(-1, 1)
    return np.asarray(table[np.rint((scaled + 1) * (len(table) // 2)).astype(np.intp)])


def prediction_colours(theme: Theme, probabilities: NDArray[np.floating]) -> Colours:
    """Each row's likeliest class, fading to the neutral colour as its probability falls to that of a guess."""
    classes = probabilities.shape[1]
    chance = 1 / classes
    strengths = (probabilities.max(axis=1) - chance) / (_SURE * (1 - chance))
    labels = probabilities.argmax(axis=1)
    neutral = theme.diverging[len(theme.diverging) // 2]
    colours = np.zeros(len(labels), np.uint32)
    for label in set(labels.tolist()):
        chosen = labels == label
        colours[chosen] = blend((neutral, class_colour(theme, label, classes)), strengths[chosen])
    return colours
