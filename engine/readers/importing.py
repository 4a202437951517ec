"""Turns a survey into a treebank, parsing whatever has no brackets."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..data.overlap import overlap_note
from ..data.scales import out_of_range
from ..data.splits import splits_of
from ..data.trees import Tree, Treebank
from ..errors import InputError, Message, Problem
from ..labelling.book import LabelBook
from ..progress import Progress, no_progress
from ..storage import PathLike
from ..text.parser import Parser
from ..text.sentences import Pieces
from .options import ReadOptions
from .own_table import OwnTable
from .places import lasting_name
from .records import Record, as_written, cut_records, parse_records
from .remembered import as_the_window_read
from .survey import NO_TEXT, Survey, describe_left_out, survey
from .tables import Table

_log = logging.getLogger("sentree")


class Imported(NamedTuple):
    trees: Treebank
    records: Sequence[Record] = ()  # where each tree came from, unless they were all bracketed
    table: Table | None = None  # if they came from one; `own_table` serves for any data
    notes: Sequence[str] = ()  # what was understood, and done on the user's behalf
    skipped: Sequence[Problem] = ()  # bad lines
    left_out: Sequence[Problem] = ()  # rows that hold nothing to read
    text_column: int = 0  # of the table

    def own_table(self, trees: Treebank | None = None) -> OwnTable:
        """The user's table with all its rows, or else a column of the texts.

        `trees` are these and then any that the user has added, each of which gets a row at the end.
        """
        trees = self.trees if trees is None else trees
        if self.table is None:
            return OwnTable(["text"], [[text] for text in trees.texts_as_written()], range(len(trees)))
        columns = self.table.header or self.table.columns
        rows = [row.cells for row in self.table.rows]
        places = [record.row for record in self.records if record.row is not None]
        for tree in trees[len(places) :]:
            places.append(len(rows))
            rows.append([tree.text if column == self.text_column else "" for column in range(len(columns))])
        return OwnTable(columns, rows, places)

    def tell(self) -> None:
        tell_skipped(self.skipped)
        tell(self.trees.source, self.notes)


def tell(source: str, notes: Sequence[str]) -> None:
    if notes:
        _log.warning("%s: %s", source, " ".join(notes))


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
    found: Survey,
    parser: Parser | None = None,
    progress: Progress = no_progress,
    scale_matters: bool = True,
    whole_lines: bool = False,
) -> Imported:
    if unsettled := found.question or (found.doubt if scale_matters else ""):
        raise InputError(Message(f"{found.source}: ", unsettled))
    cut, problems = cut_records(found.records, progress)
    # Such as a cell with only an invisible character in it.
    wordless = [Problem(record.source, record.line, NO_TEXT) for record, pieces in cut if not pieces]
    off_scale = _off_scale(cut, found.classes)
    problems = sorted([*found.problems, *problems, *off_scale.values()])
    cut = [(record, pieces) for record, pieces in cut if pieces and record not in off_scale]
    good = len(found) if found.bracketed else len(cut)
    if not (good or problems):
        problems = [Problem(found.source, 1, "empty: there is no text in it, or in the column chosen")]
    found.options.refuse_unless_skipping(problems, good)
    notes = [*found.facts, f"{found.tally}.", *describe_left_out(wordless)] if found.facts else []
    records = []
    if found.bracketed:
        trees = found.bracketed.trees
    else:
        parsed = parse_records(cut, parser, whole_lines, progress)
        records = [record for record, _ in parsed]
        trees = replace(
            Treebank.of([tree for _, tree in parsed], found.classes),
            source=found.source,
            splits=splits_of([record.split for record in records]),
            written=as_written(parsed),
        )
        if not all(record.is_tree for record in records):
            notes.append("The text was parsed, so the brackets are the parser's.")
    if found.options.my_labels:
        trees = with_my_labels(trees)
    left_out = sorted([*found.left_out, *wordless])
    return Imported(trees, records, found.table, notes, problems, left_out, found.chosen.text if found.chosen else 0)


def with_my_labels(trees: Treebank) -> Treebank:
    """With the labels that were made in the window for the file that these trees came from."""
    book = LabelBook(trees, lasting_name(trees.source))
    book.load()
    _log.warning("%s: %s", trees.source, book.summary or "You have made no labels for it in the window.")
    return book.trees


def split_overlap(trees: Treebank) -> str:
    """Empty unless the train split shares sentences with another."""
    others = {name: trees.split(name) for name in trees.splits if name != "train"}
    return overlap_note(trees.split("train"), others) if "train" in trees.splits else ""


def _off_scale(cut: Sequence[tuple[Record, Pieces]], classes: int) -> dict[Record, Problem]:
    problems = {}
    for record, pieces in cut:
        highest = max((max(piece.labels) for piece in pieces if isinstance(piece, Tree)), default=0)
        if highest >= classes:
            problems[record] = Problem(record.source, record.line, out_of_range(highest, classes))
    return problems
