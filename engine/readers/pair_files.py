"""Reads a source and its target from each row of a table."""

from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError, Problem, check_problem_count
from .columns import SOURCES, TARGETS, choose_columns, describe_column, samples_of
from .contents import facts_about, read_contents
from .files import File
from .forms import FORMS, form_of
from .options import ReadOptions
from .sequence_columns import MOST_TOKENS, FileExamples, form_is_certain, split_plainly, too_long
from .survey import NO_TEXT, describe_left_out
from .tables import Grid, Table


def read_pairs(file: File, options: ReadOptions, level: str) -> FileExamples:
    table, facts = _table(file, options)
    source, target = choose_columns(table, (SOURCES, TARGETS), options, lambda _, taken: _could_be(table, taken))
    assert target is not None
    facts.append(f"The sources are {describe_column(table, source)}, and the targets {describe_column(table, target)}.")
    found = FileExamples([], table.problems, facts)
    left_out = []
    for row in table.rows:
        if row.fault:
            continue
        pair = (split_plainly(row.cells[source], level), split_plainly(row.cells[target], level))
        if row.remark or not any(pair):
            left_out.append(Problem(file.name, row.line, row.remark or NO_TEXT))
        elif not all(pair):
            found.problems.append(Problem(file.name, row.line, "ragged columns: it lacks a source or a target"))
        elif max(map(len, pair)) > MOST_TOKENS:
            found.problems.append(too_long(file.name, row.line))
        else:
            found.examples.append(pair)
        check_problem_count(found.problems)
    found.facts.extend(describe_left_out(left_out))
    return found


def _table(file: File, options: ReadOptions) -> tuple[Table, list[str]]:
    form = form_of(file, options) if form_is_certain(file, options) else FORMS["table"]
    facts = facts_about(file, form, options)
    # The texts themselves may be full of commas.
    if form is FORMS["table"] and 2 * sum("\t" in line for line in file.head) >= len(file.head):
        options = replace(options, separator=options.separator or "\t")
    read = read_contents(file, options, form)
    table = read.table((SOURCES, TARGETS), options) if isinstance(read.content, Grid) else None
    if table is None or len(table.columns) < 2:
        wanted = "two columns, a source and its target, with a tab between"
        raise InputError(f"{file.name}: the encoder-decoder needs {wanted}")
    return table, [*facts, *table.facts]


def _could_be(table: Table, taken: int | None) -> Sequence[int]:
    """The first free column; but if the table has more than two and one holds numbers, which may be ids, any."""
    samples = samples_of(table)
    filled = [place for place, cells in enumerate(samples) if cells]
    free = [place for place in filled if place != taken]
    may_have_ids = len(filled) > 2 and any(_are_numbers(samples[place]) for place in free[:2])
    return free if may_have_ids else free[:1]


def _are_numbers(cells: Sequence[str]) -> bool:
    """All but the first, which may be a header."""
    return all(map(str.isdecimal, cells[1:] or cells))
