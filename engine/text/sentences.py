"""Reads whatever people type or pipe in: ordinary text is parsed, and bracketed trees are taken as they are."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce

from ..data.bracketed import parse_on_any_scale, parse_trees
from ..data.edits import join
from ..data.trees import Tree, Treebank, scales_of
from ..errors import InputError, Problem
from .parser import Parser, bundled_parser, check_length
from .tokens import check_text, listed_texts, tokenise

MOST_CHARACTERS = 20_000  # in a line, or in a text that becomes one tree

Sentences = str | Tree | Iterable[str | Tree]
Pieces = Sequence[Tree | list[str]]  # a text's trees, or else each sentence's tokens

# A bracket that opens another at once, or a line that is all one (label word) or "(label". "(3 stars) Fine." is text.
_TREE = re.compile(r"\s*+\(\s*+([^\s()]*+\s*+\(|-?\d++(\s++[^\s()]++\s*+\))?[ \t]*+(\n|\r|$|\())")


def looks_like_trees(text: str) -> bool:
    return _TREE.match(text) is not None


def is_one_tree(text: str) -> bool:
    """Stricter, for a line among others that are text, such as "(Spoilers (mild)) A fine film."."""
    return looks_like_trees(text) and (text.rstrip().endswith(")") or re.match(r"[\s(]*-?\d", text) is not None)


def parse_text(text: str, parser: Parser | None = None) -> list[Tree]:
    """A tree for each sentence."""
    check_text(text)
    if is_one_tree(text):
        return list(parse_trees(text))
    return (parser or bundled_parser()).parse([tokens for line in text.splitlines() for tokens in _sentences(line)])


def parse_as_one(texts: Sequence[str], parser: Parser | None = None) -> list[Tree]:
    """A tree for each text. Several sentences are joined from left to right under unlabelled nodes."""
    pieces = []
    for number, text in enumerate(texts, 1):
        try:
            pieces.append(pieces_of(text))
        except InputError as error:
            raise InputError(problems=[Problem("the text", number, error.cause)]) from None
    return [reduce(join, trees) for trees in parse_pieces(pieces, parser)]


def as_treebank(sentences: Sentences, classes: int) -> Treebank:
    """For a model with so many `classes`. Of trees on several scales, only those on the model's keep their labels."""
    if isinstance(sentences, Treebank):
        return sentences
    items: list[str | Tree] = listed_texts(sentences, str | Tree)
    parsed = iter(parse_as_one([item for item in items if isinstance(item, str)]))
    trees = [next(parsed) if isinstance(item, str) else item for item in items]
    if len(scales_of(trees)) > 1:
        trees = [tree if tree.classes == classes else tree.unlabelled() for tree in trees]
    return Treebank.of(trees, classes)


def pieces_of(text: str, allow_empty: bool = False) -> Pieces:
    pieces: Pieces = parse_on_any_scale(text) if is_one_tree(text) else _sentences(text)
    if not (pieces or allow_empty):
        raise InputError("there are no words in it")
    return pieces


def parse_pieces(texts: Sequence[Pieces], parser: Parser | None) -> list[list[Tree]]:
    """All the texts' sentences go through the parser together."""
    unparsed = [piece for own in texts for piece in own if isinstance(piece, list)]
    parsed = iter((parser or bundled_parser()).parse(unparsed) if unparsed else ())
    return [[next(parsed) if isinstance(piece, list) else piece for piece in own] for own in texts]


def _sentences(text: str) -> list[list[str]]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"past the limit of {MOST_CHARACTERS:,} characters; put its sentences on lines of their own")
    sentences = tokenise(text)
    for tokens in sentences:
        check_length(tokens)
    return sentences
