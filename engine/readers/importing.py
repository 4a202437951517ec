"""Turns a survey into a treebank, parsing whatever has no brackets."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from ..data.overlap import overlap_note
from ..data.scales import out_of_range
from ..data.splits import splits_of
from ..data.trees import Tree, Treebank
from ..errors import InputError, Problem
from ..labelling.book import LabelBook
from ..progress import Progress, no_progress
from ..storage import PathLike
from ..text.parser import Parser
from ..text.sentences import Pieces, is_one_tree
from ..text.written import sentences_as_written
from .options import ReadOptions
from .places import lasting_name
from .records import Record, cut_records, parse_records
from .remembered import as_the_window_read
from .survey import Survey, survey

_log = logging.getLogger("sentree")


class Imported(NamedTuple):
    trees: Treebank
    records: Sequence[Record] = ()  # where each tree came from, unless they were all bracketed
    columns: Sequence[str] = ()
    notes: Sequence[str] = ()  # what was understood, and done on the user's behalf
    skipped: Sequence[Problem] = ()

    def tell(self) -> None:
        tell_skipped(self.skipped)
        if self.notes:
            _log.warning("%s: %s", self.trees.source, " ".join(self.notes))


def tell_skipped(problems: Sequence[Problem]) -> None:
    for problem in problems:
        _log.warning("Skipped %s", problem)


def read_treebank(
    data: PathLike,
    split: str | None = None,
    *,
    parser: Parser | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Treebank:
    """Reads trees, a table or text, from a file, a folder or zip of splits, `sample` or `sst`.

    `options` are fields of `ReadOptions`. With `split`, returns only that part. Raises `InputError`, listing every
    bad line, and logs what it understood.
    """
    found = survey(data, as_the_window_read(data, ReadOptions(**options)), progress)
    imported = import_survey(found, parser, progress)
    imported.tell()
    return imported.trees.split(split) if split else imported.trees


def import_survey(
    found: Survey, parser: Parser | None = None, progress: Progress = no_progress, scale_matters: bool = True
) -> Imported:
    if unsettled := found.question or (found.doubt if scale_matters else ""):
        raise InputError(f"{found.source}: {unsettled}")
    cut, problems = cut_records(found.records, progress)
    problems = sorted([*found.problems, *problems, *_off_scale(cut, found.classes)])
    bad = {problem[:2] for problem in problems}
    cut = [(record, pieces) for record, pieces in cut if record[:2] not in bad]
    good = len(found) if found.bracketed else sum(bool(pieces) for _, pieces in cut)
    if not (good or problems):
        problems = [Problem(found.source, 1, "empty: there is no text in it, or in the column chosen")]
    found.options.refuse_unless_skipping(problems, good)
    notes = [*found.facts, f"{found.tally}."] if found.facts else []
    records = []
    if found.bracketed:
        trees = found.bracketed.trees
    else:
        parsed = parse_records(cut, parser, progress)
        records = [record for record, _ in parsed]
        trees = Treebank.of([tree for _, tree in parsed], found.classes)
        trees = replace(
            trees,
            source=found.source,
            splits=splits_of([record.split for record in records]),
            written=_as_written(parsed),
        )
        if any(isinstance(piece, list) for _, pieces in cut for piece in pieces):
            notes.append("The text was parsed, so the brackets are the parser's.")
    if found.options.my_labels:
        trees = with_my_labels(trees)
    return Imported(trees, records, found.columns, notes, problems)


def with_my_labels(trees: Treebank) -> Treebank:
    """With the labels that were made in the window for the file that these trees came from."""
    book = LabelBook(trees, lasting_name(trees.source))
    book.load()
    _log.warning("%s: %s", trees.source, book.summary or "You have made no labels for it in the window.")
    return book.trees


def _as_written(parsed: Sequence[tuple[Record, Tree]]) -> list[str]:
    written = []
    for (_, _, text), pairs in groupby(parsed, key=lambda pair: pair[0][:3]):
        trees = [tree for _, tree in pairs]
        if is_one_tree(text):
            written += [tree.text for tree in trees]  # its brackets hold labels, which may change
        else:
            written += sentences_as_written(text, [tree.tokens for tree in trees])
    return written


def split_overlap(trees: Treebank) -> str:
    """Empty unless the train split shares sentences with another."""
    others = {name: trees.split(name) for name in trees.splits if name != "train"}
    return overlap_note(trees.split("train"), others) if "train" in trees.splits else ""


def _off_scale(cut: Sequence[tuple[Record, Pieces]], classes: int) -> list[Problem]:
    highest = ((one, max(piece.labels)) for one, pieces in cut for piece in pieces if isinstance(piece, Tree))
    return [Problem(one.source, one.line, out_of_range(label, classes)) for one, label in highest if label >= classes]
