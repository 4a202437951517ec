"""What a file holds, as far as can be told without parsing its sentences. The user may look, and correct it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import PurePath

from ..data.bracketed import Bracketed, Part, read_brackets
from ..data.scales import MAX_CLASSES, USUAL_CLASSES, class_names
from ..data.trees import UNLABELLED
from ..decoding import lines_of
from ..errors import InputError, Message, Option, Problem
from ..progress import Progress, no_progress
from ..storage import PathLike
from ..text.sentences import is_one_tree
from .columns import LABELS, TEXT, describe_column
from .contents import Contents, facts_about, is_original_layout, read_contents
from .files import File
from .forms.form import Brackets, PlainText
from .headers import lines_named
from .labels import Scale, read_scale
from .options import NO_COLUMN, ReadOptions
from .original import read_original
from .places import SPLIT_WORDS, read_files, source_name
from .records import Record
from .tables import Grid, Table, stacked
from .tag_files import sentences_table
from .text_columns import TextColumns, choose_text_columns

NO_TEXT = "no text"
_MOST_CLASSES_NAMED = 12


@dataclass
class Survey:
    """It has `bracketed` trees, or else `records` to parse.

    Each row of its `table` is in exactly one of `records`, `left_out` and `problems`.
    """

    source: str
    form: str
    options: ReadOptions
    classes: int = USUAL_CLASSES
    bracketed: Bracketed | None = None
    records: list[Record] = field(default_factory=list)
    table: Table | None = None  # of all its files together
    columns: Sequence[str] = ()  # of its first file
    chosen: TextColumns | None = None  # likewise
    facts: list[str] = field(default_factory=list)  # what was understood; none for a clean file of sentiment trees
    left_out: list[Problem] = field(default_factory=list)  # rows that hold nothing to read
    problems: list[Problem] = field(default_factory=list)  # lines that cannot be read
    question: str = ""  # what the user must settle before anything can be read
    doubt: str = ""  # and what before the labels can be relied on
    text_only: bool = False

    def __len__(self) -> int:
        return len(self.bracketed.trees if self.bracketed else self.records)

    @property
    def root_labels(self) -> list[int]:
        if self.bracketed:
            return self.bracketed.trees.labels[self.bracketed.trees.roots].tolist()  # type: ignore[no-any-return]
        return [record.label for record in self.records]

    @property
    def tally(self) -> str:
        """How many there are of each class."""
        unit = "line"
        if self.bracketed:
            unit = "tree"
        elif self.table:
            unit = "record"
        total = f"1 {unit}" if len(self) == 1 else f"{len(self):,} {unit}s"
        if self.text_only:
            return total
        counts = Counter(self.root_labels)
        names = (*class_names(self.classes), "unlabelled")
        some = sorted(counts, key=lambda label: label % len(names))[:_MOST_CLASSES_NAMED]
        return f"{total}: " + ", ".join(f"{counts[label]:,} {names[label]}" for label in some)


def survey(data: PathLike, options: ReadOptions, progress: Progress = no_progress, text_only: bool = False) -> Survey:
    """With `text_only`, nothing in a table's labels or splits can be at fault."""
    return survey_files(read_files(data, options.encoding), source_name(data), options, progress, text_only)


def survey_files(
    files: Sequence[File], source: str, options: ReadOptions, progress: Progress = no_progress, text_only: bool = False
) -> Survey:
    found = Survey(source, "trees", options, options.classes or USUAL_CLASSES, text_only=text_only)
    if is_original_layout(files):
        _add_trees(found, read_original(files, source, options.classes, progress))
        found.facts.append(f"The treebank's original layout, with its scores cut into {found.classes} equal steps.")
        return found
    read = _of_one_kind([read_contents(file, options) for file in files], source)
    found.form = read[0].form.name
    for file, form, _ in read:
        found.facts += [fact for fact in facts_about(file, form, options) if fact not in found.facts]
    match read[0].content:
        case Brackets(_, classes, fact):
            parts = [
                Part(file.name, content.text, file.split) for file, _, content in read if isinstance(content, Brackets)
            ]
            classes = MAX_CLASSES if text_only else options.classes or classes
            _add_trees(found, read_brackets(parts, source, classes, progress))
            found.facts += filter(None, [fact])
        case PlainText():
            for file, _, content in read:
                assert isinstance(content, PlainText)
                lines = enumerate(lines_of(content.text), 1)
                found.records += [Record.of_line(file.name, *line, file.split) for line in lines if line[1].strip()]
            found.facts.append("Plain text, with no labels.")
        case Grid():
            tables = [_table(one, options) for one in read]
            try:
                _add_tables(found, tables, read)
            except InputError as error:
                found.question = error.text
    return found


def describe_left_out(left_out: Sequence[Problem]) -> list[str]:
    facts = []
    in_order = sorted(left_out, key=lambda row: (row.source, row.cause, row.line))
    for (source, cause), rows in groupby(in_order, key=lambda row: (row.source, row.cause)):
        lines = [row.line for row in rows]
        facts.append(f"Left out {len(lines):,} with {cause}: {PurePath(source).name}, {lines_named(lines)}.")
    return facts


def _of_one_kind(read: Sequence[Contents], source: str) -> Sequence[Contents]:
    if len({type(one.content) for one in read}) == 1:
        return read
    if empty := [one.file.name for one in read if one.form.is_text and not one.file.head]:
        raise InputError(problems=[Problem(name, 1, "empty: there is no text in it") for name in empty])
    kinds = ", ".join(one.form.title for one in read)
    raise InputError(Message(f"{source}: its splits are of different kinds: {kinds}; name one with ", Option("form")))


def _add_trees(found: Survey, bracketed: Bracketed) -> None:
    found.bracketed = bracketed
    found.classes = bracketed.trees.classes
    found.problems = bracketed.problems
    if bracketed.tagged:
        found.facts.append("Penn trees: their tags and traces are dropped, and no node has a label.")
    if bracketed.reshaped:
        found.facts.append(f"{bracketed.reshaped:,} of the trees were made binary; the added nodes have no label.")


def _table(read: Contents, options: ReadOptions) -> Table:
    if isinstance(read.content, Grid) and read.content.token_per_row:
        return sentences_table(read, options)
    return read.table((TEXT, LABELS), options)


def _add_tables(found: Survey, tables: Sequence[Table], read: Sequence[Contents]) -> None:
    """Each table has its own columns, since a test split often lacks the labels. All share one scale."""
    found.columns = tables[0].columns
    found.problems = [problem for table in tables for problem in table.problems]
    if not any(table.sound_rows for table in tables):
        found.problems = found.problems or [Problem(tables[0].name, 1, "empty: there are no rows in it")]
        return
    chosen = [
        choose_text_columns(table, _options_for(found, one, table)) for table, one in zip(tables, read, strict=True)
    ]
    scale = _scale_of_trees(tables, chosen, found)
    if scale:
        chosen = [columns._replace(label=None) for columns in chosen]
    found.chosen = chosen[0]
    scale = scale or _scale_of_labels(tables, chosen, _options_for(found, read[0], tables[0]))
    found.classes = scale.classes
    found.doubt = scale.doubt
    found.facts += [*tables[0].facts, *_describe(tables[0], chosen[0], scale, found.text_only)]
    for table in tables[1:]:
        name = PurePath(table.name).name
        found.facts += [Message(f"{name}: ", fact) for fact in table.facts if fact not in tables[0].facts]
    tables = [_with_splits(*one, read[place].file.split) for place, one in enumerate(zip(tables, chosen, strict=True))]
    first_row = 0
    for table, columns in zip(tables, chosen, strict=True):
        _add_rows(found, table, columns, scale, first_row)
        first_row += len(table.rows)
    found.table = stacked(tables)
    found.facts += describe_left_out(found.left_out)
    found.problems.sort()


def _options_for(found: Survey, read: Contents, table: Table) -> ReadOptions:
    options = found.options
    grid = read.content
    assert isinstance(grid, Grid)
    if grid.token_per_row:
        return ReadOptions(label_column=NO_COLUMN, classes=options.classes)  # its columns are chosen already
    wanted = (options.label_column or "").strip().casefold()
    has_labels = wanted.isdecimal() or wanted in map(str.casefold, table.columns)
    if found.text_only or (wanted and not has_labels and read.file.split == "test"):
        return replace(options, label_column=NO_COLUMN, labels=None)
    if options.labels or (options.classes and "labels" not in grid.implied):
        return options
    return replace(options, **grid.implied)


def _scale_of_trees(tables: Sequence[Table], chosen: Sequence[TextColumns], found: Survey) -> Scale | None:
    """Trees that have labels bring their own scale, and need no column of labels."""
    texts = [
        row.cells[columns.text]
        for table, columns in zip(tables, chosen, strict=True)
        if columns.holds_trees
        for row in table.sound_rows
    ]
    brackets = "\n".join(text.replace("\n", " ").strip() for text in texts if is_one_tree(text))
    trees = read_brackets([Part("", brackets)], "", MAX_CLASSES if found.text_only else found.options.classes).trees
    return Scale(trees.classes, {}, "") if trees.has_labels else None


def _scale_of_labels(tables: Sequence[Table], chosen: Sequence[TextColumns], options: ReadOptions) -> Scale:
    """Rows with no text count too: a 0 in one of them shows where the scale starts."""
    cells = []
    name = ""
    for table, columns in zip(tables, chosen, strict=True):
        if columns.label is not None:
            cells += [row.cells[columns.label] for row in table.sound_rows]
            name = name or (table.columns[columns.label] if table.header else "")
    if options.labels and not cells:
        raise InputError(Message("no column is known to hold those labels; choose one with ", Option("label_column")))
    return read_scale(cells, name, options)


def _describe(table: Table, columns: TextColumns, scale: Scale, text_only: bool) -> list[str]:
    facts = [f"The text is {describe_column(table, columns.text)}."]
    if text_only:
        return facts
    if columns.label is not None:
        place = describe_column(table, columns.label)
        facts.append(f"The labels are {place}, in {scale.classes} classes: {scale.description}.")
    elif not scale.description:
        facts.append(f"It holds trees, whose labels have {scale.classes} classes.")
    elif len(table.columns) > 1:
        facts.append(Message("No column is read as labels; ", Option("label_column"), " names one."))
    else:
        facts.append("No column is read as labels.")
    if columns.split is not None:
        facts.append(f"The splits are {describe_column(table, columns.split)}.")
    return facts


def _with_splits(table: Table, columns: TextColumns, split: str) -> Table:
    """A file's own split wins over a column."""
    if split:
        return table._replace(rows=[row._replace(split=split) for row in table.rows])
    if columns.split is None:
        return table
    splits = [SPLIT_WORDS.get(row.cells[columns.split].strip().casefold(), "") for row in table.rows]
    return table._replace(rows=[row._replace(split=own) for row, own in zip(table.rows, splits, strict=True)])


def _add_rows(found: Survey, table: Table, columns: TextColumns, scale: Scale, first_row: int) -> None:
    for place, row in enumerate(table.rows, first_row):
        if row.fault:
            continue  # it is among the problems already
        text = row.cells[columns.text]
        if row.remark or not text.strip():
            found.left_out.append(Problem(table.name, row.line, row.remark or NO_TEXT))
            continue
        label = UNLABELLED if columns.label is None else scale.meanings[row.cells[columns.label]]
        if isinstance(label, str):
            found.problems.append(Problem(table.name, row.line, label))
        elif columns.split is not None and not row.split and not found.text_only:
            found.problems.append(Problem(table.name, row.line, "its split is not train, dev or test"))
        else:
            is_tree = columns.holds_trees and is_one_tree(text)
            found.records.append(Record(table.name, row.line, text, label, row.split, place, is_tree))
