"""Splits text into sentences and tokens the way the Stanford treebank is split."""

__lazy_modules__ = ["nltk.tokenize", "nltk.tokenize.punkt", "regex"]

import reprlib
import unicodedata
from collections.abc import Iterable
from functools import cache
from types import UnionType
from typing import Any

import regex
from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from ..errors import InputError

_PLAIN_PUNCTUATION = str.maketrans(
    {"’": "'", "‘": "`", "“": " `` ", "«": " `` ", "»": "”", "—": " -- ", "–": " -- ", "…": " ... "}
    | dict.fromkeys("\u200b\ufeff\u00ad")
)
_ABBREVIATIONS = "mr mrs ms dr prof st jr sr vs etc inc co mt vol e.g i.e u.s u.k a.m p.m l.a t.v b.s j.k a.k.a"


@cache
def _tools() -> tuple[Any, Any, Any]:
    """NLTK's trained sentence splitter would need a download."""
    known = PunktParameters()
    known.abbrev_types = set(_ABBREVIATIONS.split())
    emoji = regex.compile(r"(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X")
    return PunktSentenceTokenizer(known), NLTKWordTokenizer(), emoji


def check_text(text: object, name: str = "the text", allowed: type | UnionType = str) -> None:
    """An empty cell of a data frame arrives as None or NaN."""
    if not isinstance(text, allowed):
        raise InputError(f"{name} is {reprlib.repr(text)}, not a string; leave out or fill in any missing values")


def listed_texts[Text](texts: Text | Iterable[Text], allowed: type | UnionType = str) -> list[Text]:
    """One text or several, checked."""
    single = isinstance(texts, allowed | bytes) or not isinstance(texts, Iterable)
    listed: list[Any] = [texts] if single else list(texts)  # type: ignore[arg-type]
    for number, text in enumerate(listed, 1):
        check_text(text, f"text {number} of {len(listed)}", allowed)
    return listed


def tokenise(text: str) -> list[list[str]]:
    """The tokens of each sentence."""
    check_text(text)
    splitter, tokenizer, emoji = _tools()
    if not text.isascii():
        text = emoji.sub(r" \g<0> ", unicodedata.normalize("NFC", text).translate(_PLAIN_PUNCTUATION))
    sentences: list[list[str]] = []
    for piece in splitter.tokenize(" ".join("".join(c if c >= " " else " " for c in text).split())):
        # NLTK would take a '' after a space for an opening quote.
        tokens = ["''" if token == "”" else token for token in tokenizer.tokenize(piece.replace("''", "”"))]
        if sentences and _runs_on(sentences[-1], tokens):
            sentences[-1] += tokens
        elif tokens:
            sentences.append(tokens)
    return sentences


def _runs_on(before: list[str], after: list[str]) -> bool:
    """As after the title in "Airplane! is funny", or where only a closing quote or an emoji is left."""
    if not any(character.isalnum() for token in after for character in token):
        return True
    return before[-1] != "." and (after[0][0].islower() or after[0] in (",", "'s", ")"))
