"""Reads a source and its target from each line of a table."""

from functools import partial

from ..data.bracketed import Part
from ..errors import InputError, Problem, check_problem_count
from .columns import is_header
from .forms import head_of
from .options import ReadOptions
from .sequence_columns import MOST_TOKENS, Example, chosen_columns, named_columns, split_plainly, too_long
from .tables import read_delimited

_PAIR_NAMES = ("source|src|input|question|from", "target|tgt|trg|output|answer|to")


def read_pairs(part: Part, options: ReadOptions, level: str) -> tuple[list[Example], list[Problem]]:
    tabbed = 2 * sum("\t" in line for line in head_of(part.text)) >= len(head_of(part.text))
    names_columns = partial(is_header, names=_PAIR_NAMES, options=options)
    table = read_delimited(part, options.separator or ("\t" if tabbed else None), names_columns, lambda _: False)
    if len(table.columns) < 2:
        raise InputError(
            f"{part.name}: the encoder-decoder needs two columns, a source and its target, with a tab between"
        )
    named = named_columns(table.header or (), _PAIR_NAMES)
    places = chosen_columns(table, options, named or (0, 1))
    examples = []
    problems = list(table.problems)
    for line, cells in table.rows:
        source, target = (split_plainly(cells[place], level) for place in places)
        filled = sum(bool(cell.strip()) for cell in cells)
        if not (source and target) or (filled != 2 and not (named or options.text_column or options.label_column)):
            problems.append(Problem(part.name, line, f"ragged columns: it has {filled}, not a source and a target"))
        elif max(len(source), len(target)) > MOST_TOKENS:
            problems.append(too_long(part.name, line))
        else:
            examples.append((source, target))
        check_problem_count(problems)
    return examples, problems
