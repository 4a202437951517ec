"""A tree as SVG for a notebook to show, which works where Qt cannot load."""

import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from ..data.display import as_svg
from ..data.predictions import Prediction
from ..data.scales import USUAL_CLASSES, class_names, class_signs
from ..data.trees import UNLABELLED, Tree
from ..inspection.inspection import Inspection
from ..outputs import xml_text
from .geometry import FONT_PIXELS, SLANT_DEGREES, Outline
from .palette import LIGHT, Colours, class_colour, is_dark, prediction_colours

_WIDEST = 900
_TALLEST = 700
_LETTER_WIDTH = 0.56 * FONT_PIXELS  # there is no font here to measure


def tree_svg(tree: Tree, labels: Sequence[int], classes: int, fills: Colours | None = None) -> str:
    """Hovering over a node shows its phrase and class. Without `fills`, each has its class's full colour."""
    outline = Outline(tree, frozenset(), lambda word: _LETTER_WIDTH * len(word))
    width = min(math.ceil(outline.natural_size[0]), _WIDEST)
    height = math.ceil(outline.natural_size[1])
    if width == _WIDEST:
        height += 70  # slanted words need room
    height = min(height, _TALLEST)
    place = outline.fit(width, height)
    signs = (*class_signs(classes), "")
    names = (*class_names(classes), "no label")
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width), height=str(height))
    svg.set("style", f"background: #{LIGHT.paper:06x}; font-family: sans-serif")

    def add(tag: str, text: str = "", parent: Element = svg, **facts: object) -> Element:
        told = {
            key.replace("_", "-"): f"{one:.1f}" if isinstance(one, float) else str(one) for key, one in facts.items()
        }
        element = SubElement(parent, tag, told)
        element.text = xml_text(text)
        return element

    for node in range(tree.root):
        path = "M{:.1f},{:.1f} L{:.1f},{:.1f} Q{:.1f},{:.1f} {:.1f},{:.1f} L{:.1f},{:.1f}"
        points = (number for point in place.edge(node, tree.parents[node]) for number in point)
        add("path", d=path.format(*points), fill="none", stroke=f"#{LIGHT.rule:06x}", stroke_width=1.5)
    for node, label in enumerate(labels):
        x = float(place.x[node])
        y = float(place.y[node])
        group = add("g", text_anchor="middle")
        fill = LIGHT.paper if label == UNLABELLED else class_colour(LIGHT, label, classes) & 0xFFFFFF
        if fills is not None:
            fill = int(fills[node]) & 0xFFFFFF
        add("title", f"{tree.short_phrase(node, 20)}: {names[label]}", group)
        add("circle", "", group, cx=x, cy=y, r=float(place.radius), fill=f"#{fill:06x}", stroke=f"#{LIGHT.rule:06x}")
        ink = f"#{LIGHT.paper if is_dark(fill) else LIGHT.ink:06x}"
        size = float(place.radius)
        add("text", signs[label], group, x=x, y=y + 0.35 * size, fill=ink, font_size=size)
    for node, word in place.words.items():
        x = float(place.x[node])
        y = place.baseline + (0.3 if place.slanted else 0.9) * place.font_pixels
        turned = {"transform": f"rotate(-{SLANT_DEGREES} {x:.1f} {y:.1f})"} if place.slanted else {}
        anchor = "end" if place.slanted else "middle"
        add(
            "text",
            word,
            svg,
            x=x,
            y=y,
            text_anchor=anchor,
            fill=f"#{LIGHT.ink:06x}",
            font_size=place.font_pixels,
            **turned,
        )
    return tostring(svg, "unicode")


@as_svg.register
def _gold_labels(tree: Tree) -> str:
    return tree_svg(tree, tree.labels, tree.classes or max(USUAL_CLASSES, max(tree.labels) + 1))


@as_svg.register
def _predicted_labels(prediction: Prediction) -> str:
    fills = prediction_colours(LIGHT, prediction.probabilities)
    return tree_svg(prediction.tree, prediction.labels.tolist(), prediction.probabilities.shape[1], fills)


@as_svg.register
def _inspected_labels(inspection: Inspection) -> str | None:
    return _predicted_labels(inspection) if inspection.on_tree else None
