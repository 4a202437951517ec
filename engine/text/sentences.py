"""Reads whatever people type or pipe in: ordinary text is parsed, and bracketed trees are taken as they are."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice

from ..editing.edits import join
from ..errors import InputError, Problem
from ..treebank.sources import parse_trees
from ..treebank.trees import Tree, Treebank
from .parser import Parser, bundled_parser, check_length
from .tokens import tokenise

MOST_CHARACTERS = 20_000  # in a line, or in a text that becomes one tree

Sentences = str | Tree | Iterable[str | Tree]

# A bracket that opens another at once, or a line that is all one (label word) or "(label". "(3 stars) Fine." is text.
_TREE = re.compile(r"\s*\(\s*([^\s()]*\s*\(|-?\d+(\s+[^\s()]+\s*\))?\s*(\n|\r|$|\())")


def looks_like_trees(text: str) -> bool:
    return _TREE.match(text) is not None


def parse_text(text: str, parser: Parser | None = None) -> list[Tree]:
    """A tree for each sentence."""
    if looks_like_trees(text):
        return list(parse_trees(text))
    return (parser or bundled_parser()).parse([tokens for line in text.splitlines() for tokens in _sentences(line)])


def parse_as_one(texts: Sequence[str], parser: Parser | None = None) -> list[Tree]:
    """A tree for each text. Several sentences are joined from left to right under unlabelled nodes."""
    return [reduce(join, trees) for trees in _parse_each(texts, parser, "the text", 0, allow_empty=False)]


def as_treebank(sentences: Sentences, classes: int) -> Treebank:
    if isinstance(sentences, Treebank):
        return sentences
    items = [sentences] if isinstance(sentences, str | Tree) else list(sentences)
    parsed = iter(parse_as_one([item for item in items if isinstance(item, str)]))
    return Treebank.of([next(parsed) if isinstance(item, str) else item for item in items], classes)


def parse_lines(
    lines: Iterable[str], source: str, at_once: int, parser: Parser | None = None, whole_lines: bool = False
) -> Iterator[list[tuple[int, Tree]]]:
    """Streams batches of (line number, tree): one for each sentence or, with `whole_lines`, for each line."""
    remaining, done = iter(lines), 0
    while batch := list(islice(remaining, at_once)):
        numbered = enumerate(_parse_each(batch, parser, source, done, allow_empty=True), done + 1)
        yield [
            (line, tree)
            for line, trees in numbered
            if trees
            for tree in ([reduce(join, trees)] if whole_lines else trees)
        ]
        done += len(batch)


def _sentences(text: str) -> list[list[str]]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"past the limit of {MOST_CHARACTERS:,} characters; put its sentences on lines of their own")
    sentences = tokenise(text)
    for tokens in sentences:
        check_length(tokens)
    return sentences


def _parse_each(
    texts: Sequence[str], parser: Parser | None, source: str, lines_before: int, allow_empty: bool
) -> list[list[Tree]]:
    """All the texts' sentences go through the parser together."""
    pieces: list[Sequence[Tree | list[str]]] = []
    for line, text in enumerate(texts, lines_before + 1):
        try:
            pieces.append(list(parse_trees(text)) if looks_like_trees(text) else _sentences(text))
            if not (pieces[-1] or allow_empty):
                raise InputError("there are no words in it")
        except InputError as error:
            cause = error.problems[0].cause if error.problems else str(error)
            raise InputError(problems=[Problem(source, line, cause)]) from None
    unparsed = [piece for own in pieces for piece in own if isinstance(piece, list)]
    parsed = iter((parser or bundled_parser()).parse(unparsed) if unparsed else ())
    return [[next(parsed) if isinstance(piece, list) else piece for piece in own] for own in pieces]
