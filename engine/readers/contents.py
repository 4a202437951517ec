"""The first step for every task: each file's form, and what reading it as that gives."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from ..decoding import CP1252
from ..errors import Message, Option, joined
from .columns import Role
from .files import File, unpacked_name
from .forms import form_of
from .forms.form import Content, Form
from .headers import table_of
from .options import NO_COLUMN, ReadOptions
from .places import ORIGINAL_FILES
from .tables import Grid, Table

_SOME_FORMS_OPTIONS = ("separator", "header", "sheet", "text_column", "label_column", "labels")


class Contents(NamedTuple):
    file: File
    form: Form
    content: Content

    def table(self, roles: tuple[Role, Role], options: ReadOptions) -> Table:
        assert isinstance(self.content, Grid)
        table = table_of(self.content, self.file.name, roles, options)
        details = [self.form.title[0].upper() + self.form.title[1:], self.content.fact]
        if table.header is None:
            details.append("with no header")
        return table._replace(facts=[joined(", ", details) + ".", *table.facts])


def read_contents(file: File, options: ReadOptions, form: Form | None = None) -> Contents:
    form = form or form_of(file, options)
    return Contents(file, form, form.read(file, options))


def is_original_layout(files: Sequence[File]) -> bool:
    return len(files) > 1 and unpacked_name(files[0].name).name == ORIGINAL_FILES[0]


def facts_about(file: File, form: Form, options: ReadOptions) -> list[str]:
    """An encoding that was guessed, and options that mean nothing for this form."""
    facts: list[str] = []
    if form.is_text and not file.given_encoding and file.encoding == CP1252:
        guess = f"{PurePath(file.name).name} is read as {file.encoding}"
        facts.append(Message(f"{guess}; if its letters look wrong, give ", Option("encoding"), "."))
    # One command's options serve all its files, which may be of several forms, so this is no error.
    given = [name for name in _SOME_FORMS_OPTIONS if getattr(options, name) not in (None, NO_COLUMN)]
    if idle := [Option(name) for name in given if name not in form.options]:
        facts.append(Message(f"Not used for {form.title}: ", joined(", ", idle), "."))
    return facts
