"""What fine-tuning did for sentences that the model had not learned from."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...data.mapping import scale_map
from ...data.predictions import Predictions
from ...data.seen import sentence_hashes
from ...data.trees import UNLABELLED, Treebank
from ...evaluation.metrics import Accuracy, score
from ...evaluation.search import Search
from ...networks.settings import adjustable
from ...numerals import signed
from ...progress import Progress, part_of
from ...training.plan import TrainingPlan
from ...training.run import TrainingRun
from ..requests import TrainingRequest
from .fine_tuning import FEW_TREES
from .model import Model
from .scoring import comparable

FOLDS = 5
FEWEST_TO_TELL = 20
_Z_95 = 1.96
_POLL_SECONDS = 0.05

type Places = NDArray[np.intp]
type Planner = Callable[[TrainingRequest[Treebank]], TrainingPlan[Treebank, Model]]


@dataclass(frozen=True, eq=False)
class Gains:
    """Both models' predictions for the same sentences, none of which the model that predicted it had learned from."""

    before: Predictions
    after: Predictions
    places: Places  # of those sentences, in the data
    method: str
    accepted: Accuracy  # how many of the accepted suggestions among them the new model keeps

    @cached_property
    def accuracies(self) -> tuple[Accuracy, Accuracy]:
        """Of whole sentences, before and after."""
        return score(self.before).root, score(self.after).root

    @cached_property
    def changed(self) -> tuple[int, int]:
        """How many sentences came nearer their label, and how many went further from it."""
        return Search(self.after, self.before).sentences_changed()

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the change in accuracy, in points, by Agresti and Min (2005) for paired outcomes."""
        gold = self.before.trees.labels[self.before.trees.roots]
        was_right = self.before.root_labels == gold
        is_right = self.after.root_labels == gold
        won = np.count_nonzero(is_right & ~was_right) + 0.5
        lost = np.count_nonzero(was_right & ~is_right) + 0.5
        total = np.count_nonzero(gold != UNLABELLED) + 2
        change = (won - lost) / total
        margin = _Z_95 * math.sqrt(won + lost - (won - lost) ** 2 / total) / total
        return 100 * max(change - margin, -1), 100 * min(change + margin, 1)

    def __str__(self) -> str:
        before, after = self.accuracies
        if before.total < FEWEST_TO_TELL:
            return (
                f"There are too few labels to tell whether it does better on new sentences: that takes at least "
                f"{FEWEST_TO_TELL} that it had not seen, and there are {before.total}.{self._accepted_remark}"
            )
        low, high = self.interval
        if low > 0:
            verdict = "so it has improved"
        elif high < 0:
            verdict = "so it has got worse"
        else:
            verdict = "so that may be chance"
        better, worse = self.changed
        return (
            f"On {before.total:,} sentences that it had not seen (by {self.method}), accuracy went from {before} to "
            f"{after}. The change is between {signed(low, 1)} and {signed(high, 1)} points (95% interval), {verdict}. "
            f"{better:,} got better and {worse:,} got worse.{self._accepted_remark}"
        )

    @property
    def _accepted_remark(self) -> str:
        kept, total = self.accepted
        if not total:
            return ""
        return (
            f" Accepted suggestions are not counted, which flatters the gain: of those {total:,}, "
            f"it now answers {total - kept:,} differently."
        )


def gains_of(plan_for: Planner, request: TrainingRequest[Treebank], tuned: Model, device: str) -> Gains:
    """`tuned` is what came of the request. A few trees are cross-validated; many have some to spare."""
    data = request.data
    dev = request.dev
    labelled = data.labelled_trees()
    trained_on = np.intersect1d(labelled, data.splits["train"]) if data.splits else labelled
    if len(trained_on) <= FEW_TREES:
        method = f"{FOLDS}-fold cross-validation"
        if dev is None and "dev" in data.splits:
            dev = data.split("dev")
        settings = {one.name: getattr(tuned.settings, one.name) for one in adjustable()}
        parts = []
        for fold, (learned, held_out) in enumerate(_folds(data, trained_on)):
            plan = plan_for(replace(request, data=data.take(learned), dev=dev, choices=settings))
            progress = part_of(request.progress, fold / FOLDS, (fold + 1) / FOLDS)
            parts.append((_trained(plan, device, progress), held_out))
    elif "test" in data.splits and data.split("test").has_labels:
        method = "testing on the test split"
        parts = [(tuned, np.intersect1d(labelled, data.splits["test"]))]
    else:
        method = "testing on dev, which also chose the epoch"
        if dev is not None:
            data = dev
        parts = [(tuned, data.labelled_trees())]
    assert request.start
    return _compare(Model.required(request.start), parts, data, request.mapping, method, device)


def _folds(data: Treebank, places: Places) -> Iterator[tuple[Places, Places]]:
    """Copies of a sentence fall in one fold. With a single sentence there is nothing to learn from and test on."""
    distinct, numbers = np.unique(sentence_hashes(data.take(places).texts()), return_inverse=True)
    for fold in range(min(FOLDS, len(distinct)) if len(distinct) > 1 else 0):
        yield places[numbers % FOLDS != fold], places[numbers % FOLDS == fold]


def _trained(plan: TrainingPlan[Treebank, Model], device: str, progress: Progress) -> Model:
    run = TrainingRun(plan, device=device)
    try:
        while not run.wait(_POLL_SECONDS):
            progress(run.latest.step / plan.steps if run.latest else 0)
        return Model.required(run.result())
    finally:
        run.stop()
        run.wait()


def _compare(
    start: Model, parts: list[tuple[Model, Places]], data: Treebank, mapping: str | None, method: str, device: str
) -> Gains:
    """Each part is a tuned model, and the sentences that it is to answer for if it has not seen them."""
    unseen = [np.empty(0, np.intp)]
    probabilities = [np.empty((0, data.classes), np.float32)]
    for model, places in parts:
        unseen.append(places[~model.seen.among(data.take(places).texts())])
        probabilities.append(model.predict(data.take(unseen[-1]), device=device).probabilities)
    places = np.concatenate(unseen)
    trees = data.take(places)
    after = Predictions(trees, np.concatenate(probabilities))
    kept = after.root_labels == trees.labels[trees.roots]
    accepted = Accuracy.of(kept, trees.accepted_nodes()[trees.roots])
    if mapping:
        shared = scale_map(mapping, start.classes, data.classes)
        after = after.mapped(shared._replace(model=shared.data))
        method += ", on the classes that both scales share"
    return Gains(comparable(start, trees, mapping, device=device), after, places, method, accepted)
