"""The short commands."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from ...engine import InputError, download_treebank, evaluate, format_tree, inspect, load_model, parse_trees
from ...engine.analysis.inspection import default_loss, inspect_each, root_loss
from ...engine.analysis.metrics import BINARY_RULE, TITLES
from ...engine.storage import check_writable
from ...engine.treebank.download import SIZE
from ...engine.treebank.sources import locate
from ..display import start_qt
from .console import prepare, read_trees, say
from .formats import FORMATS


def open_window(options: Namespace) -> None:
    if options.path and not locate(options.path).exists():
        raise InputError(f"{options.path}: there is no such file, folder or command; see `sentree --help`")
    application = start_qt(on_screen=True)
    from ..window.launch import launch

    launch(application, options)


def download(options: Namespace) -> None:
    with tqdm(total=SIZE, unit="B", unit_scale=True, desc="Downloading", leave=False) as bar:

        def progress(done: int, _total: int) -> None:
            bar.update(done - bar.n)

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


def predict(options: Namespace) -> None:
    if options.states and options.format not in (None, "jsonl"):
        raise InputError("--states needs --format jsonl")
    model, trees = load_model(options.model), read_trees(options, options.split)
    if options.states:
        model.check_scale(trees)
    prepare(options.device)
    results = (
        inspect_each(model, trees, device=options.device)
        if options.states
        else model.predict(trees, device=options.device, threads=options.threads)
    )
    # A bar would tangle with results on the same terminal, and short jobs need none.
    shown = tqdm(results, total=len(trees), unit="tree", delay=1, leave=False, disable=sys.stdout.isatty())
    FORMATS[options.format or ("jsonl" if options.states else "text")](shown, model.classes, sys.stdout)


def convert(options: Namespace) -> None:
    sys.stdout.writelines(f"{format_tree(tree)}\n" for tree in read_trees(options, options.split))


def render(options: Namespace) -> None:
    if options.data.lstrip().startswith("(") and not os.path.exists(options.data):  # noqa: PTH110 (Path's raises on long names)
        trees = parse_trees(options.data, classes=options.classes, source="the tree")
    else:
        trees = read_trees(options, options.split)
    if not 1 <= options.tree <= len(trees):
        raise InputError(f"{trees.source}: --tree must be from 1 to {len(trees)}")
    check_writable(options.out)
    start_qt(on_screen=False)
    from ..drawing.export import export_tree, figure_format
    from ..drawing.palette import DARK, LIGHT

    figure_format(Path(options.out))
    tree, inspection = trees[options.tree - 1], None
    if options.colour != "gold" or options.chain:
        model = load_model(options.model)
        if options.colour == "error":
            model.check_scale(trees)
        prepare(options.device)
        loss = (root_loss if options.chain else default_loss)(model.classes, tree, trees.classes)
        inspection = inspect(model, tree, loss, chain=options.chain, device=options.device)
        if options.chain and inspection.chain is None:
            raise InputError(f"--chain needs a recurrent model, such as lstm, not the {model.title}")
    theme = DARK if options.theme == "dark" else LIGHT
    export_tree(Path(options.out), tree, trees.classes, inspection, options.colour, theme)
