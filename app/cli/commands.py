"""The short commands."""

import json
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
    evaluate,
    inspect,
    load_model,
    load_parser,
    parse_trees,
    write_graphml,
)
from ...engine.analysis.inspection import default_loss, root_loss
from ...engine.analysis.metrics import BINARY_RULE, TITLES
from ...engine.storage import check_writable
from ...engine.text.sentences import looks_like_trees, parse_as_one
from ...engine.treebank.sources import NAMED_TREEBANKS, locate
from ..display import start_qt
from ..drawing.colouring import EXPLAINERS, Scene
from ..drawing.palette import DARK, LIGHT
from .console import prepare, progress_bar, read_trees, say
from .predicting import read_parts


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


def evaluate_model(options: Namespace) -> None:
    model, trees = load_model(options.model), read_trees(options, options.split or "test")
    model.check_scale(trees)
    if trees.labels.max() < 0:
        raise InputError(f"{trees.source}: no node has a label, so there is nothing to score")
    prepare(options.device)
    scores = evaluate(model, trees, device=options.device, threads=options.threads)._asdict()
    if options.json:
        counts = {name: accuracy._asdict() for name, accuracy in scores.items()}
        percents = {name: accuracy.percent for name, accuracy in scores.items()}
        print(json.dumps({**percents, "counts": counts, "trees": len(trees), "binary_rule": BINARY_RULE}))
        return
    for name, accuracy in scores.items():
        print(f"{TITLES[name]:<18}{accuracy!s:>7}  {accuracy.correct:>7,} of {accuracy.total:,}")
    print(f"Binary: {BINARY_RULE}.")


def _tree_to_render(options: Namespace) -> tuple[Tree, int]:
    """The tree, and how many classes its labels have."""
    given = options.data
    # One word with a dot or slash inside it is far likelier a mistyped file name than a sentence.
    if given in ("-", *NAMED_TREEBANKS) or os.path.exists(given) or re.fullmatch(r"\S*[./\\]\w+", given):  # noqa: PTH110
        trees = chain.from_iterable(((tree, part.classes) for tree in part) for part, _ in read_parts(options))
        for found in islice(trees, max(options.tree - 1, 0), max(options.tree, 0)):
            return found
        raise InputError(f"{given}: it has no tree number {options.tree}; they count from 1")
    if looks_like_trees(given):
        parsed = parse_trees(given, classes=options.classes, source="the tree")
        return parsed[0], parsed.classes
    prepare("cpu")
    return parse_as_one([given], load_parser(options.parser) if options.parser else None)[0], 5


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
