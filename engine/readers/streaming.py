"""Reads any data a batch at a time, so that plain text of any length passes through in constant memory."""

import io
from collections.abc import Buffer, Iterator, Sequence
from dataclasses import replace
from itertools import batched, pairwise
from typing import IO, cast

import numpy as np

from ...kernels.graph import cuts_of
from ..data.splits import members
from ..data.trees import Treebank
from ..decoding import decode_lines
from ..errors import InputError, Message, Option
from ..progress import Progress, no_progress
from ..storage import PathLike
from ..text.parser import Parser
from ..text.sentences import parse_sentences
from .contents import facts_about
from .files import HEAD_LINES, File
from .forms import FORMS, form_by_suffix, form_of
from .importing import Imported, import_survey, tell
from .options import ReadOptions
from .places import STANDARD_INPUT, is_collection, opened, read_rest, source_name
from .records import Record, as_written, cut_records, parse_records
from .remembered import as_the_window_read
from .survey import Survey, survey, survey_files

_LINES_AT_ONCE = 2000
_NODES_AT_ONCE = 50_000
_START_BYTES = 2**20  # from which the form and the encoding of a stream are judged
_NO_SPLITS = "It has no splits, so all of it is read."


def stream(
    data: PathLike,
    options: ReadOptions,
    split: str | None = None,
    parser: Parser | None = None,
    whole_lines: bool = False,
    progress: Progress = no_progress,
    text_only: bool = False,
) -> Iterator[Imported]:
    """Anything but plain text is read whole first, so that every bad line is listed.

    The batches of a table share out all its rows, in order. With `text_only`, no label can be at fault.
    """
    options = as_the_window_read(data, options)
    if options.my_labels and whole_lines:
        cause = "your labels are for single sentences, so "
        raise InputError(Message(cause, Option("my_labels"), " cannot go with ", Option("whole_lines")))
    text_only = text_only and not options.my_labels  # which are stored under the file's scale
    if options.my_labels or (data != STANDARD_INPUT and is_collection(data)):
        yield from _batches(survey(data, options, progress, text_only), split, parser, whole_lines, progress)
        return
    source = source_name(data)
    with opened(data) as file:
        start, first_lines = _read_start(file)
        sample = File(source, first_lines, options.encoding)
        if _is_plain_text(sample, options):
            tell(source, facts_about(sample, FORMS["text"], options) + ([_NO_SPLITS] if split else []))
            lines = decode_lines(io.BufferedReader(_Resumed(start, file)), source, sample.encoding)
            records = (Record.of_line(source, number, line) for number, line in enumerate(lines, 1))
            for some in batched(records, 1 if file.isatty() else _LINES_AT_ONCE):
                yield _parsed(some, options, parser, whole_lines)
            return
        whole = File(source, read_rest(file, data, start), options.encoding)
    found = survey_files([whole], source, options, progress, text_only)
    yield from _batches(found, split, parser, whole_lines, progress)


def read_batches(
    data: PathLike,
    options: ReadOptions,
    split: str | None,
    parser: Parser | None,
    whole_lines: bool,
    reparse: bool,
    progress: Progress,
    text_only: bool = False,
) -> Iterator[Imported]:
    """As `stream` does, while logging what was understood and skipped."""
    for batch in stream(data, options, split, parser, whole_lines, progress, text_only):
        batch.tell()
        yield batch._replace(trees=reparsed(batch.trees, parser)) if reparse else batch


def reparsed(trees: Treebank, parser: Parser | None) -> Treebank:
    """Each sentence keeps its own gold label. Its phrases are new, and have none."""
    old = list(trees)
    new = parse_sentences([tree.tokens for tree in old], parser)
    kept = [replace(tree, labels=(*tree.labels[:-1], was.labels[-1])) for tree, was in zip(new, old, strict=True)]
    return replace(Treebank.of(kept, trees.classes), source=trees.source, written=trees.written)


class _Resumed(io.RawIOBase):
    """A stream with its start put back, since a pipe cannot be rewound."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self._start = io.BytesIO(start)
        self._rest = cast(io.BufferedIOBase, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        return self._start.readinto(buffer) or self._rest.readinto1(buffer)


def _read_start(file: IO[bytes]) -> tuple[bytes, bytes]:
    """Its first bytes, and the whole lines among them. A pipe or a keyboard is not waited on for more than it takes."""
    wanted = 1 if file.isatty() else HEAD_LINES
    start = file.read(_START_BYTES) if file.seekable() and not file.isatty() else b""
    if 0 < len(start) < _START_BYTES:
        return start, start
    while len(start) < _START_BYTES and sum(1 for line in start.splitlines() if line.strip()) < wanted:
        if not (piece := cast(io.BufferedIOBase, file).read1(_START_BYTES)):
            return start, start
        start += piece
    # An even length ends between two characters of UTF-16 too, whichever of its bytes comes first.
    line_end = max(start.rfind(b"\n"), start.rfind(b"\r"))
    return start, start[: (line_end + 1) // 2 * 2]


def _is_plain_text(sample: File, options: ReadOptions) -> bool:
    settled = options.form or form_by_suffix(sample.suffix)
    return bool(settled or sample.content) and form_of(sample, options) is FORMS["text"]


def _parsed(records: Sequence[Record], options: ReadOptions, parser: Parser | None, whole_lines: bool) -> Imported:
    cut, problems = cut_records(records, no_progress)
    options.refuse_unless_skipping(problems)
    parsed = parse_records(cut, parser, whole_lines, no_progress)
    trees = Treebank.of([tree for _, tree in parsed], options.classes or 5)
    trees = replace(trees, source=records[0].source, written=as_written(parsed))
    return Imported(trees, [record for record, _ in parsed], skipped=problems)


def _batches(
    found: Survey, split: str | None, parser: Parser | None, whole_lines: bool, progress: Progress
) -> Iterator[Imported]:
    whole = import_survey(found, parser, progress, scale_matters=False, whole_lines=whole_lines)
    whole.tell()
    rows = whole.table.rows if whole.table else []
    if split and whole.trees.splits:
        places = [place for place, row in enumerate(rows) if row.split == split]
        whole = _part(whole, members(whole.trees.splits, split, found.source).tolist(), places)
    elif split:
        tell(found.source, [_NO_SPLITS])
    rows = whole.table.rows if whole.table else []
    first_row = 0
    for first, end in pairwise(cuts_of(whole.trees.starts, _NODES_AT_ONCE).tolist()):
        # A batch has the rows up to the next one's first tree.
        end_row = (whole.records[end].row or 0) if end < len(whole.records) else len(rows)
        yield _part(whole, range(first, end), range(first_row, end_row))
        first_row = end_row


def _part(whole: Imported, trees: Sequence[int], rows: Sequence[int]) -> Imported:
    # Sentences that the user added come last, and have no record.
    records = [whole.records[place] for place in trees if place < len(whole.records)]
    table = whole.table
    if table:
        new_places: dict[int | None, int] = {old: new for new, old in enumerate(rows)}
        records = [record._replace(row=new_places[record.row]) for record in records]
        table = table._replace(rows=[table.rows[place] for place in rows])
    return Imported(whole.trees.take(np.array(trees, np.intp)), records, table, text_column=whole.text_column)
