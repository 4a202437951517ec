"""The Stanford treebank's original layout: tokens, parent pointers, phrases and their scores, each in a file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.bracketed import Bracketed
from ..data.splits import splits_of
from ..data.trees import Tree, Treebank
from ..data.writing import unescape
from ..errors import InputError, Problem, check_problem_count, quoted
from ..progress import Progress
from .files import File
from .labels import class_of_score

_SPLIT_CODES = {"1": "train", "2": "test", "3": "dev"}


def read_original(files: Sequence[File], source: str, classes: int | None, progress: Progress) -> Bracketed:
    """`files` are those of `ORIGINAL_FILES`. datasetSentences.txt is not among them: it is encoded twice over."""
    (sentences, parents, phrases, scores, *split_file) = files
    classes = classes or 5
    numbers = _pairs(phrases, "|")
    values = _pairs(scores, "|")
    codes = _pairs(split_file[0], ",") if split_file else {}
    token_lines, parent_lines = (file.text.rstrip().split("\n") for file in (sentences, parents))
    if len(token_lines) != len(parent_lines):
        raise InputError(f"{source}: it has {len(token_lines):,} sentences but {len(parent_lines):,} trees")

    def label(phrase: str) -> int:
        try:
            return class_of_score(float(values[numbers[phrase]]), classes)
        except (KeyError, ValueError):
            raise InputError(f"the phrase {quoted(phrase)} has no score from 0 to 1") from None

    trees: dict[int, Tree] = {}
    problems: list[Problem] = []
    for line, (tokens, pointers) in enumerate(zip(token_lines, parent_lines, strict=True), 1):
        progress(line / len(token_lines))
        try:
            tree = _tree(tokens.strip(" \t").split("|"), pointers.split("|"))
            labels = tuple(label(tree.phrase(node)) for node in range(len(tree)))
            trees[line] = Tree(tuple(map(unescape, tree.tokens)), tree.left, labels)
        except InputError as error:
            problems.append(Problem(parents.name, line, str(error)))
            check_problem_count(problems)
    splits = splits_of([_SPLIT_CODES.get(codes.get(str(line), ""), "") for line in trees])
    treebank = replace(Treebank.of(trees.values(), classes), source=source, splits=splits)
    return Bracketed(treebank, np.array(list(trees), np.int32), problems, tagged=False, reshaped=0)


def _pairs(file: File, separator: str) -> dict[str, str]:
    cells = (line.rpartition(separator) for line in file.text.split("\n"))
    return {key: value.strip() for key, _, value in cells}


def _tree(tokens: list[str], pointers: list[str]) -> Tree:
    """The words come first, then the phrases in any order. Each points to its parent, from 1; the root to 0."""
    refusal = InputError(f"these are not the parents of a binary tree over the {len(tokens)} words of its sentence")
    if len(pointers) != 2 * len(tokens) - 1 or not all(tokens) or not all(one.strip().isdecimal() for one in pointers):
        raise refusal
    finished = [(word, (word, word + 1)) for word in range(len(tokens))]
    half_done: dict[int, tuple[int, int]] = {}
    for node, span in finished:
        parent = int(pointers[node][:9]) - 1
        if parent in half_done:
            (start, middle), (also_middle, end) = sorted((half_done.pop(parent), span))
            if middle != also_middle or not len(tokens) <= parent < len(pointers) or len(finished) >= len(pointers):
                raise refusal
            finished.append((parent, (start, end)))
        else:
            half_done[parent] = span
    if len(finished) != len(pointers):
        raise refusal
    return Tree.from_spans(tokens, [span for _, span in finished])
