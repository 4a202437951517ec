"""Bracketed trees, such as (3 (1 not) (1 bad))."""

from ...text.sentences import looks_like_trees
from ..files import File
from ..options import ReadOptions
from .form import Brackets, Form


def _recognises(file: File, _options: ReadOptions) -> bool:
    head = file.head
    # Most lines, since the first of them may be the broken one.
    return not head or looks_like_trees("".join(head)) or 2 * sum(map(looks_like_trees, head)) > len(head)


def _read(file: File, _options: ReadOptions) -> Brackets:
    return Brackets(file.text)


FORM = Form("trees", "bracketed trees", _read, recognises=_recognises, options=())
