"""What a form of file is, and the three things that reading one may give."""

from collections.abc import Callable
from typing import NamedTuple

from ..files import File
from ..options import ReadOptions
from ..tables import Grid

COLUMN_OPTIONS = ("text_column", "label_column", "labels")


class Brackets(NamedTuple):
    text: str  # with each tree on the line that it has in the file
    classes: int | None = None  # if the form settles that
    fact: str = ""  # to tell the user


class PlainText(NamedTuple):
    text: str


Content = Grid | Brackets | PlainText


def _never(_file: File, _options: ReadOptions) -> bool:
    return False


class Form(NamedTuple):
    name: str  # as the option `form` takes it
    title: str
    read: Callable[[File, ReadOptions], Content]
    suffixes: tuple[str, ...] = ()  # that settle it
    recognises: Callable[[File, ReadOptions], bool] = _never  # from `File.head`, where no suffix does
    options: tuple[str, ...] = COLUMN_OPTIONS  # that it obeys, besides those that every form does
    is_text: bool = True
