"""Reads a token and its tag from each row, as CoNLL files and spreadsheets hold them."""

from collections.abc import Iterator, Sequence

from ..errors import InputError, Problem, check_problem_count
from .columns import TAGS, TOKENS, Role, choose_columns, describe_column, given_column, named, samples_of
from .contents import Contents, facts_about
from .files import File
from .forms import FORMS, form_of
from .forms.conll import separator_of
from .forms.form import Form
from .options import ReadOptions
from .sequence_columns import MOST_TOKENS, FileExamples, too_long
from .tables import Grid, Row, Table

_SENTENCE_NAMES = ("sent(ence)?(id|idx|no|number)?",)
_WANTED = "tagging needs a token and its tag on each line, or a treebank"


def form_of_tags(file: File, options: ReadOptions) -> Form:
    """Only a spreadsheet's separators come with quoting: after a tab or a space, a quotation mark is a token."""
    form = form_of(file, options)
    if options.form not in (None, "table") or not form.is_text or form.name == "jsonl":
        return form
    return FORMS["table" if (options.separator or separator_of(file)) in ",;" else "conll"]


def read_tagged(read: Contents, options: ReadOptions) -> FileExamples:
    """Unless a header says otherwise, the token is the first column and the tag the last."""
    name = read.file.name
    table = read.table((TOKENS, TAGS), options) if isinstance(read.content, Grid) else None
    if table is None or len(table.columns) < 2:
        raise InputError(f"{name}: {_WANTED}")
    samples = samples_of(table)

    def could_be(role: Role, taken: int | None) -> Sequence[int]:
        free = [place for place, cells in enumerate(samples) if cells and place != taken]
        return free[:1] if role is TOKENS else free[-1:]

    token, tag = choose_columns(table, (TOKENS, TAGS), options, could_be)
    assert tag is not None
    is_certain = options.text_column or named(table, TOKENS.names)
    if any(map(_are_sentences, [samples[token]] if is_certain else samples)):
        raise InputError(f"{name}: this is a table of whole texts, but {_WANTED}")
    chosen = f"The tokens are {describe_column(table, token)}, and the tags {describe_column(table, tag)}."
    found = FileExamples([], [], [*facts_about(read.file, read.form, options), *_facts(table), chosen])
    for sentence in _sentences(table):
        faults = [Problem(name, row.line, cause) for row in sentence if (cause := _fault(row, token, tag))]
        if len(sentence) > MOST_TOKENS:
            faults.append(too_long(name, sentence[0].line, "; put a blank line between sentences"))
        if faults:
            found.problems.extend(faults)
            check_problem_count(found.problems)
        else:
            found.examples.append(([row.cells[token] for row in sentence], [row.cells[tag] for row in sentence]))
    return found


def sentences_table(read: Contents, options: ReadOptions) -> Table:
    """For tasks that want only the words: a row for each sentence."""
    table = read.table((TOKENS, TAGS), options)
    token = given_column(table, TOKENS, options)
    if token is None:
        token = (named(table, TOKENS.names) or [0])[0]
    rows = []
    for sentence in _sentences(table):
        words = [" ".join(row.cells[token] for row in sentence)]
        first = next((row for row in sentence if row.fault), sentence[0])
        rows.append(Row(first.line, words, first.fault))
    return Table(
        table.name, ["text"], rows, [*_facts(table), f"Its sentences are made of {describe_column(table, token)}."]
    )


def _are_sentences(cells: Sequence[str]) -> bool:
    return 2 * sum(1 for cell in cells if len(cell.split()) > 2) > len(cells)


def _facts(table: Table) -> Sequence[str]:
    """Without the remark that the first row may be a header, which any token and tag would draw."""
    return table.facts if table.header else table.facts[:1]


def _sentences(table: Table) -> Iterator[list[Row]]:
    """One ends before a new value in a column that numbers them, or else at a blank line."""
    numbers = named(table, _SENTENCE_NAMES)
    sentence: list[Row] = []
    current = ""
    for row in table.rows:
        if not (row.filled or row.fault):
            continue
        number = row.cells[numbers[0]].strip() if numbers else ""
        starts_anew = number != current if number else row.after_blank
        if sentence and starts_anew:
            yield sentence
            sentence = []
        if not row.remark:
            sentence.append(row._replace(cells=[cell.strip(" ") for cell in row.cells]))
        current = number or current
    if sentence:
        yield sentence


def _fault(row: Row, token: int, tag: int) -> str:
    if row.fault:
        return row.fault
    return "" if row.cells[token] and row.cells[tag] else "ragged columns: it lacks a token or a tag"
