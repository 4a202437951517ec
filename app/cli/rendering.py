"""The render command."""

import os
import re
from argparse import Namespace
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from ...engine import InputError, Model, Predictor, Tree, Treebank, inspect, load_model, parse_trees, write_graphml
from ...engine.data.scales import USUAL_CLASSES
from ...engine.data.trees import check_scale
from ...engine.inspection.questions import default_loss, root_loss
from ...engine.inspection.states import Unit
from ...engine.networks.ablation import checked_unit, vector_width
from ...engine.networks.network import Network
from ...engine.outputs import FileKind
from ...engine.pictures.palette import DARK, LIGHT
from ...engine.readers.places import NAMED_TREEBANKS
from ...engine.text.sentences import is_one_tree, parse_as_one
from ..display import start_qt
from ..state.colourings import EXPLAINERS
from ..state.scene import Scene
from .console import check_out, chosen_parser
from .predicting import read_batches

_FIGURES = {".svg": FileKind.SVG, ".pdf": FileKind.PDF, ".png": FileKind.PNG, ".graphml": FileKind.GRAPHML}


def _names_data(given: str) -> bool:
    """One word with a dot or slash inside it is far likelier a mistyped file name than a sentence."""
    return given in ("-", *NAMED_TREEBANKS) or os.path.exists(given) or bool(re.fullmatch(r"\S*[./\\]\w+", given))  # noqa: PTH110


def _tree_to_render(options: Namespace) -> tuple[Tree, int]:
    """The tree, and how many classes its labels have."""
    given = options.data
    if _names_data(given):
        trees = chain.from_iterable(((tree, part.classes) for tree in part) for part, *_ in read_batches(options))
        for found in islice(trees, max(options.tree - 1, 0), max(options.tree, 0)):
            return found
        raise InputError(f"{given}: it has no tree number {options.tree}; they count from 1")
    if is_one_tree(given):
        parsed = parse_trees(given, classes=options.classes, source="the tree")
        return parsed[0], parsed.classes
    return parse_as_one([given], chosen_parser(options))[0], USUAL_CLASSES


def _sequence_scene(options: Namespace, model: Predictor) -> Scene:
    """A sentence is taken as it is typed, since a model that reads characters would see the tokeniser's spaces."""
    typed = not (_names_data(options.data) or is_one_tree(options.data))
    text: Tree | str = options.data if typed else _tree_to_render(options)[0]
    inspection = inspect(model, text, before=options.before, device=options.device)
    return Scene(inspection.tree, USUAL_CLASSES, inspection, options.colour)


def _tree_scene(options: Namespace, model: Model) -> Scene:
    tree, classes = _tree_to_render(options)
    scene = Scene(tree, classes, None, options.colour, unknown=frozenset(model.unknown_words(tree)))
    if options.colour == "error":
        check_scale(Treebank.of(tree, classes), model.classes)
    if options.chain and not model.has_chain:
        raise InputError(f"--chain needs a recurrent model, such as lstm, not the {model.title}")
    if options.colour != "gold" or options.chain:
        choose_loss = root_loss if options.chain else default_loss
        loss = choose_loss(model.classes, tree, classes)
        scene = replace(
            scene, inspection=inspect(model, tree, loss, options.chain, options.before, device=options.device)
        )
    if options.colour in EXPLAINERS:
        scene = replace(scene, contributions=EXPLAINERS[options.colour](model, tree, tree.root))
    return scene


def render(options: Namespace) -> None:
    out = Path(options.out)
    model = load_model(options.model)
    if out.suffix.lower() not in _FIGURES:
        raise InputError(f"{out}: a figure's name must end in .svg, .pdf, .png or .graphml")
    kind = _FIGURES[out.suffix.lower()]
    check_out(options, kind)
    if kind is FileKind.GRAPHML:
        scene = _tree_scene(options, Model.required(model))
        write_graphml(scene.inspection or scene.tree, out)
        return
    scene = _tree_scene(options, Model.required(model)) if model.reads_trees else _sequence_scene(options, model)
    if options.colour == "unit":
        width = vector_width(Network.required(model).settings)
        scene = replace(scene, unit=Unit(checked_unit(options.unit, width)))
    start_qt(on_screen=False)
    # Only now, since Qt may be missing its system libraries, which `start_qt` explains.
    from ..drawing.export import export_tree

    export_tree(out, scene, DARK if options.theme == "dark" else LIGHT)
