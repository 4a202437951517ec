"""Plain text, which is what a file holds if it has no other form."""

from ..files import File
from ..options import ReadOptions
from .form import Form, PlainText


def _read(file: File, _options: ReadOptions) -> PlainText:
    return PlainText(file.text)


FORM = Form("text", "plain text", _read, options=())
