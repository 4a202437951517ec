"""What CoreNLP's sentiment tools print: each sentence, then its tree, its class, or both."""

import re
from itertools import pairwise

from ...data.scales import USUAL_CLASSES
from ...decoding import lines_of
from ...errors import InputError, Problem
from ..files import File
from ..options import ReadOptions
from ..tables import Grid, Row
from .form import Brackets, Form

_CLASS = re.compile(r"\s+((very )?(negative|positive)|neutral)\s*", re.IGNORECASE)
_NODE_FIGURES = re.compile(r"\s+\d+:(\s+-?\d+[.,]\d+)+\s*")
_ANNOTATED = re.compile(r"\([^\s()|]*\|sentiment=(-?\d+)[^\s()]*")
_TREE = re.compile(r"\(-?\d+ (\(-?\d+ |[^\s()]+\)\s*$)")


def _recognises(file: File, _options: ReadOptions) -> bool:
    head = file.head
    if any(_ANNOTATED.search(line) or re.match(r"Sentence #\d+ \(\d+ tokens", line) for line in head):
        return True
    if any(_NODE_FIGURES.fullmatch(line) and _TREE.match(before) for before, line in pairwise(head)):
        return True
    trees = [bool(_TREE.match(line)) for line in head]
    alternates = len(head) > 3 and not any(trees[::2]) and all(trees[1::2])
    return alternates or 4 * sum(bool(_CLASS.fullmatch(line)) for line in head) > len(head)


def _read(file: File, _options: ReadOptions) -> Brackets | Grid:
    trees = _trees_printed(file)
    if trees.strip():
        return Brackets(trees, USUAL_CLASSES, "CoreNLP's output, of which only the trees are read.")
    return _classes_printed(file)


def _trees_printed(file: File) -> str:
    """The trees alone, each still on its own line. The sentences' brackets need not balance."""
    annotated = bool(_ANNOTATED.search(file.text))
    kept = []
    for number, line in enumerate(lines_of(file.text), 1):
        if _NODE_FIGURES.fullmatch(line):
            cause = (
                "these trees are labelled with node indices, not sentiment; run CoreNLP with -output pennTrees alone"
            )
            raise InputError(problems=[Problem(file.name, number - 1, cause)])
        is_tree = _ANNOTATED.search(line) if annotated else _TREE.match(line)
        kept.append(_ANNOTATED.sub(r"(\1", line) if is_tree else "\n")
    return "".join(kept)


def _classes_printed(file: File) -> Grid:
    """For output with no trees: each sentence and the class under it."""
    lines = [(number, line) for number, line in enumerate(lines_of(file.text), 1) if line.strip()]
    rows = [
        Row(number, [line.strip(), after.strip() if _CLASS.fullmatch(after) else ""])
        for (number, line), (_, after) in pairwise([*lines, (0, "")])
        if not _CLASS.fullmatch(line)
    ]
    if not any(row.cells[1] for row in rows):
        raise InputError(f"{file.name}: this output of CoreNLP has no sentiment in it; run it with -output pennTrees")
    return Grid(rows, ["text", "label"], implied={"classes": USUAL_CLASSES})


FORM = Form("corenlp", "CoreNLP's output", _read, recognises=_recognises)
