"""A user's table with a model's score for each whole text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Floats
from ...data.predictions import sentiment_of
from ...data.scales import NAMED_SCALES, class_names
from ...data.trees import UNLABELLED, Treebank
from ...progress import Progress, no_progress
from ...readers.importing import Imported
from ...sheets import Sheet, SheetValue
from .predictor import SentimentPredictor

_DECIMALS = 4
_NODES_AT_ONCE = 50_000


def score_columns(probabilities: Floats) -> dict[str, list[SheetValue]]:
    """For `OwnTable.with_columns`, from a row of class probabilities for each tree."""
    classes = probabilities.shape[1]
    names = class_names(classes)
    labels = probabilities.argmax(axis=1).tolist()
    return {
        "predicted": labels,
        "predicted_name": [names[label] for label in labels],
        "predicted_sentiment": _rounded(sentiment_of(probabilities)),
        **{f"p{label}": _rounded(probabilities[:, label]) for label in range(classes)},
    }


def scored_table(
    model: SentimentPredictor, imported: Imported, *, device: str = "auto", threads: int | None = None
) -> Sheet:
    probabilities = model.predict_roots(imported.trees, device=device, threads=threads)
    return imported.own_table().with_columns(score_columns(probabilities))


def labelled_table(
    model: SentimentPredictor, imported: Imported, trees: Treebank, *, progress: Progress = no_progress
) -> Sheet:
    """As `scored_table`, with the user's labels too. `trees` are the imported ones with those laid over them."""
    parts = [model.predict_roots(part, device="cpu") for part in trees.batches(_NODES_AT_ONCE, progress)]
    not_listed = "no" if model.seen.complete else "unknown"
    seen: list[SheetValue] = ["yes" if one else not_listed for one in model.seen.among(trees.texts()).tolist()]
    columns = score_columns(np.concatenate(parts)) | _label_columns(imported.trees, trees) | {"seen_in_training": seen}
    return imported.own_table(trees).with_columns(columns)


def _label_columns(original: Treebank, trees: Treebank) -> dict[str, list[SheetValue]]:
    """Accepted suggestions have a column that no reader takes for labels, so they never come back as gold."""
    labels = trees.labels[trees.roots]
    accepted = trees.accepted_nodes()[trees.roots]
    in_file = np.full(len(trees), UNLABELLED)
    in_file[: len(original)] = original.gold_only().labels[original.roots]
    names = class_names(trees.classes)
    # Names are read back without a question about the scale, which a few numbers might raise.
    written: Sequence[SheetValue] = names if names in NAMED_SCALES else range(trees.classes)

    def column(wanted: NDArray[np.bool_]) -> list[SheetValue]:
        chosen = np.where(wanted, labels, UNLABELLED).tolist()
        return [None if label == UNLABELLED else written[label] for label in chosen]

    return {"your_label": column(~accepted & (labels != in_file)), "accepted_suggestion": column(accepted)}


def _rounded(figures: Floats) -> list[SheetValue]:
    return list(figures.astype(np.float64).round(_DECIMALS).tolist())
