"""Makes a treebank of bracketed texts: judges its scale, and keeps track of where each tree came from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...kernels.graph import Ints
from ..errors import InputError, Problem
from ..progress import Progress, no_progress, part_of
from .brackets import ACCEPTED_OFFSET, BracketReader
from .scales import MAX_CLASSES, check_classes, infer_classes, out_of_range
from .splits import splits_of
from .trees import Tree, Treebank
from .writing import unescape


class Part(NamedTuple):
    """One file's text."""

    name: str
    text: str
    split: str = ""


class Bracketed(NamedTuple):
    trees: Treebank  # the good ones
    lines: Ints  # on which each starts
    problems: list[Problem]
    tagged: bool  # whether they had Penn tags in place of labels
    reshaped: int  # how many had to be made binary


def parse_trees(text: str, *, classes: int | None = None, source: str = "the text") -> Treebank:
    found = read_brackets([Part(source, text)], source, classes)
    if found.problems:
        raise InputError(problems=found.problems)
    return replace(found.trees, scale_is_guessed=classes is None and len(found.trees) == 1)


def parse_on_any_scale(text: str, source: str = "the text") -> list[Tree]:
    """For trees whose scale is told elsewhere, or nowhere."""
    return list(replace(parse_trees(text, classes=MAX_CLASSES, source=source), scale_is_guessed=True))


def read_brackets(
    parts: Sequence[Part], source: str, classes: int | None, progress: Progress = no_progress
) -> Bracketed:
    check_classes(classes)
    reader = BracketReader()
    counts = []
    done = 0
    size = sum(len(part.text) for part in parts) or 1
    for name, text, _ in parts:
        first = len(reader)
        problems = len(reader.problems)
        reader.read(text, name, part_of(progress, done / size, (done := done + len(text)) / size))
        if (len(reader), len(reader.problems)) == (first, problems):
            reader.problems.append(Problem(name, 1, "empty: there are no trees in it"))
        counts.append(len(reader) - first)
    (starts, lines, reshaped) = reader.tree_columns()
    (left, heights, labels, words) = reader.node_columns()
    accepted = labels >= ACCEPTED_OFFSET
    labels[accepted] -= ACCEPTED_OFFSET
    classes = classes or infer_classes(labels)
    owners = np.repeat(np.arange(len(parts)), counts)
    trees = Treebank(starts, left, heights, labels, words, tuple(map(unescape, reader.lexicon)), classes, source)
    if accepted.any():
        trees = replace(trees, accepted=accepted)
    nodes = np.flatnonzero(labels >= classes)
    faulty = dict(zip((np.searchsorted(starts, nodes, "right") - 1).tolist(), labels[nodes].tolist(), strict=True))
    if faulty:
        for tree, label in faulty.items():
            reader.problems.append(
                Problem(parts[int(owners[tree])].name, int(lines[tree]), out_of_range(label, classes))
            )
        good = np.delete(np.arange(len(trees)), list(faulty))
        trees = trees.take(good)
        lines = lines[good]
        owners = owners[good]
    splits = splits_of(np.array([part.split for part in parts])[owners])
    return Bracketed(replace(trees, splits=splits), lines, sorted(reader.problems), reader.tagged, int(reshaped.sum()))
