"""What `sentree eval` tells of a sentiment model."""

import logging

import numpy as np

from ...data.overlap import overlap_note
from ...data.predictions import Predictions
from ...data.trees import Treebank
from ...evaluation import contrasts
from ...evaluation.metrics import BINARY_RULE
from ...evaluation.report import Report
from ...sheets import Sheet, shown
from ..requests import Evaluation
from .predictor import SentimentPredictor
from .scoring import Apart


def evaluation_of(model: SentimentPredictor, predictions: Predictions, remarks: list[str]) -> Evaluation:
    """The text leads with the sentences that the model has not learned from, and its tables are of those alone."""
    whole = Report(predictions)
    apart = Apart.of(model, predictions)
    unseen = Report(apart.unseen) if apart.seen_count else whole
    seen = Report(apart.seen)
    if not apart.seen_count:
        lines = _accuracies(whole)
    elif unseen.scores.all.total:
        lines = ["Unseen sentences", *_accuracies(unseen), "", "Seen in training", *_accuracies(seen), ""]
        lines += [f"Together: {whole.scores.summary}. The tables below are of the unseen."]
    else:
        lines = ["Seen in training", *_accuracies(seen), ""]
    lines += filter(None, [apart.remark, *remarks, f"Binary: {BINARY_RULE}.", f"X but Y: {contrasts.RULE}."])
    _, *tables = (unseen if unseen.scores.all.total else whole).sheets().values()
    for sheet in tables:
        lines += ["", sheet.title, *_aligned(sheet)]
    figures = {
        "seen": apart.seen_count,
        "on_unseen": unseen.scores.as_json(),
        "on_seen": seen.scores.as_json(),
        **whole.as_json(),
    }
    return Evaluation("\n".join(lines), figures, {**unseen.scores.curves})


def accepted_remark(trees: Treebank) -> str:
    count = np.count_nonzero(trees.accepted_nodes())
    if not count:
        return ""
    return (
        f"Accepted suggestions ({count:,}) are not scored, since a model always agrees with itself. "
        "If you labelled only its mistakes, these figures are too low."
    )


def _accuracies(report: Report) -> list[str]:
    return [f"{title:<18}{one!s:>7}  {one.correct:>7,} of {one.total:,}" for title, one in report.accuracies.items()]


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
