"""Tells which form a text has, from its name and its first lines."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import PurePath

from ..decoding import lines_of
from ..text.sentences import looks_like_trees
from .columns import names_text
from .corenlp import is_corenlp
from .labels import could_be_label

HEAD_LINES = 40
_HEAD_CHARACTERS = 200_000
_BY_SUFFIX = {".csv": "table", ".tsv": "table", ".tab": "table", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def head_of(text: str) -> list[str]:
    start = found.start() if (found := re.search(r"\S", text)) else 0
    return list(islice((line for line in lines_of(text[start : start + _HEAD_CHARACTERS]) if line.strip()), HEAD_LINES))


def form_of(name: str, head: Sequence[str]) -> str:
    """`head` has the first lines that are not blank."""
    if form := _BY_SUFFIX.get(PurePath(name).suffix.lower()):
        return form
    if not head:
        return "trees"
    if is_corenlp(head):
        return "corenlp"
    if re.match(r'\s*(\[\s*)?\{\s*"', "".join(head[:3])):
        return "jsonl"
    # Most lines, since the first of them may be the broken one.
    if looks_like_trees("".join(head)) or 2 * sum(map(looks_like_trees, head)) > len(head):
        return "trees"
    return "table" if _has_header(head) or _has_labels_after_tabs(head) else "text"


def _has_header(head: Sequence[str]) -> bool:
    for separator in ",;\t|":
        for place, line in enumerate(head[:4]):
            cells = line.split(separator)
            later = head[place + 1 :]
            short = len(cells) > 1 and all(len(cell.split()) <= 3 for cell in cells)
            if short and any(map(names_text, cells)) and 2 * sum(separator in row for row in later) > len(later):
                return True
    return False


def _has_labels_after_tabs(head: Sequence[str]) -> bool:
    rows = [line.rstrip("\r\n").split("\t") for line in head]
    labelled = [row for row in rows if len(row) > 1 and any(cell.strip() and could_be_label(cell) for cell in row)]
    return 2 * len(labelled) > len(rows)
