"""What a file holds, as far as can be told without parsing its sentences. The user may look, and correct it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath

import numpy as np

from ..data.bracketed import Bracketed, Part, read_brackets
from ..data.scales import class_names
from ..data.trees import UNLABELLED
from ..decoding import lines_of
from ..errors import InputError, Problem
from ..progress import Progress, no_progress
from ..storage import PathLike
from ..text.sentences import is_one_tree
from . import corenlp
from .columns import Columns, choose_columns, is_header
from .forms import form_of, head_of
from .labels import Scale, could_be_label, read_scale
from .options import FORMS, ReadOptions
from .original import read_original
from .places import ORIGINAL_FILES, SPLIT_WORDS, read_parts, source_name
from .records import Record
from .tables import SEPARATORS, Table, read_delimited, read_json_lines

_MOST_NAMED = 12


@dataclass
class Survey:
    """It has `bracketed` trees, or else `records` to parse."""

    source: str
    form: str
    options: ReadOptions
    classes: int = 5
    bracketed: Bracketed | None = None
    records: list[Record] = field(default_factory=list)
    columns: Sequence[str] = ()
    chosen: Columns | None = None
    facts: list[str] = field(default_factory=list)  # what was understood; none for a clean file of sentiment trees
    problems: list[Problem] = field(default_factory=list)  # lines that cannot be read
    question: str = ""  # what the user must settle before anything can be read
    doubt: str = ""  # and what before the labels can be relied on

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
        counts = Counter(self.root_labels)
        names = (*class_names(self.classes), "unlabelled")
        some = sorted(counts, key=lambda label: label % len(names))[:_MOST_NAMED]
        unit = "tree" if self.bracketed else "line" if self.form == "text" else "record"
        return f"{len(self):,} {unit}{'s' * (len(self) != 1)}: " + ", ".join(f"{counts[n]:,} {names[n]}" for n in some)


def survey(data: PathLike, options: ReadOptions, progress: Progress = no_progress) -> Survey:
    return survey_parts(read_parts(data, options.encoding), source_name(data), options, progress)


def survey_parts(parts: Sequence[Part], source: str, options: ReadOptions, progress: Progress = no_progress) -> Survey:
    if len(parts) > 1 and PurePath(parts[0].name).name.lower() == ORIGINAL_FILES[0]:
        found = _of_trees(read_original(parts, source, options.classes, progress), "trees", options)
        found.facts.append(f"The treebank's original layout, with its scores cut into {found.classes} equal steps.")
        return found
    forms = [options.form or form_of(part.name, head_of(part.text)) for part in parts if part.text.strip()] or ["trees"]
    if len(set(forms)) > 1:
        raise InputError(f"{source}: its splits are of different kinds: {', '.join(FORMS[form] for form in forms)}")
    form = forms[0]
    if form == "corenlp" and any((printed := [corenlp.trees_printed(part) for part in parts])[0].text.strip()):
        found = _of_trees(read_brackets(printed, source, options.classes or 5, progress), form, options)
        found.facts.append("CoreNLP's output, of which only the trees are read.")
        return found
    if form == "trees":
        return _of_trees(read_brackets(parts, source, options.classes, progress), form, options)
    found = Survey(source, form, options, options.classes or 5)
    if form == "text":
        for name, text, split in parts:
            lines = enumerate(lines_of(text), 1)
            found.records += [Record(name, number, line, split=split) for number, line in lines if line.strip()]
        found.facts.append("Plain text, with no labels.")
    else:
        tables = [_table(part, form, options) for part in parts]
        try:
            _add_tables(found, tables, [part.split for part in parts])
        except InputError as error:
            found.question = str(error)
    return found


def _of_trees(bracketed: Bracketed, form: str, options: ReadOptions) -> Survey:
    trees = bracketed.trees
    found = Survey(trees.source, form, options, trees.classes, bracketed, problems=bracketed.problems)
    if bracketed.tagged:
        found.facts.append("Penn trees: their tags and traces are dropped, and no node has a label.")
    if bracketed.reshaped:
        found.facts.append(f"{bracketed.reshaped:,} of the trees were made binary; the added nodes have no label.")
    return found


def _table(part: Part, form: str, options: ReadOptions) -> Table:
    if form == "table":
        return read_delimited(part, options.separator, partial(is_header, options=options), could_be_label)
    return read_json_lines(part) if form == "jsonl" else corenlp.classes_printed(part)


def _add_tables(found: Survey, tables: Sequence[Table], splits: Sequence[str]) -> None:
    """Each table has its own columns, since a test split often lacks the labels. All share one scale."""
    options = replace(found.options, classes=5) if found.form == "corenlp" else found.options
    found.columns = tables[0].columns
    found.problems = [problem for table in tables for problem in table.problems]
    if not any(table.rows for table in tables):
        found.problems = found.problems or [Problem(tables[0].name, 1, "empty: there are no rows in it")]
        return
    chosen = [choose_columns(table, options) for table in tables]
    pairs = list(zip(tables, chosen, strict=True))
    found.chosen = chosen[0]
    own_scale = _scale_of_trees([row.cells[columns.text] for table, columns in pairs for row in table.rows], options)
    if own_scale:
        pairs = [(table, one._replace(label=None)) for table, one in pairs]
        found.chosen = chosen[0]._replace(label=None)
    cells = [row.cells[columns.label] for table, columns in pairs if columns.label is not None for row in table.rows]
    label_name = "" if found.chosen.label is None else found.columns[found.chosen.label]
    scale = own_scale or read_scale(cells, label_name, options)
    found.classes = scale.classes
    found.doubt = scale.doubt
    found.facts += _describe(tables[0], found.chosen, scale, bool(own_scale))
    for (table, columns), split in zip(pairs, splits, strict=True):
        _add_rows(found, table, columns, scale, split)
    found.problems.sort()


def _scale_of_trees(texts: Sequence[str], options: ReadOptions) -> Scale | None:
    """Trees that have labels bring their own scale, and need no column of labels."""
    brackets = "\n".join(" ".join(text.split("\n")).strip() for text in texts if is_one_tree(text))
    trees = read_brackets([Part("", brackets)], "", options.classes).trees
    return Scale(trees.classes, {}, "") if np.any(trees.labels != UNLABELLED) else None


def _describe(table: Table, columns: Columns, scale: Scale, labelled_trees: bool) -> list[str]:
    def name(place: int) -> str:
        return f"column {place + 1}" + (f" ({table.columns[place]})" if table.header else "")

    kind = "A table" + f", separated by {SEPARATORS.get(table.separator)}" * (table.separator in SEPARATORS)
    facts = [f"{kind}{'' if table.header else ', with no header'}. The text is {name(columns.text)}."]
    if columns.label is not None:
        facts.append(f"The labels are {name(columns.label)}, in {scale.classes} classes: {scale.description}.")
    elif labelled_trees:
        facts.append(f"It holds trees, whose labels have {scale.classes} classes.")
    else:
        facts.append("No column is read as labels" + "; --label-column names one" * (len(table.columns) > 1) + ".")
    return facts + ([] if columns.split is None else [f"The splits are {name(columns.split)}."])


def _add_rows(found: Survey, table: Table, columns: Columns, scale: Scale, split: str) -> None:
    textless = []
    for line, cells in table.rows:
        label = UNLABELLED if columns.label is None else scale.meanings[cells[columns.label]]
        own = split if split or columns.split is None else SPLIT_WORDS.get(cells[columns.split].strip().casefold())
        if not cells[columns.text].strip():
            textless.append(line)
        elif isinstance(label, str):
            found.problems.append(Problem(table.name, line, label))
        elif own is None:
            found.problems.append(Problem(table.name, line, "its split is not train, dev or test"))
        else:
            found.records.append(Record(table.name, line, cells[columns.text], label, own, cells))
    if textless:
        lines = ", ".join(map(str, textless[:_MOST_NAMED])) + "…" * (len(textless) > _MOST_NAMED)
        where = f"{PurePath(table.name).name}, line{'s' * (len(textless) > 1)} {lines}"
        found.facts.append(f"Left out {len(textless):,} with no text: {where}.")
