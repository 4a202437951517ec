"""What the nodes' colours stand for, and the legend that says so."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...engine import Inspection
from ...engine.data.scales import USUAL_CLASSES, class_names, class_signs
from ...engine.data.trees import UNLABELLED
from ...engine.inspection.differences import differing_nodes
from ...engine.inspection.states import SATURATED, NodeStates, Unit
from ...engine.inspection.wording import Style
from ...engine.numerals import signed
from ...engine.pictures.palette import Colours, Theme, blend, prediction_colours, signed_colours
from ...kernels.graph import Floats
from ..state.colourings import COLOURINGS, EXPLAINERS
from ..state.scene import Scene

NO_COLOUR = 0  # drawn hollow: there is no label, or no result yet
_OPAQUE = 0xFF000000
_AMOUNTS = ("activation", "saturation", "gradient")  # the colourings that show states
_DECADES = 4
_MOST_SWATCHES = 7
_LARGEST_WRITTEN = 8  # a unit's value is written in its node only while one decimal tells it well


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
    differing: frozenset[int] = frozenset()  # nodes on which the model beside this one disagrees


def colour_nodes(scene: Scene, theme: Theme) -> Colouring:
    """Until there is an inspection, gold labels are all there is."""
    if scene.inspection is None:
        return by_class("Gold label", scene.tree.labels, scene.gold_classes, theme)
    drawn = scene.inspection.drawn
    outputs = _OUTPUT_COLOURS[drawn.wording.style](scene, drawn, theme)
    colouring = _over_all_nodes(outputs, drawn)
    if scene.mode == "labels" and drawn.on_tree:
        return colouring
    if drawn.states:
        colouring = _with_states(colouring, scene.mode, drawn, drawn.states, theme)
    if scene.mode == "unit":
        colouring = _by_unit(colouring, scene.unit, drawn.states, theme)
    if scene.rival and drawn.on_tree and scene.rival.tree == drawn.tree:
        colouring = _with_differences(colouring, drawn, scene.rival)
    notes = [*drawn.wording.notes, "underlined: unknown word"] if scene.unknown else drawn.wording.notes
    return replace(colouring, legend=(*colouring.legend, *(Key("", note=note) for note in notes)))


def _over_all_nodes(outputs: Colouring, drawn: Inspection) -> Colouring:
    """From a colouring with an entry for each output. Other nodes are hollow."""
    nodes = list(drawn.shape.output_nodes)
    fills = np.full(len(drawn.shape), NO_COLOUR, np.uint32)
    fills[nodes] = outputs.fills
    signs = dict(zip(nodes, outputs.signs, strict=True))
    captions = dict(zip(nodes, drawn.wording.captions, strict=False))
    return replace(outputs, fills=fills, signs=[signs.get(node, "") for node in range(len(fills))], captions=captions)


def _with_states(outputs: Colouring, mode: str, drawn: Inspection, states: NodeStates, theme: Theme) -> Colouring:
    """A lane's steps have no class of their own, so by default they show what a chain is looked at for."""
    norms = np.nan_to_num(states.edge_gradients)
    colouring = replace(outputs, flow=(norms / norms.max()).tolist() if norms.any() else None)
    if mode in _AMOUNTS and drawn.wording.style is Style.SENTIMENT:
        fills, key = _by_amount(mode, states, theme)
        return replace(colouring, fills=fills, legend=(key,))
    if drawn.on_tree:
        return colouring
    shown = mode if mode in _AMOUNTS else "gradient"
    fills, key = _by_amount(shown, states, theme)
    fills[list(drawn.shape.output_nodes)] = outputs.fills[list(drawn.shape.output_nodes)]
    return replace(colouring, fills=fills, legend=(*outputs.legend, replace(key, title=f"Steps: {shown}")))


def _by_unit(outputs: Colouring, unit: Unit, states: NodeStates | None, theme: Theme) -> Colouring:
    """The classes' signs would be read as the number's, so the number itself takes their place."""
    values = states.unit_values(unit) if states else np.full(len(outputs.fills), np.nan, np.float32)
    missing = ~np.isfinite(values)
    largest = float(np.abs(values[~missing]).max(initial=0))
    top = max(1.0, 2.0 ** _exponent_above(math.log2, largest))
    if unit.gradient:
        top = _round_number_above(largest)
    fills = signed_colours(theme, values, top)
    fills[missing] = NO_COLOUR
    signs = [""] * len(fills)
    if 1 <= top <= _LARGEST_WRITTEN:
        for node in np.flatnonzero(~missing).tolist():
            signs[node] = signed(values[node], 1).removeprefix("+")
    legend = [Key(unit.caption, (), theme.signed, (f"−{top:g}", f"+{top:g}"))]
    if missing.any():
        legend.append(Key("", note="hollow: no such unit there"))
    return replace(outputs, fills=fills, signs=signs, legend=tuple(legend))


def _with_differences(colouring: Colouring, drawn: Inspection, rival: Inspection) -> Colouring:
    differing = differing_nodes(drawn, rival)
    what = "class" if drawn.probabilities.shape == rival.probabilities.shape else "polarity"
    note = f"the models agree on every node’s {what}"
    if differing:
        note = f"boxed: the models’ {what} differs ({len(differing):,} of {len(drawn.tree):,} nodes)"
    return replace(colouring, legend=(*colouring.legend, Key("", note=note)), differing=differing)


def _by_sentiment(scene: Scene, drawn: Inspection, theme: Theme) -> Colouring:
    gold = np.array(drawn.shape.labels)[list(drawn.shape.output_nodes)]
    classes = drawn.probabilities.shape[1]
    predicted = by_prediction(drawn.probabilities, theme)
    if scene.mode == "gold":
        return by_class("Gold label", gold, scene.gold_classes, theme)
    if scene.mode == "labels" and drawn.on_tree:
        return _with_suggestions(gold, drawn.suggested(scene.gold_classes), scene.gold_classes, theme)
    if scene.mode == "error":
        return _by_error(predicted, drawn.labels, gold if classes == scene.gold_classes else None, classes, theme)
    if scene.mode in EXPLAINERS:
        return _by_contribution(scene, drawn, predicted, theme)
    return predicted


def _by_tag(_scene: Scene, drawn: Inspection, theme: Theme) -> Colouring:
    if drawn.wording.sentiments:
        return by_class("Tag", drawn.wording.sentiments, USUAL_CLASSES, theme)
    # The commonest tag, in row 1, gets the last colour, which is grey.
    fills = np.array([_OPAQUE | theme.series_colour(row - 2) for row in drawn.labels.tolist()], np.uint32)
    return Colouring(fills, [""] * len(fills), (Key("", note="a colour for each tag"),))


def _by_surprisal(_scene: Scene, drawn: Inspection, theme: Theme) -> Colouring:
    most = drawn.wording.most_bits
    ramp = theme.signed[2::-1]  # from pale to orange
    signs = [f"{bits:.0f}" for bits in drawn.surprisals.tolist()]
    return Colouring(blend(ramp, drawn.surprisals / most), signs, (Key("Surprisal, bits", (), ramp, ("0", str(most))),))


_OUTPUT_COLOURS = {Style.SENTIMENT: _by_sentiment, Style.TAG: _by_tag, Style.SURPRISAL: _by_surprisal}


def by_prediction(probabilities: Floats, theme: Theme) -> Colouring:
    plain = by_class("Prediction", probabilities.argmax(axis=1), probabilities.shape[1], theme)
    legend = (*plain.legend, Key("", note="greyer: less sure"))
    return replace(plain, fills=prediction_colours(theme, probabilities), legend=legend)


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
    fills = blend(theme.signed, 0.5 + (labels - gold) / min(4, 2 * classes - 2))
    fills[gold == UNLABELLED] = NO_COLOUR
    names = ("far too negative", "too negative", "right", "too positive", "far too positive")
    return Colouring(fills, predicted.signs, (Key("Error", tuple(zip(theme.signed, [""] * 5, names, strict=True))),))


def _by_contribution(scene: Scene, drawn: Inspection, predicted: Colouring, theme: Theme) -> Colouring:
    """Nodes outside the selected phrase stay hollow. In a chain, each word's shows in the top row."""
    amounts = np.full(len(scene.tree), np.nan) if scene.contributions is None else scene.contributions
    if not drawn.on_tree:
        amounts = amounts[np.array(scene.tree.heights) == 0]
    top = 2.0 ** max(-3, _exponent_above(math.log2, float(np.abs(np.nan_to_num(amounts)).max())))
    fills = blend(theme.diverging, 0.5 + amounts / (2 * top))
    fills[np.isnan(amounts)] = NO_COLOUR
    key = Key(COLOURINGS[scene.mode], (), theme.diverging, (f"−{top:g}", f"+{top:g}"))
    return Colouring(fills, predicted.signs, (key,))


def _by_amount(mode: str, states: NodeStates, theme: Theme) -> tuple[Colours, Key]:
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
    return blend(theme.sequential, amounts), Key(title, (), theme.sequential, ends)


def _round_number_above(size: float) -> float:
    decade = 10.0 ** _exponent_above(math.log10, size)
    return next((decade * share for share in (0.2, 0.5) if 0 < size <= decade * share), decade)


def _exponent_above(log: Callable[[float], float], size: float) -> int:
    return math.ceil(log(size)) if 0 < size < math.inf else 0
