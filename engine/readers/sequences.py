"""Reads sequences of tokens from whatever data can give them: lines of text, tagged words, or pairs."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..data.bracketed import Part
from ..data.examples import NO_TAG, Examples, Texts
from ..data.splits import splits_of
from ..data.trees import NO_NODE, Treebank
from ..decoding import lines_of
from ..errors import InputError, Problem
from ..progress import Progress, part_of, reporting
from ..storage import PathLike
from ..text.tokens import tokenise
from .exercises import EXERCISES, generate
from .forms import form_of, head_of
from .importing import import_survey, tell_skipped
from .options import ReadOptions
from .pair_files import read_pairs
from .places import read_parts, source_name
from .sequence_columns import MOST_TOKENS, Example, has_columns, holds_sentences, split_plainly, too_long
from .survey import survey_parts
from .tag_files import read_tagged

_LONGEST_SENTENCE = 1000  # longer ones are trained on as running text, which is cut into windows


def read_lines(data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress) -> Examples:
    """The sentences of a treebank or table, or any other text as running text."""
    if isinstance(data, Treebank):
        return _lines_of_trees(data, level)
    source = source_name(data)
    parts, form = _parts_and_form(data, options)
    if form == "text" and not _holds_trees(parts, form):
        return replace(_text(parts, source, level, progress), running=True)
    found = survey_parts(parts, source, replace(options, label_column="none", my_labels=False), progress)
    if found.bracketed or found.question:
        return _lines_of_trees(import_survey(found, progress=progress).trees, level)
    _refuse_or_skip(found.problems, len(found), options, source)
    rows = [Part("", " ".join(record.text.split()), record.split) for record in found.records]
    return _text(rows, source, level, progress)


def read_tagged_words(
    data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
) -> Examples:
    """Without `answers_needed`, the data may also be plain text with a sentence on each line."""
    if isinstance(data, Treebank):
        return _tags_of_trees(data, level)
    source = source_name(data)
    parts, form = _parts_and_form(data, options)
    if _holds_trees(parts, form):
        return _tags_of_trees(
            import_survey(survey_parts(parts, source, options, progress), progress=progress).trees, level
        )
    if not answers_needed and not has_columns(parts[0], spaces_separate=True):
        return _bare_inputs(parts[0], level, words_of)
    if form == "jsonl" or holds_sentences(parts[0]):
        raise InputError(
            f"{parts[0].name}: this is a table of whole texts, "
            "but tagging needs a token and its tag on each line, or a treebank"
        )
    return _checked({part.split: read_tagged(part, options) for part in parts}, source, level, options, progress)


def read_paired_texts(
    data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
) -> Examples:
    """`data` may name an exercise. Without `answers_needed`, it may be plain text with a source on each line."""
    if isinstance(data, Treebank):
        raise _not_pairs(data.source)
    cut = partial(split_plainly, level=level)
    if isinstance(data, str) and data in EXERCISES:
        return _joined(level, data, generate(data, part_of(progress, 0, 0.6)), part_of(progress, 0.6, 1), cut)
    source = source_name(data)
    parts, form = _parts_and_form(data, options)
    if _holds_trees(parts, form):
        raise _not_pairs(source)
    if not answers_needed and not has_columns(parts[0], spaces_separate=False):
        return _bare_inputs(parts[0], level, cut)
    if form == "jsonl":
        raise InputError(
            f"{parts[0].name}: this is a table of whole texts, "
            "but encoding and decoding needs two columns, with a tab between"
        )
    return _checked({part.split: read_pairs(part, options, level) for part in parts}, source, level, options, progress)


def words_of(text: str) -> list[str]:
    return [token for sentence in tokenise(text) for token in sentence]


def parent_tags(trees: Treebank) -> Texts:
    """Each word takes the label of its parent phrase, or its own if it stands alone."""
    inner = np.flatnonzero(trees.left != NO_NODE)
    parents = np.arange(len(trees.left))
    parents[trees.left_children()[inner]] = parents[inner - 1] = inner
    labels = trees.labels[parents[trees.words >= 0]]
    classes = max(trees.classes, int(labels.max()) + 1)
    return Texts(trees.word_starts(), labels + 1, (NO_TAG, *map(str, range(classes))))


def _parts_and_form(data: PathLike, options: ReadOptions) -> tuple[list[Part], str]:
    parts = read_parts(data, options.encoding)
    if not parts[0].text.strip():
        raise InputError(problems=[Problem(parts[0].name, 1, "empty: there is no text in it")])
    return parts, options.form or form_of(parts[0].name, head_of(parts[0].text))


def _holds_trees(parts: Sequence[Part], form: str) -> bool:
    original_layout = len(parts) > 1 and not parts[0].split
    return original_layout or form in ("trees", "corenlp")


def _not_pairs(source: str) -> InputError:
    exercises = ", ".join(EXERCISES)
    return InputError(f"{source}: the encoder-decoder needs a file of two columns, or one of {exercises}; not trees")


def _lines_of_trees(trees: Treebank, level: str) -> Examples:
    inputs = Texts.of(trees.texts()) if level == "char" else Texts.of_trees(trees)
    running = bool(inputs.lengths.max(initial=0) > _LONGEST_SENTENCE)
    return Examples(level, inputs, None, trees.source, trees.splits, running)


def _tags_of_trees(trees: Treebank, level: str) -> Examples:
    return Examples(level, Texts.of_trees(trees), parent_tags(trees), trees.source, trees.splits)


def _checked(
    splits: Mapping[str, tuple[list[Example], list[Problem]]],
    source: str,
    level: str,
    options: ReadOptions,
    progress: Progress,
) -> Examples:
    examples = {name: good for name, (good, _) in splits.items()}
    problems = [problem for _, bad in splits.values() for problem in bad]
    _refuse_or_skip(problems, sum(map(len, examples.values())), options, source)
    return _joined(level, source, examples, progress)


def _text(parts: Sequence[Part], source: str, level: str, progress: Progress) -> Examples:
    """Blank lines are left out. Text whose punctuation already stands apart is taken as tokenised."""
    sample = " ".join(part.text[:50_000] for part in parts[:500])
    size = sum(len(part.text) for part in parts)
    tokenised = 200 * len(re.findall(r"[^\W\d_]{4}[,.;:!?]+(\s|$)", sample)) <= len(sample.split())
    owners: list[str] = []

    def lines() -> Iterator[Sequence[str]]:
        done = 0
        for _, text, split in parts:
            for line in lines_of(text):
                progress((done := done + len(line)) / size)
                if tokens := split_plainly(line, level) if tokenised or level == "char" else words_of(line):
                    owners.append(split)
                    yield tokens

    inputs = Texts.of(lines())
    return Examples(level, inputs, None, source, splits_of(owners), bool(inputs.lengths.max() > _LONGEST_SENTENCE))


def _bare_inputs(part: Part, level: str, cut: Callable[[str], Sequence[str]]) -> Examples:
    lines = {number: cut(line) for number, line in enumerate(lines_of(part.text), 1)}
    if problems := [too_long(part.name, number) for number, tokens in lines.items() if len(tokens) > MOST_TOKENS]:
        raise InputError(problems=problems)
    return Examples(level, Texts.of(filter(None, lines.values())), source=part.name)


def _joined(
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
    return Examples(level, inputs, answers, source, splits_of([name for name, own in parts.items() for _ in own]))


def _refuse_or_skip(problems: list[Problem], good: int, options: ReadOptions, source: str) -> None:
    options.refuse_unless_skipping(
        problems if problems or good else [Problem(source, 1, "empty: it has no examples")], good
    )
    tell_skipped(sorted(problems))
