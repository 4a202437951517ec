"""Reads a task's examples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...data.examples import Examples
from ...data.trees import Treebank
from ...errors import InputError
from ...networks.settings import TASKS, check_setting
from ...progress import Progress, no_progress
from ...readers.exercises import EXERCISES
from ...readers.options import ReadOptions
from ...readers.sequence_columns import split_plainly
from ...readers.sequences import read_lines, read_paired_texts, read_tagged_words, words_of
from ...storage import PathLike


def read_examples(
    data: PathLike | Treebank,
    task: str,
    level: str | None = None,
    *,
    progress: Progress = no_progress,
    answers_needed: bool = True,
    **options: Any,
) -> Examples:
    level = level or ("char" if isinstance(data, str) and data in EXERCISES else "word")
    check_setting("level", level)
    if task not in TASKS or task == "sentiment":
        raise InputError(f"these examples are for the task lm, tag or seq2seq, not {task!r}")
    if task == "lm":
        return replace(read_lines(data, level, ReadOptions(**options), progress), task=task)
    read = read_tagged_words if task == "tag" else read_paired_texts
    return replace(read(data, level, ReadOptions(**options), progress, answers_needed), task=task)


def tokens_of(text: str, task: str, level: str) -> Sequence[str]:
    return split_plainly(text, level) if task == "seq2seq" or (task == "lm" and level == "char") else words_of(text)
