"""The short commands."""

import os
import re
from argparse import Namespace
from itertools import chain, islice
from pathlib import Path

from ...engine import (
    InputError,
    Tree,
    Treebank,
    download_treebank,
    inspect,
    load_model,
    parse_trees,
    write_graphml,
)
from ...engine.analysis.inspection import default_loss, root_loss
from ...engine.readiness import prepare
from ...engine.reading.places import NAMED_TREEBANKS, locate
from ...engine.storage import check_writable
from ...engine.text.sentences import is_one_tree, parse_as_one
from ..display import start_qt
from ..drawing.colouring import EXPLAINERS, Scene
from ..drawing.palette import DARK, LIGHT
from .console import chosen_parser, progress_bar, say
from .predicting import read_batches


def open_window(options: Namespace) -> None:
    if options.path and not locate(options.path).exists():
        raise InputError(f"{options.path}: there is no such file, folder or command; see `sentree --help`")
    application = start_qt(on_screen=True)
    from ..window.launch import launch

    launch(application, options)


def download(options: Namespace) -> None:
    with progress_bar("Downloading") as progress:
        path = download_treebank(options.url, progress)
    say("The treebank is ready: give `sst` wherever a command takes data.")
    print(path)


def _tree_to_render(options: Namespace) -> tuple[Tree, int]:
    """The tree, and how many classes its labels have."""
    given = options.data
    # One word with a dot or slash inside it is far likelier a mistyped file name than a sentence.
    if given in ("-", *NAMED_TREEBANKS) or os.path.exists(given) or re.fullmatch(r"\S*[./\\]\w+", given):  # noqa: PTH110
        trees = chain.from_iterable(((tree, part.classes) for tree in part) for part, *_ in read_batches(options))
        for found in islice(trees, max(options.tree - 1, 0), max(options.tree, 0)):
            return found
        raise InputError(f"{given}: it has no tree number {options.tree}; they count from 1")
    if is_one_tree(given):
        parsed = parse_trees(given, classes=options.classes, source="the tree")
        return parsed[0], parsed.classes
    return parse_as_one([given], chosen_parser(options))[0], 5


def render(options: Namespace) -> None:
    out, (tree, classes) = Path(options.out), _tree_to_render(options)
    check_writable(out)
    model, inspection, contributions = load_model(options.model), None, None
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
    if out.suffix.lower() == ".graphml":
        write_graphml(inspection or tree, out)
        return
    start_qt(on_screen=False)
    from ..drawing.export import export_tree

    scene = Scene(tree, classes, inspection, options.colour, contributions, frozenset(model.unknown_words(tree)))
    export_tree(out, scene, DARK if options.theme == "dark" else LIGHT)
