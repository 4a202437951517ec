"""Ties tokens to the text that they were cut from, whichever tokeniser cut them."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from ..data.prose import Stretch

# What tokenisers and word processors rewrite: spaces, quotation marks, dashes and invisible characters.
_REWRITTEN = re.compile("[\\s\0-\x1f\"'`‘’“”«»—–\u200b\ufeff\u00ad-]+")


def skeleton(text: str) -> str:
    """The same for a text and for its tokens."""
    return _REWRITTEN.sub("", unicodedata.normalize("NFKD", text))


def sentences_as_written(line: str, sentences: Sequence[Sequence[str]]) -> list[str]:
    """Cuts a line into the sentences that were found in it."""
    cuts = [0]
    position = 0
    covered = 0
    for end in accumulate(len(skeleton("".join(tokens))) for tokens in sentences[:-1]):
        while position < len(line) and (covered < end or line[position] in "\"'’”»"):
            covered += len(skeleton(line[position]))
            position += 1
        cuts.append(position)
    return [line[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def token_stretches(text: str, tokens: Sequence[str]) -> list[Stretch] | None:
    """Where each token is in the text; None if they were not cut from it."""
    if skeleton(text) != skeleton("".join(tokens)):
        return None
    sizes = [len(skeleton(character)) for character in text]
    stretches = []
    position = 0
    owed = 0  # below zero if a character, such as a ligature, has paid for some of the next token too
    for token in tokens:
        while position < len(text) and text[position].isspace():
            position += 1
        start = position
        if not owed and text.startswith(token, position):
            position += len(token)
        elif skeleton(token):
            owed += len(skeleton(token))
            while position < len(text) and owed > 0:
                owed -= sizes[position]
                position += 1
        elif position < len(text) and not sizes[position]:
            position += 1  # a quotation mark or a dash, which the tokeniser has spelled in its own way
        stretches.append(Stretch(start, position))
    return stretches


def shared_boundaries(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """For two tokenisations of a text: each gap between old tokens that is also a gap between new ones."""
    boundaries = {}
    for old_start, new_start, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        for step in range(size + 1):
            boundaries[old_start + step] = new_start + step
    return boundaries | {0: 0, len(old): len(new)}
