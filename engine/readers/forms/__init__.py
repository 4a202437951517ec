"""The forms of file that Sentree reads. To add one, write a module that has a `FORM`, and list it here."""

from importlib import import_module

from ...errors import InputError
from ..files import File
from ..options import ReadOptions
from .form import Form

# The first that recognises a file reads it.
_MODULES = (
    "corenlp",
    "json_records",
    "trees",
    "conll",
    "fasttext",
    "delimited",
    "labelled_lines",
    "workbook",
    "parquet",
    "text",
)
_LISTED: list[Form] = [import_module(f".{module}", __name__).FORM for module in _MODULES]
FORMS = {form.name: form for form in _LISTED}


def form_of(file: File, options: ReadOptions) -> Form:
    if options.form:
        if options.form not in FORMS:
            raise InputError(f"form must be one of {', '.join(FORMS)}, not {options.form!r}")
        return FORMS[options.form]
    if form := form_by_suffix(file.suffix):
        return form
    if form := next((form for form in FORMS.values() if form.recognises(file, options)), None):
        return form
    return FORMS["table" if options.given_columns else "text"]


def form_by_suffix(suffix: str) -> Form | None:
    return next((form for form in FORMS.values() if suffix in form.suffixes), None)
