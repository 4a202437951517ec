"""What a tree's colours stand for, and the legend that says so."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...engine import Inspection, Tree
from ...engine.analysis.states import SATURATED
from ...engine.treebank.scales import class_names, class_signs
from .palette import Colours, Theme, blend

COLOURINGS = {
    "prediction": "Prediction",
    "gold": "Gold label",
    "error": "Error",
    "activation": "Activation norm",
    "saturation": "Saturation",
    "gradient": "Gradient norm",
}
NO_COLOUR = 0  # drawn hollow: there is no label, or no result yet
_DECADES = 4
_MOST_SWATCHES = 7


@dataclass(frozen=True)
class Legend:
    """Swatches of (colour, sign, name), or a ramp between two ends."""

    title: str
    swatches: tuple[tuple[int, str, str], ...] = ()
    ramp: tuple[int, ...] = ()
    ends: tuple[str, str] = ("", "")


@dataclass(frozen=True, eq=False)
class Colouring:
    fills: Colours
    signs: list[str]
    flow: list[float] | None  # from 0 to 1, for the edge above each node
    legend: Legend


def colour_tree(mode: str, tree: Tree, gold_classes: int, inspection: Inspection | None, theme: Theme) -> Colouring:
    """Until there is an inspection, gold labels are all that can be shown."""
    gold = np.array(tree.labels)
    flow = None if inspection is None else _flow(inspection)
    if inspection is None or mode == "gold":
        return _by_class("Gold label", gold, gold_classes, flow, theme)
    classes = inspection.probabilities.shape[1]
    predicted = _by_class("Prediction", inspection.labels, classes, flow, theme)
    if mode == "prediction":
        return predicted
    if mode == "error":
        fills = blend(theme.diverging, 0.5 + (inspection.labels - gold) / min(4, 2 * classes - 2))
        fills[(gold < 0) | (classes != gold_classes)] = NO_COLOUR
        names = ("far too negative", "too negative", "right", "too positive", "far too positive")
        legend = Legend("Error", tuple(zip(theme.diverging, [""] * 5, names, strict=True)))
        return Colouring(fills, predicted.signs, flow, legend)
    title, amounts, ends = _amounts(mode, inspection)
    return Colouring(blend(theme.sequential, amounts), predicted.signs, flow, Legend(title, (), theme.sequential, ends))


def _by_class(title: str, labels: ArrayLike, classes: int, flow: list[float] | None, theme: Theme) -> Colouring:
    colours, signs, names = theme.class_colours(classes), class_signs(classes), class_names(classes)
    legend = Legend(title, tuple(zip(colours.tolist(), signs, names, strict=True)))
    if classes > _MOST_SWATCHES:
        legend = Legend(title, (), theme.diverging, (names[0], names[-1]))
    # The label -1 picks the last entry of each.
    chosen, signs = np.asarray(labels), (*signs, "")
    fills = np.append(colours, np.uint32(NO_COLOUR))[chosen]
    return Colouring(fills, [signs[label] for label in chosen.tolist()], flow, legend)


def _amounts(mode: str, inspection: Inspection) -> tuple[str, ArrayLike, tuple[str, str]]:
    """Scales end on round numbers, so that they hold still while the weights move."""
    if mode == "saturation":
        return f"Units beyond ±{SATURATED}", inspection.saturation, ("0%", "100%")
    if mode == "activation":
        top = 2.0 ** _exponent_above(math.log2, float(inspection.activation_norms.max()))
        return "Activation norm", inspection.activation_norms / top, ("0", f"{top:g}")
    top = _exponent_above(math.log10, float(inspection.gradient_norms.max()))
    decades_below = top - np.log10(np.maximum(inspection.gradient_norms, 1e-37))
    return "Gradient norm, log scale", 1 - decades_below / _DECADES, (f"{10.0 ** (top - _DECADES):g}", f"{10.0**top:g}")


def _exponent_above(log: Callable[[float], float], size: float) -> int:
    return math.ceil(log(size)) if 0 < size < math.inf else 0


def _flow(inspection: Inspection) -> list[float]:
    norms = np.nan_to_num(inspection.edge_gradients)
    return (norms / (norms.max() or 1)).tolist()  # type: ignore[no-any-return]
