"""A user's table with a model's score for each whole text."""

import numpy as np

from ....kernels.graph import Floats
from ...data.predictions import sentiment_of
from ...data.scales import class_names
from ...readers.importing import Imported
from ...sheets import Sheet, SheetValue
from .model import Model

_DECIMALS = 4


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


def scored_table(model: Model, imported: Imported, *, device: str = "auto", threads: int | None = None) -> Sheet:
    probabilities = model.predict_roots(imported.trees, device=device, threads=threads)
    return imported.own_table().with_columns(score_columns(probabilities))


def _rounded(figures: Floats) -> list[SheetValue]:
    return list(figures.astype(np.float64).round(_DECIMALS).tolist())
