"""Reads any data a batch at a time, so that plain text of any length passes through in constant memory."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import reduce
from itertools import chain, count, islice, takewhile

import numpy as np

from ...kernels.graph import cuts_of
from ..data.bracketed import Part
from ..data.edits import join
from ..data.trees import Tree, Treebank
from ..decoding import Decoder, check_size
from ..errors import InputError
from ..progress import Progress, no_progress
from ..storage import PathLike
from ..text.parser import Parser, bundled_parser
from .forms import HEAD_LINES, form_of
from .importing import Imported, import_survey
from .options import ReadOptions
from .places import STANDARD_INPUT, check_kind, is_collection, locate, source_name
from .records import Record, cut_records, parse_records
from .remembered import as_the_window_read
from .survey import Survey, survey, survey_parts

_LINES_AT_ONCE = 2000
_NODES_AT_ONCE = 50_000


def stream(
    data: PathLike,
    options: ReadOptions,
    split: str | None = None,
    parser: Parser | None = None,
    whole_lines: bool = False,
    progress: Progress = no_progress,
) -> Iterator[Imported]:
    """Anything but plain text is read whole first, so that every bad line is listed."""
    source = source_name(data)
    options = as_the_window_read(data, options)
    if options.my_labels and whole_lines:
        raise InputError("your labels are for single sentences, so --my-labels cannot go with --whole-lines")
    if options.my_labels or (data != STANDARD_INPUT and is_collection(data)):
        yield from _batches(survey(data, options, progress), split, parser, progress)
        return
    check_kind(data)
    try:
        opened = nullcontext(sys.stdin.buffer) if data == STANDARD_INPUT else locate(data).open("rb")
    except OSError as error:
        raise InputError(f"{source}: {error.strerror}") from error
    with opened as file:
        decoder = Decoder(file, source, options.encoding)
        typed = file.isatty()
        lines = decoder.lines()
        head = []
        filled = []
        for line in lines:
            head.append(line)
            filled += [line] * bool(line.strip())
            if len(filled) >= (1 if typed else HEAD_LINES) or len(head) > _LINES_AT_ONCE:
                break
        if (options.form or form_of(source, filled)) == "text":
            records = (Record(source, number, line) for number, line in enumerate(chain(head, lines), 1))
            for some in takewhile(bool, (list(islice(records, 1 if typed else _LINES_AT_ONCE)) for _ in count())):
                yield _parsed(some, options, parser, whole_lines)
            return
        check_size(0 if data == STANDARD_INPUT else locate(data).stat().st_size, source)
        text = "".join(head) + decoder.rest()
    yield from _batches(survey_parts([Part(source, text)], source, options, progress), split, parser, progress)


def read_batches(
    data: PathLike,
    options: ReadOptions,
    split: str | None,
    parser: Parser | None,
    whole_lines: bool,
    reparse: bool,
    progress: Progress,
) -> Iterator[Imported]:
    """As `stream` does, while logging what was understood and skipped."""
    for batch in stream(data, options, split, parser, whole_lines, progress):
        batch.tell()
        yield batch._replace(trees=reparsed(batch.trees, parser)) if reparse else batch


def reparsed(trees: Treebank, parser: Parser | None) -> Treebank:
    """Each sentence keeps its own gold label. Its phrases are new, and have none."""
    old = list(trees)
    new = (parser or bundled_parser()).parse([tree.tokens for tree in old])
    kept = [replace(tree, labels=(*tree.labels[:-1], was.labels[-1])) for tree, was in zip(new, old, strict=True)]
    return replace(Treebank.of(kept, trees.classes), source=trees.source)


def _parsed(records: list[Record], options: ReadOptions, parser: Parser | None, whole_lines: bool) -> Imported:
    cut, problems = cut_records(records, no_progress)
    options.refuse_unless_skipping(problems)
    parsed = parse_records(cut, parser, no_progress)
    if whole_lines:
        by_line: dict[Record, list[Tree]] = {}
        for record, tree in parsed:
            by_line.setdefault(record, []).append(tree)
        parsed = [(record, reduce(join, trees)) for record, trees in by_line.items()]
    trees = Treebank.of([tree for _, tree in parsed], options.classes or 5)
    return Imported(replace(trees, source=records[0].source), [record for record, _ in parsed], skipped=problems)


def _batches(found: Survey, split: str | None, parser: Parser | None, progress: Progress) -> Iterator[Imported]:
    whole = import_survey(found, parser, progress, scale_matters=False)
    whole.tell()
    places = np.arange(len(whole.trees))
    trees = whole.trees
    if split and trees.splits:
        places = trees.splits[split]
        trees = trees.split(split)
    for some in np.split(np.arange(len(trees)), cuts_of(trees.starts, _NODES_AT_ONCE)[1:-1]):
        # Sentences that the user added come last, and have no record.
        records = [whole.records[place] for place in places[some].tolist() if place < len(whole.records)]
        yield Imported(trees.take(some), records, whole.columns)
