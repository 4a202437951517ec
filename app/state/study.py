"""One or two models' predictions for some of the open sentences, with the seen and the unseen kept apart."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine import Predictions, Predictor, Report, Search, Treebank
from ...engine.evaluation.breakdown import breakdown
from ...engine.readers.groupings import Grouping
from ...engine.sheets import Sheet
from ...engine.tasks.sentiment.gains import Gains, Places
from ...engine.tasks.sentiment.summary import accepted_remark
from .corpus import Corpus
from .open_models import Entry

UNSEEN = "unseen"
SEEN = "seen"
BOTH = "both"
HELD_OUT = "held out"


class HeldOut(NamedTuple):
    """What the latest fine-tuning was tested on."""

    corpus: Corpus
    entries: list[Entry]  # the tuned model, and the one that it began as
    gains: Gains
    places: Places


class Study(NamedTuple):
    report: Report
    sheets: dict[str, Sheet]
    breakdowns: dict[str, Sheet]  # by each of the table's other columns
    search: Search
    places: Places  # of its trees, in the open treebank
    mapping: str
    portion: str  # UNSEEN, SEEN, BOTH or HELD_OUT
    sizes: dict[str, int]  # of the portions that can be chosen; empty if no sentence was seen
    remarks: str  # what its figures must be read with

    def locate(self, node: int) -> tuple[int, int]:
        index, node = self.search.trees.locate(node)
        return int(self.places[index]), node


def study_of(
    models: Sequence[Predictor],
    found: Sequence[Predictions],
    trees: Treebank,
    places: Places,
    mapping: str,
    wanted: str,
    groupings: Mapping[str, Grouping],
) -> Study:
    """A sentence that either model learned from is seen, or the comparison would favour that one."""
    texts = trees.texts()
    seen: NDArray[np.bool_] = np.any([model.seen.among(texts) for model in models], axis=0)
    portions = {UNSEEN: np.flatnonzero(~seen), SEEN: np.flatnonzero(seen), BOTH: np.arange(len(trees))}
    sizes = {name: len(members) for name, members in portions.items() if len(members)} if seen.any() else {}
    portion = wanted if wanted in sizes else next(iter(sizes), BOTH)
    chosen = portions[portion]
    taken = [one if len(chosen) == len(trees) else one.take(chosen) for one in found]
    report = Report(*taken, groupings=_at(groupings, places[chosen]))
    remarks = [models[0].seen.remark(int(seen.sum()), len(trees)), accepted_remark(trees.take(chosen))]
    told = " ".join(filter(None, remarks))
    return Study(
        report, report.sheets(), _breakdowns(report), report.search, places[chosen], mapping, portion, sizes, told
    )


def held_out_study(held_out: HeldOut) -> Study:
    gains = held_out.gains
    report = Report(gains.after, gains.before, groupings=_at(held_out.corpus.groupings, held_out.places))
    remarks = f"By {gains.method}. The model on screen has since learned them, so its tree may differ."
    return Study(
        report, report.sheets(), _breakdowns(report), report.search, held_out.places, "", HELD_OUT, {}, remarks
    )


def _at(groupings: Mapping[str, Grouping], places: Places) -> dict[str, Grouping]:
    return {column: grouping.take(places) for column, grouping in groupings.items()}


def _breakdowns(report: Report) -> dict[str, Sheet]:
    return {column: breakdown(report.search, column) for column in report.search.groupings}
