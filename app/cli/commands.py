"""The short commands."""

import os
import re
from argparse import Namespace
from itertools import chain, islice
from pathlib import Path

from ...engine import (
    InputError,
    Model,
    Tree,
    Treebank,
    download_treebank,
    inspect,
    inspect_sequence,
    load_model,
    parse_trees,
    write_graphml,
)
from ...engine.inspection.inspection import default_loss, root_loss
from ...engine.outputs import FileKind
from ...engine.pictures.palette import DARK, LIGHT
from ...engine.readers.exercises import EXERCISES
from ...engine.readers.places import NAMED_TREEBANKS, locate
from ...engine.readiness import prepare
from ...engine.tasks.sentiment.model import for_sentiment
from ...engine.tasks.sequences.model import SequenceModel
from ...engine.text.sentences import is_one_tree, parse_as_one
from ..display import start_qt
from ..state.colourings import EXPLAINERS
from ..state.scene import Scene
from .console import check_out, chosen_parser, progress_bar, read_options, say
from .predicting import read_batches

_FIGURES = {".svg": FileKind.SVG, ".pdf": FileKind.PDF, ".png": FileKind.PNG, ".graphml": FileKind.GRAPHML}


def open_window(options: Namespace) -> None:
    if options.path and options.path not in EXERCISES and not locate(options.path).exists():
        raise InputError(f"{options.path}: there is no such file, folder or command; see `sentree --help`")
    application = start_qt(on_screen=True)
    from ..window.launch import LaunchOptions, launch

    launch(
        application, LaunchOptions(options.path, options.model, read_options(options), options.device, options.threads)
    )


def download(options: Namespace) -> None:
    with progress_bar("Downloading") as progress:
        path = download_treebank(options.url, progress)
    say("The treebank is ready: give `sst` wherever a command takes data.")
    print(path)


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
    return parse_as_one([given], chosen_parser(options))[0], 5


def _sequence_scene(options: Namespace, model: SequenceModel) -> Scene:
    """A sentence is taken as it is typed, since a model that reads characters would see the tokeniser's spaces."""
    text: Tree | str = (
        _tree_to_render(options)[0] if _names_data(options.data) or is_one_tree(options.data) else options.data
    )
    prepare(options.device)
    steps = inspect_sequence(model, text, before=options.before, device=options.device)
    return Scene(steps.tree, 5, None, options.colour, steps=steps)


def _tree_scene(options: Namespace, model: Model) -> Scene:
    (tree, classes), inspection, contributions = _tree_to_render(options), None, None
    if options.colour == "error":
        model.check_scale(Treebank.of(tree, classes))
    if options.colour != "gold" or options.chain:
        prepare(options.device)
        loss = (root_loss if options.chain else default_loss)(model.classes, tree, classes)
        inspection = inspect(model, tree, loss, options.chain, options.before, device=options.device)
        if options.chain and inspection.chain is None:
            raise InputError(f"--chain needs a recurrent model, such as lstm, not the {model.title}")
    if options.colour in EXPLAINERS:
        contributions = EXPLAINERS[options.colour](model, tree, tree.root)
    return Scene(tree, classes, inspection, options.colour, contributions, frozenset(model.unknown_words(tree)))


def render(options: Namespace) -> None:
    out, model = Path(options.out), load_model(options.model)
    if out.suffix.lower() not in _FIGURES:
        raise InputError(f"{out}: a figure's name must end in .svg, .pdf, .png or .graphml")
    check_out(options, _FIGURES[out.suffix.lower()])
    if out.suffix.lower() == ".graphml":
        scene = _tree_scene(options, for_sentiment(model))
        write_graphml(scene.inspection or scene.tree, out)
        return
    scene = _sequence_scene(options, model) if isinstance(model, SequenceModel) else _tree_scene(options, model)
    start_qt(on_screen=False)
    from ..drawing.export import export_tree

    export_tree(out, scene, DARK if options.theme == "dark" else LIGHT)
