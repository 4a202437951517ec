"""Reads a column of labels: class numbers, class names, stars, or scores from 0 to 1."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.scales import (
    NAMED_SCALES,
    USUAL_CLASSES,
    check_classes,
    infer_classes,
    is_class_name,
    out_of_range,
    plain_name,
)
from ..data.trees import UNLABELLED
from ..errors import InputError, Message, Option, joined, quoted
from .options import NO_COLUMN, ReadOptions

STARS = "1,2,3,4,5"
FASTTEXT_COLUMN = "__label__"

# Under these names, or none, numbers usually count from 0.
_CLASS_COLUMNS = re.compile(r"|(gold.?)?labels?|gold|class|sentiment|polarity|target")
_MOST = 0.8  # the share of the cells that decides a column's kind; the others are then faults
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
        scale = _numbers(numbers, filled, column, options)
    for cell in counts.keys() - scale.meanings.keys():
        cause = f"{quoted(cell.strip())} is not among the other labels, which are {scale.description}"
        fault = Message(cause, "; to count it, list them all with ", Option("labels"))
        scale.meanings[cell] = UNLABELLED if _is_blank(cell) else fault
    return scale


def _listed(cells: Sequence[str], order: Sequence[str], classes: int | None) -> Scale:
    def key(cell: str) -> float | str:
        return plain_name(cell) if (number := _number(cell)) is None else number

    places = {key(value): place for place, value in enumerate(order)}
    if len(places) < max(len(order), 2):
        wanted = " needs each class once, with commas between, from the most negative to the most positive"
        raise InputError(Message(Option("labels"), wanted))
    if classes not in (None, len(order)):
        raise InputError(Message(f"{len(order)} labels are listed, so give ", Option("classes", str(len(order)))))
    check_classes(len(order))
    meanings: dict[str, int | str] = {cell: places[key(cell)] for cell in cells if key(cell) in places}
    return Scale(len(order), meanings, " < ".join(value.strip() for value in order))


def _names(counts: Counter[str], classes: int | None) -> Scale:
    known = [cell for cell in counts if is_class_name(cell)]
    names = set(map(plain_name, known))
    fitting = [order for order in NAMED_SCALES if names <= set(order) and classes in (None, len(order))]
    if 2 * sum(counts[cell] for cell in known) < counts.total() or not fitting:
        some = ", ".join(quoted(cell.strip()) for cell, _ in counts.most_common(7))
        raise _unknown_scale(f"the labels {some} are of no known scale")
    return _listed(known, fitting[0], None)


def _unknown_scale(cause: str) -> InputError:
    listing = Message("list them with ", Option("labels"), ", most negative first")
    return InputError(Message(f"{cause}; ", listing, ", or go without them with ", Option("label_column", NO_COLUMN)))


def _numbers(numbers: dict[str, float], counts: Counter[str], column: str, options: ReadOptions) -> Scale:
    classes = options.classes
    values = np.repeat(np.array(list(numbers.values()), np.float64), [counts[cell] for cell in numbers])
    whole = values[values == values.round()]
    shares = values[(values >= 0) & (values <= 1)]
    if (shares != shares.round()).any() and len(shares) > _MOST * np.count_nonzero(values != UNLABELLED):
        scores = {cell: number for cell, number in numbers.items() if 0 <= number <= 1}
        steps: dict[str, int | str] = {cell: class_of_score(score, classes or 5) for cell, score in scores.items()}
        return Scale(classes or 5, steps, "scores from 0 to 1, cut into equal steps")
    if len(whole) < _MOST * len(values):
        raise _unknown_scale("the labels are neither whole numbers nor scores from 0 to 1")
    used = [int(value) for value in np.unique(whole)]
    if used and used[0] >= 1 and re.search("rating|star", column.casefold()):
        if classes in (None, 5) and np.count_nonzero(whole <= 5) > _MOST * len(whole):
            return _listed(list(numbers), STARS.split(","), 5)
        if classes in (None, 10) and used[-1] == 10 and not options.old_guesses:
            return _listed(list(numbers), _counting(1, 10).split(","), 10)
    if used and used[0] >= 1 and used[-1] == 5 and classes in (None, 5):
        raise InputError(
            Message("the labels go up to 5 and have no 0; if they are stars, give ", Option("labels", STARS))
        )
    if used and classes is None and not options.old_guesses:
        _check_counted_from_zero(used, column)
    return _class_numbers(numbers, whole, classes)


def _counting(first: int, last: int) -> str:
    return ",".join(map(str, range(first, last + 1)))


def _check_counted_from_zero(used: Sequence[int], column: str) -> None:
    """Refuses whole numbers that may count from 1, or from below 0: every label would land in the wrong class."""
    low = used[0]
    high = used[-1]
    has_gaps = len(used) <= high - low
    if low == -1 and 0 <= high <= (2 if has_gaps else 3):
        order = "-1,1" if used == [-1, 1] else _counting(-1, max(high, 1))
        choices = [Option("labels", order), Option("classes", str(max(high + 1, 2)))]
        raise InputError(Message("-1 could mean negative, or no label; give ", joined(" or ", choices)))
    if -10 <= low < -1 and high <= -low:
        raise InputError(Message("some labels are below 0; give ", Option("labels", _counting(low, -low))))
    # Under such a name, a few rows with 1, 3 and 4 are class numbers. Ratings would soon have every number from 1.
    are_class_numbers = _CLASS_COLUMNS.fullmatch(column.casefold()) and high < 5 and (has_gaps or low > 1)
    if low >= 1 and 2 <= high <= 100 and not are_class_numbers:
        tops = [5, high] if high < 5 else [high]
        from_one = joined(" or ", [Option("labels", _counting(1, top)) for top in tops])
        from_zero = Option("classes", str(max(high + 1, USUAL_CLASSES)))
        cause = f"the labels go from {low} to {high} and have no 0"
        raise InputError(Message(f"{cause}; if they count from 1, give ", from_one, "; if from 0, ", from_zero))


def _class_numbers(numbers: dict[str, float], whole: Sequence[float] | np.ndarray, classes: int | None) -> Scale:
    labels = np.clip(whole, UNLABELLED, 999).astype(np.int32)
    doubt = ""
    used = sorted(set(labels[labels >= 0].tolist()))
    if classes is None and used and used[-1] <= 2 and used not in ([0, 1], [0, 1, 2]):
        cause = f"with no labels but {' and '.join(map(str, used))}, the number of classes is unclear"
        doubt = Message(f"{cause}; give ", Option("classes"))
    classes = classes or (3 if used == [0, 1, 2] else infer_classes(labels))
    meanings: dict[str, int | str] = {
        cell: int(number) if UNLABELLED <= number < classes else out_of_range(int(number), classes)
        for cell, number in numbers.items()
        if number.is_integer()
    }
    return Scale(classes, meanings, f"class numbers from 0 to {classes - 1}", doubt)
