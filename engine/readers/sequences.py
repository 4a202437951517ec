"""Reads sequences of tokens from whatever data can give them: lines of text, tagged words, or pairs."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..data.examples import NO_TAG, Examples, Texts
from ..data.splits import splits_of
from ..data.trees import NO_NODE, Treebank
from ..decoding import lines_of
from ..errors import InputError, Problem
from ..progress import Progress, part_of, reporting
from ..storage import PathLike
from ..text.tokens import tokenise
from .contents import facts_about, is_original_layout, read_contents
from .exercises import EXERCISES, generate
from .files import File
from .forms import FORMS, form_of
from .importing import import_survey, tell, tell_skipped
from .options import ReadOptions
from .pair_files import read_pairs
from .places import read_files, source_name
from .sequence_columns import MOST_TOKENS, Example, FileExamples, has_columns, split_plainly, too_long
from .survey import Survey, survey_files
from .tag_files import form_of_tags, read_tagged

_LONGEST_SENTENCE = 1000  # longer ones are trained on as running text, which is cut into windows


def read_lines(data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress) -> Examples:
    """The sentences of a treebank or table, or any other text as running text."""
    if isinstance(data, Treebank):
        return _lines_of_trees(data, level)
    source = source_name(data)
    files = _read_files(data, options)
    form = form_of(files[0], options)
    if form is FORMS["text"] and not is_original_layout(files):
        tell(source, facts_about(files[0], form, options))
        return replace(_text([(file.text, file.split) for file in files], source, level, progress), running=True)
    found = survey_files(files, source, replace(options, my_labels=False), progress, text_only=True)
    if found.bracketed or found.question or any(record.is_tree for record in found.records):
        return _lines_of_trees(_trees(found, progress), level)
    _refuse_or_skip(found.problems, len(found), options, source)
    tell(source, found.facts)
    rows = [(" ".join(record.text.split()), record.split) for record in found.records]
    return _text(rows, source, level, progress, tokenised=form is FORMS["conll"])


def read_tagged_words(
    data: PathLike | Treebank, level: str, options: ReadOptions, progress: Progress, answers_needed: bool
) -> Examples:
    """Without `answers_needed`, the data may also be plain text with a sentence on each line."""
    if isinstance(data, Treebank):
        return _tags_of_trees(data, level)
    source = source_name(data)
    files = _read_files(data, options)
    if _holds_trees(files, options):
        return _tags_of_trees(_trees(survey_files(files, source, options, progress), progress), level)
    if not answers_needed and not has_columns(files[0], options, spaces_separate=True):
        return _bare_inputs(files, source, level, options, words_of)
    read = [read_contents(file, options, form_of_tags(file, options)) for file in files]
    return _checked({one.file.split: read_tagged(one, options) for one in read}, source, level, options, progress)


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
    files = _read_files(data, options)
    if _holds_trees(files, options):
        raise _not_pairs(source)
    if not answers_needed and not has_columns(files[0], options, spaces_separate=False):
        return _bare_inputs(files, source, level, options, cut)
    splits = {file.split: read_pairs(file, options, level) for file in files}
    return _checked(splits, source, level, options, progress)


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


def _read_files(data: PathLike, options: ReadOptions) -> list[File]:
    files = read_files(data, options.encoding)
    if form_of(files[0], options).is_text and not files[0].head:
        raise InputError(problems=[Problem(files[0].name, 1, "empty: there is no text in it")])
    return files


def _holds_trees(files: Sequence[File], options: ReadOptions) -> bool:
    return is_original_layout(files) or form_of(files[0], options).name in ("trees", "corenlp")


def _trees(found: Survey, progress: Progress) -> Treebank:
    imported = import_survey(found, progress=progress)
    imported.tell()
    return imported.trees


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
    splits: Mapping[str, FileExamples], source: str, level: str, options: ReadOptions, progress: Progress
) -> Examples:
    examples = {name: found.examples for name, found in splits.items()}
    problems = [problem for found in splits.values() for problem in found.problems]
    _refuse_or_skip(problems, sum(map(len, examples.values())), options, source)
    tell(source, list(dict.fromkeys(fact for found in splits.values() for fact in found.facts)))
    return _joined(level, source, examples, progress)


def _text(
    texts: Sequence[tuple[str, str]], source: str, level: str, progress: Progress, tokenised: bool = False
) -> Examples:
    """Each text comes with its split. One whose punctuation already stands apart is taken as tokenised."""
    sample = " ".join(text[:50_000] for text, _ in texts[:500])
    size = sum(len(text) for text, _ in texts)
    tokenised = tokenised or 200 * len(re.findall(r"[^\W\d_]{4}[,.;:!?]+(\s|$)", sample)) <= len(sample.split())
    owners: list[str] = []

    def lines() -> Iterator[Sequence[str]]:
        done = 0
        for text, split in texts:
            for line in lines_of(text):
                done += len(line)
                progress(done / size)
                if tokens := split_plainly(line, level) if tokenised or level == "char" else words_of(line):
                    owners.append(split)
                    yield tokens

    inputs = Texts.of(lines())
    return Examples(level, inputs, None, source, splits_of(owners), bool(inputs.lengths.max() > _LONGEST_SENTENCE))


def _bare_inputs(
    files: Sequence[File], source: str, level: str, options: ReadOptions, cut: Callable[[str], Sequence[str]]
) -> Examples:
    inputs = []
    owners = []
    problems = []
    for file in files:
        for number, line in enumerate(lines_of(file.text), 1):
            tokens = cut(line)
            if len(tokens) > MOST_TOKENS:
                problems.append(too_long(file.name, number))
            elif tokens:
                inputs.append(tokens)
                owners.append(file.split)
    _refuse_or_skip(problems, len(inputs), options, source)
    return Examples(level, Texts.of(inputs), None, source, splits_of(owners))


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
