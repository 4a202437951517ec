"""Reads a task's examples from whatever data can give them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..decoding import lines_of
from ..errors import InputError, Problem
from ..models.settings import TASKS, check_setting
from ..progress import Progress, part_of, reporting, unheard
from ..reading.exercises import EXERCISES, generate
from ..reading.forms import form_of, head_of
from ..reading.importing import import_survey, tell_skipped
from ..reading.options import ReadOptions
from ..reading.places import read_parts, source_name
from ..reading.survey import survey_parts
from ..storage import PathLike
from ..text.tokens import tokenise
from ..treebank.bracketed import Part
from ..treebank.splits import splits_of
from ..treebank.trees import NO_NODE, Treebank
from .columns import MOST_TOKENS, Example, has_columns, holds_sentences, split_plainly, too_long
from .examples import NO_TAG, Examples, Texts
from .pair_files import read_pairs
from .tag_files import read_tagged

_LONGEST_SENTENCE = 1000  # longer ones are trained on as running text, which is cut into windows


def read_examples(
    data: PathLike | Treebank,
    task: str,
    level: str | None = None,
    *,
    progress: Progress = unheard,
    answers_needed: bool = True,
    **options: Any,
) -> Examples:
    """`data` is a treebank, a path, or the name of an exercise. `options` are fields of `ReadOptions`.

    Without `answers_needed`, it may also be plain text with an input on each line.
    """
    level = level or ("char" if isinstance(data, str) and data in EXERCISES else "word")
    check_setting("level", level)
    if task not in TASKS or task == "sentiment":
        raise InputError(f"these examples are for the task lm, tag or seq2seq, not {task!r}")
    if isinstance(data, Treebank):
        return _from_trees(data, task, level)
    if isinstance(data, str) and data in EXERCISES:
        if task != "seq2seq":
            raise InputError(f"{data} is an exercise for the encoder-decoder (--task seq2seq), not for {TASKS[task]}")
        made = generate(data, part_of(progress, 0, 0.6))
        cut = partial(split_plainly, level=level)
        return _joined(task, level, data, made, part_of(progress, 0.6, 1), cut)
    how, source = ReadOptions(**options), source_name(data)
    parts = read_parts(data, how.encoding)
    form = how.form or form_of(parts[0].name, head_of(parts[0].text))
    if not parts[0].text.strip():
        raise InputError(problems=[Problem(parts[0].name, 1, "empty: there is no text in it")])
    original = len(parts) > 1 and not parts[0].split
    if original or form in ("trees", "corenlp") or (task == "lm" and form != "text"):
        found = survey_parts(parts, source, how if task == "tag" else replace(how, label_column="none"), progress)
        if found.bracketed or found.question or task != "lm":
            return _from_trees(import_survey(found, progress=progress).trees, task, level)
        _refuse_or_skip(found.problems, len(found), how, source)
        return _text(
            [Part("", " ".join(one.text.split()), one.split) for one in found.records], source, level, progress
        )
    if task == "lm":
        return replace(_text(parts, source, level, progress), running=True)
    if not answers_needed and not has_columns(parts[0], task):
        return _bare_inputs(parts[0], task, level)
    if form == "jsonl" or (task == "tag" and holds_sentences(parts[0])):
        needed = (
            "a token and its tag on each line, or a treebank" if task == "tag" else "two columns, with a tab between"
        )
        raise InputError(f"{parts[0].name}: this is a table of whole texts, but {TASKS[task]} needs {needed}")
    read = [read_tagged(part, how) if task == "tag" else read_pairs(part, how, level) for part in parts]
    _refuse_or_skip([one for _, problems in read for one in problems], sum(len(own) for own, _ in read), how, source)
    by_split = {part.split: own for part, (own, _) in zip(parts, read, strict=True)}
    return _joined(task, level, source, by_split, progress)


def tokens_of(text: str, task: str, level: str) -> Sequence[str]:
    """Of something typed, cut as the task's data is. A tagger is given words at either level."""
    if task == "seq2seq" or (task == "lm" and level == "char"):
        return split_plainly(text, level)
    return [token for sentence in tokenise(text) for token in sentence]


def parent_tags(trees: Treebank) -> Texts:
    """Each word takes the label of its parent phrase, or its own if it stands alone."""
    inner, parents = np.flatnonzero(trees.left != NO_NODE), np.arange(len(trees.left))
    parents[trees.left_children()[inner]] = parents[inner - 1] = inner
    labels = trees.labels[parents[trees.words >= 0]]
    return Texts(trees.word_starts(), labels + 1, (NO_TAG, *map(str, range(max(trees.classes, labels.max() + 1)))))


def _from_trees(trees: Treebank, task: str, level: str) -> Examples:
    if task == "seq2seq":
        names = ", ".join(EXERCISES)
        raise InputError(
            f"{trees.source}: the encoder-decoder needs a file of two columns, or one of {names}; not trees"
        )
    inputs = Texts.of(trees.texts()) if (task, level) == ("lm", "char") else Texts.of_trees(trees)
    running = task == "lm" and inputs.lengths.max(initial=0) > _LONGEST_SENTENCE
    return Examples(
        task, level, inputs, parent_tags(trees) if task == "tag" else None, trees.source, trees.splits, bool(running)
    )


def _text(parts: Sequence[Part], source: str, level: str, progress: Progress) -> Examples:
    """Blank lines are left out. Text whose punctuation already stands apart is taken as tokenised."""
    sample, size = " ".join(part.text[:50_000] for part in parts[:500]), sum(len(part.text) for part in parts)
    tokenised = 200 * len(re.findall(r"[^\W\d_]{4}[,.;:!?]+(\s|$)", sample)) <= len(sample.split())
    owners: list[str] = []

    def lines() -> Iterator[Sequence[str]]:
        done = 0
        for _, text, split in parts:
            for line in lines_of(text):
                progress((done := done + len(line)) / size)
                if tokens := split_plainly(line, level) if tokenised else tokens_of(line, "lm", level):
                    owners.append(split)
                    yield tokens

    inputs = Texts.of(lines())
    return Examples(
        "lm", level, inputs, None, source, splits_of(owners), bool(inputs.lengths.max() > _LONGEST_SENTENCE)
    )


def _bare_inputs(part: Part, task: str, level: str) -> Examples:
    lines = {number: tokens_of(line, task, level) for number, line in enumerate(lines_of(part.text), 1)}
    if problems := [too_long(part.name, number) for number, tokens in lines.items() if len(tokens) > MOST_TOKENS]:
        raise InputError(problems=problems)
    return Examples(task, level, Texts.of(filter(None, lines.values())), source=part.name)


def _joined(
    task: str,
    level: str,
    source: str,
    parts: Mapping[str, Sequence[Example]],
    progress: Progress,
    cut: Callable[[Any], Sequence[str]] = tuple,
) -> Examples:
    examples = [example for own in parts.values() for example in own]
    inputs, answers = (
        Texts.of(cut(example[side]) for example in reporting(examples, part_of(progress, side / 2, (side + 1) / 2)))
        for side in (0, 1)
    )
    return Examples(task, level, inputs, answers, source, splits_of([name for name, own in parts.items() for _ in own]))


def _refuse_or_skip(problems: list[Problem], good: int, options: ReadOptions, source: str) -> None:
    options.refuse_unless_skipping(
        problems if problems or good else [Problem(source, 1, "empty: it has no examples")], good
    )
    tell_skipped(sorted(problems))
