"""What commands share: reading the trees they are given, and talking on standard error."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ...engine import Treebank, parse_trees, read_treebank
from ...engine.progress import Progress
from ...engine.readiness import choose_device, kernels_compiled, load_kernels
from ...engine.treebank.sources import read_text


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Yields a function to call with the share that is done."""
    with tqdm(total=1.0, desc=title, leave=False, bar_format="{l_bar}{bar}| {remaining}", disable=None) as bar:

        def progress(share: float) -> None:
            bar.update(share - bar.n)

        yield progress


def read_trees(options: Namespace, split: str | None = None) -> Treebank:
    """A single file has no splits to choose among, so it is taken whole."""
    if options.data == "-":
        text = read_text(sys.stdin.buffer, "standard input", options.encoding)
        return parse_trees(text, classes=options.classes, source="standard input")
    trees = read_treebank(options.data, classes=options.classes, encoding=options.encoding)
    return trees.split(split) if split and trees.splits else trees


def prepare(device: str) -> None:
    """Explains the one long wait there is."""
    if choose_device(device).backend == "cpu" and not kernels_compiled():
        say("Compiling for this processor. This happens once and takes about half a minute.")
        load_kernels()
