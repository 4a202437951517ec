"""What the nodes' colours stand for, and the legend that says so."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...engine.data.scales import class_names, class_signs
from ...engine.data.trees import UNLABELLED
from ...engine.inspection.states import SATURATED, Amounts, NodeStates
from ...engine.pictures.palette import Colours, Theme, blend
from ...engine.tasks.sentiment.chains import Chain
from ..state.colourings import COLOURINGS, EXPLAINERS
from ..state.scene import Scene

NO_COLOUR = 0  # drawn hollow: there is no label, or no result yet
_DECADES = 4
_MOST_SWATCHES = 7


@dataclass(frozen=True)
class Key:
    """Swatches of (colour, sign, name), or a ramp between two ends."""

    title: str
    swatches: tuple[tuple[int, str, str], ...] = ()
    ramp: tuple[int, ...] = ()
    ends: tuple[str, str] = ("", "")
    note: str = ""


@dataclass(frozen=True, eq=False)
class Colouring:
    fills: Colours
    signs: list[str]
    legend: tuple[Key, ...]
    flow: list[float] | None = None  # from 0 to 1, for the edge from each node to its parent
    suggested: frozenset[int] = frozenset()  # nodes whose class is only the model's suggestion
    captions: Mapping[int, tuple[str, str]] = field(default_factory=dict)  # above a node: a text, and a remark on it


def colour_tree(scene: Scene, theme: Theme) -> Colouring:
    """Until there is an inspection, gold labels are all there is."""
    mode = scene.mode
    shape = scene.shape
    gold_classes = scene.gold_classes
    inspection = scene.inspection
    gold = np.array(shape.labels)
    if inspection is None:
        return by_class("Gold label", gold, gold_classes, theme)
    states = inspection.chain or inspection
    classes = inspection.probabilities.shape[1]
    colouring = by_class("Prediction", states.labels, classes, theme)
    if mode == "gold":
        colouring = by_class("Gold label", gold, gold_classes, theme)
    elif mode == "labels" and shape is scene.tree:
        return _with_suggestions(gold, inspection.suggested(gold_classes), gold_classes, theme)
    elif mode == "error":
        colouring = _by_error(colouring, states.labels, gold if classes == gold_classes else None, classes, theme)
    elif mode in EXPLAINERS:
        colouring = _by_contribution(scene, colouring, theme)
    elif mode not in ("prediction", "labels"):
        colouring = by_amount(mode, colouring, states, theme)
    if isinstance(shape, Chain) and mode in ("prediction", "gold", "labels", "error", *EXPLAINERS):
        # A lane's steps have no class of their own, so they show what a chain is looked at for.
        steps = by_amount("gradient", colouring, states, theme)
        colouring.fills[: shape.first_output] = steps.fills[: shape.first_output]
        colouring = replace(colouring, legend=(*colouring.legend, replace(steps.legend[0], title="Steps: gradient")))
    if scene.unknown:
        colouring = replace(colouring, legend=(*colouring.legend, Key("", note="underlined: unknown word")))
    return with_flow(colouring, states.edge_gradients)


def with_flow(colouring: Colouring, edge_gradients: Amounts) -> Colouring:
    norms = np.nan_to_num(edge_gradients)
    return replace(colouring, flow=(norms / norms.max()).tolist() if norms.any() else None)


def by_class(title: str, labels: ArrayLike, classes: int, theme: Theme) -> Colouring:
    colours = theme.class_colours(classes)
    signs = class_signs(classes)
    names = class_names(classes)
    key = Key(title, tuple(zip(colours.tolist(), signs, names, strict=True)))
    if classes > _MOST_SWATCHES:
        key = Key(title, (), theme.diverging, (names[0], names[-1]))
    # The label -1 picks the last entry of each.
    chosen = np.asarray(labels)
    signs = (*signs, "")
    fills = np.append(colours, np.uint32(NO_COLOUR))[chosen]
    return Colouring(fills, [signs[label] for label in chosen.tolist()], (key,))


def _with_suggestions(gold: NDArray[np.intp], suggestions: NDArray[np.intp], classes: int, theme: Theme) -> Colouring:
    colouring = by_class("Label", np.where(gold == UNLABELLED, suggestions, gold), classes, theme)
    suggested = frozenset(np.flatnonzero((gold == UNLABELLED) & (suggestions != UNLABELLED)).tolist())
    return replace(
        colouring, legend=(*colouring.legend, Key("", note="dashed: the model’s suggestion")), suggested=suggested
    )


def _by_error(
    predicted: Colouring, labels: NDArray[np.intp], gold: NDArray[np.intp] | None, classes: int, theme: Theme
) -> Colouring:
    gold = np.full(len(labels), UNLABELLED) if gold is None else gold
    fills = blend(theme.diverging, 0.5 + (labels - gold) / min(4, 2 * classes - 2))
    fills[gold == UNLABELLED] = NO_COLOUR
    names = ("far too negative", "too negative", "right", "too positive", "far too positive")
    return Colouring(fills, predicted.signs, (Key("Error", tuple(zip(theme.diverging, [""] * 5, names, strict=True))),))


def _by_contribution(scene: Scene, predicted: Colouring, theme: Theme) -> Colouring:
    """Nodes outside the selected phrase stay hollow. In a chain, each word's shows in the top row."""
    amounts = np.full(len(scene.tree), np.nan) if scene.contributions is None else scene.contributions
    if isinstance(chain := scene.shape, Chain):
        amounts = np.concatenate([np.full(chain.first_output, np.nan), amounts[np.array(scene.tree.heights) == 0]])
    top = 2.0 ** max(-3, _exponent_above(math.log2, float(np.abs(np.nan_to_num(amounts)).max())))
    fills = blend(theme.diverging, 0.5 + amounts / (2 * top))
    fills[np.isnan(amounts)] = NO_COLOUR
    key = Key(COLOURINGS[scene.mode], (), theme.diverging, (f"−{top:g}", f"+{top:g}"))
    return Colouring(fills, predicted.signs, (key,))


def by_amount(mode: str, predicted: Colouring, states: NodeStates, theme: Theme) -> Colouring:
    """Scales end on round numbers, so that they hold still while the weights move."""
    if mode == "saturation":
        title = f"Units beyond ±{SATURATED}"
        amounts = states.saturation
        ends = ("0%", "100%")
    elif mode == "activation":
        top = 2.0 ** _exponent_above(math.log2, float(states.activation_norms.max()))
        title = "Activation norm"
        amounts = states.activation_norms / top
        ends = ("0", f"{top:g}")
    else:
        top = _exponent_above(math.log10, float(states.gradient_norms.max()))
        amounts = 1 - (top - np.log10(np.maximum(states.gradient_norms, 1e-300))) / _DECADES
        title = "Gradient norm, log scale"
        ends = (f"{10.0 ** (top - _DECADES):g}", f"{10.0**top:g}")
    return Colouring(blend(theme.sequential, amounts), predicted.signs, (Key(title, (), theme.sequential, ends),))


def _exponent_above(log: Callable[[float], float], size: float) -> int:
    return math.ceil(log(size)) if 0 < size < math.inf else 0
