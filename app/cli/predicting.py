"""The commands that take text or trees, from a file or a pipe: predict and convert."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice, repeat
from typing import NamedTuple

from tqdm import tqdm

from ...engine import InputError, Model, Prediction, Treebank, format_tree, load_model, load_parser, parse_trees
from ...engine.analysis.inspection import inspect_each
from ...engine.text.parser import Parser, bundled_parser
from ...engine.text.sentences import looks_like_trees, parse_lines
from ...engine.treebank.sources import is_collection, join_lines, locate, read_lines
from .console import prepare, read_trees
from .formats import FORMATS, Result

_LINES_AT_ONCE = 2000
_NODES_AT_ONCE = 50_000


class _Part(NamedTuple):
    trees: Treebank
    lines: Iterable[int | None]  # of text, where each tree came from


def read_parts(options: Namespace) -> Iterator[_Part]:
    """Text streams through in constant memory. Trees are read whole first, so that every bad line is listed."""
    parser = load_parser(options.parser) if options.parser else None
    with ExitStack() as stack:
        if options.data != "-" and is_collection(options.data):
            trees = read_trees(options, options.split)
        else:
            source = "standard input" if options.data == "-" else options.data
            try:
                file = sys.stdin.buffer if options.data == "-" else stack.enter_context(locate(options.data).open("rb"))
            except OSError as error:
                raise InputError(f"{source}: {error.strerror}") from error
            lines, head = read_lines(file, source, options.encoding), []
            for line in lines:
                head.append(line)
                if line.strip():
                    break
            if head and head[-1].strip() and (options.text or not looks_like_trees(head[-1])):
                prepare("cpu")
                at_once = 1 if file.isatty() else _LINES_AT_ONCE
                for batch in parse_lines(chain(head, lines), source, at_once, parser, options.whole_lines):
                    yield _Part(Treebank.of([tree for _, tree in batch]), [line for line, _ in batch])
                return
            trees = parse_trees(join_lines(chain(head, lines), source), classes=options.classes, source=source)
    for some in trees.batches(_NODES_AT_ONCE):
        yield _Part(_reparsed(some, parser) if options.reparse else some, repeat(None))


def _reparsed(trees: Treebank, parser: Parser | None) -> Treebank:
    """Each sentence keeps its own gold label. Its phrases are new, and have none."""
    prepare("cpu")
    old = list(trees)
    new = (parser or bundled_parser()).parse([tree.tokens for tree in old])
    kept = [replace(tree, labels=(*tree.labels[:-1], was.labels[-1])) for tree, was in zip(new, old, strict=True)]
    return replace(Treebank.of(kept, trees.classes), source=trees.source)


def _results(options: Namespace, model: Model) -> Iterator[Result]:
    for trees, lines in read_parts(options):
        prepare(options.device)
        found: Iterable[Prediction]
        if options.states:
            if trees.labels.max(initial=-1) >= 0:
                model.check_scale(trees)
            found = inspect_each(model, trees, device=options.device)
        else:
            found = model.predict(trees, device=options.device, threads=options.threads)
        for prediction, line in zip(found, lines, strict=False):
            yield Result(prediction, line, model.unknown_words(prediction.tree))
        sys.stdout.flush()


def predict(options: Namespace) -> None:
    if options.states and options.format not in (None, "jsonl"):
        raise InputError("--states needs --format jsonl")
    model = load_model(options.model)
    results = _results(options, model)
    first = list(islice(results, 1))  # so that bad input is refused before even a header is written
    # A bar would tangle with results on the same terminal, and short jobs need none.
    shown = tqdm(chain(first, results), unit=" sentences", delay=2, leave=False, disable=sys.stdout.isatty() or None)
    FORMATS[options.format or ("jsonl" if options.states else "text")](shown, model.classes, sys.stdout)


def convert(options: Namespace) -> None:
    sys.stdout.writelines(f"{format_tree(tree)}\n" for trees, _ in read_parts(options) for tree in trees)
