"""Reads a column of labels: class numbers, class names, stars, or scores from 0 to 1."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.scales import NAMED_SCALES, check_classes, infer_classes, is_class_name, out_of_range, plain_name
from ..data.trees import UNLABELLED
from ..errors import InputError, quoted
from .options import ReadOptions

_BLANKS = ("", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unlabelled", "unlabeled")
_NUMBER = re.compile(r"([-+]?(?:\d{1,18}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?)\s*(%?)")


class Scale(NamedTuple):
    classes: int
    meanings: dict[str, int | str]  # for each distinct cell, its class, or why it has none
    description: str
    doubt: str = ""  # why the number of classes is not to be relied on


def _number(cell: str) -> float | None:
    found = _NUMBER.fullmatch(cell.strip().lower().replace("−", "-"))
    return float(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else None


def _is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def could_be_label(cell: str) -> bool:
    return _is_blank(cell) or _number(cell) is not None or is_class_name(cell)


def class_of_score(score: float, classes: int) -> int:
    """Equal steps that include their upper end, as the Stanford treebank's do: of five classes, 0.4 is class 1."""
    if not 0 <= score <= 1:
        raise ValueError(score)
    return max(math.ceil(round(score * classes, 9)) - 1, 0)


def read_scale(cells: Sequence[str], column: str, options: ReadOptions) -> Scale:
    """The kind of label that most cells have decides, and the other cells are faults."""
    counts = Counter(cells)
    filled = Counter({cell: count for cell, count in counts.items() if not _is_blank(cell)})
    numbers = {cell: number for cell in filled if (number := _number(cell)) is not None}
    if options.labels:
        scale = _listed(list(counts), options.labels.split(","), options.classes)
    elif 2 * sum(filled[cell] for cell in numbers) < filled.total():
        scale = _names(filled, options.classes)
    else:
        scale = _numbers(numbers, filled, column, options.classes)
    for cell in counts.keys() - scale.meanings.keys():
        fault = f"{quoted(cell.strip())} is not among the other labels, which are {scale.description}"
        scale.meanings[cell] = UNLABELLED if _is_blank(cell) else fault
    return scale


def _listed(cells: Sequence[str], order: Sequence[str], classes: int | None) -> Scale:
    def key(cell: str) -> float | str:
        return plain_name(cell) if (number := _number(cell)) is None else number

    places = {key(value): place for place, value in enumerate(order)}
    if len(places) < max(len(order), 2) or classes not in (None, len(order)):
        raise InputError(
            "--labels needs each class once, with commas between, from the most negative to the most positive"
        )
    check_classes(len(order))
    meanings: dict[str, int | str] = {cell: places[key(cell)] for cell in cells if key(cell) in places}
    return Scale(len(order), meanings, " < ".join(value.strip() for value in order))


def _names(counts: Counter[str], classes: int | None) -> Scale:
    known = [cell for cell in counts if is_class_name(cell)]
    names = set(map(plain_name, known))
    fitting = [order for order in NAMED_SCALES if names <= set(order) and classes in (None, len(order))]
    if 2 * sum(counts[cell] for cell in known) < counts.total() or not fitting:
        some = ", ".join(quoted(cell.strip()) for cell, _ in counts.most_common(7))
        raise InputError(f"the labels {some} are of no known scale; list them with --labels, most negative first")
    return _listed(known, fitting[0], None)


def _numbers(numbers: dict[str, float], counts: Counter[str], column: str, classes: int | None) -> Scale:
    values = np.repeat(np.array(list(numbers.values()), np.float64), [counts[cell] for cell in numbers])
    whole = values[values == values.round()]
    shares = values[(values >= 0) & (values <= 1)]
    if (shares != shares.round()).any() and len(shares) > 0.8 * np.count_nonzero(values != UNLABELLED):
        scores = {cell: number for cell, number in numbers.items() if 0 <= number <= 1}
        steps: dict[str, int | str] = {cell: class_of_score(score, classes or 5) for cell, score in scores.items()}
        return Scale(classes or 5, steps, "scores from 0 to 1, cut into equal steps")
    if len(whole) < 0.8 * len(values):
        raise InputError("the labels are neither whole numbers nor scores from 0 to 1; list them with --labels")
    low, high = (int(whole.min()), int(whole.max())) if len(whole) else (UNLABELLED, UNLABELLED)
    if low >= 1 and classes in (None, 5):
        if np.count_nonzero(whole <= 5) > 0.8 * len(whole) and re.search("rating|star", column.casefold()):
            return _listed(list(numbers), "12345", 5)
        if high == 5:
            raise InputError("the labels go up to 5 and have no 0; if they are stars, give --labels 1,2,3,4,5")
    if low < 0 <= high <= -low and classes != 2:
        order = ",".join(map(str, range(low, 1 - low) if 0 in whole else sorted({int(value) for value in whole})))
        raise InputError(f"-1 could mean negative, or no label; give --labels={order}, or --classes 2")
    return _class_numbers(numbers, whole, classes)


def _class_numbers(numbers: dict[str, float], whole: Sequence[float] | np.ndarray, classes: int | None) -> Scale:
    labels = np.clip(whole, UNLABELLED, 999).astype(np.int32)
    doubt = ""
    used = sorted(set(labels[labels >= 0].tolist()))
    if classes is None and used and used[-1] <= 2 and used not in ([0, 1], [0, 1, 2]):
        doubt = f"with no labels but {' and '.join(map(str, used))}, the number of classes is unclear; give --classes"
    classes = classes or (3 if used == [0, 1, 2] else infer_classes(labels))
    meanings: dict[str, int | str] = {
        cell: int(number) if UNLABELLED <= number < classes else out_of_range(int(number), classes)
        for cell, number in numbers.items()
        if number.is_integer()
    }
    return Scale(classes, meanings, f"class numbers from 0 to {classes - 1}", doubt)
