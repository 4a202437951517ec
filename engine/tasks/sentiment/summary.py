"""What `sentree eval` tells of a sentiment model."""

import logging

from ...data.overlap import overlap_note
from ...data.trees import Treebank
from ...evaluation import contrasts
from ...evaluation.metrics import BINARY_RULE
from ...evaluation.report import Report
from ...sheets import Sheet, shown
from ..requests import Evaluation


def evaluation_of(report: Report, mapping: str | None) -> Evaluation:
    """`mapping` describes how the model's classes were brought to the data's, if they were."""
    headline, *others = report.sheets().values()
    accuracies = zip(headline.rows, (*report.scores, report.contrast), strict=True)
    lines = [f"{title:<18}{one!s:>7}  {one.correct:>7,} of {one.total:,}" for (title, *_), one in accuracies]
    lines += [f"Binary: {BINARY_RULE}.", f"X but Y: {contrasts.RULE}."]
    if mapping:
        lines.append(f"Mapping: {mapping}.")
    for sheet in others:
        lines += ["", sheet.title, *_aligned(sheet)]
    return Evaluation("\n".join(lines), {**report.as_json(), "mapping": mapping}, {**report.scores.curves})


def _aligned(sheet: Sheet) -> list[str]:
    """Text is set to the left and numbers to the right."""
    lines = [sheet.header, *([shown(cell) for cell in row] for row in sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = ["<" if isinstance(cell, str) else ">" for cell in (sheet.rows[0] if sheet.rows else sheet.header)]
    return [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True)).rstrip()
        for line in lines
    ]


def chosen_split(trees: Treebank, split: str | None) -> Treebank:
    """Data that has no splits to choose among is taken whole. Sentences that it shares with train are told of."""
    if not (split and trees.splits):
        return trees
    chosen = trees.split(split)
    if split != "train" and "train" in trees.splits and (note := overlap_note(trees.split("train"), {split: chosen})):
        logging.getLogger("sentree").warning(note)
    return chosen
