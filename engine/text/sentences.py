"""Reads whatever people type or pipe in: ordinary text is parsed, and bracketed trees are taken as they are."""

import re
from collections.abc import Iterable, Sequence

from ..data.bracketed import parse_on_any_scale, parse_trees
from ..data.trees import NO_NODE, UNLABELLED, Tree, Treebank, scales_of, shared_scale
from ..errors import InputError, Problem
from .parser import MOST_TOKENS, Parser, bundled_parser
from .tokens import check_text, listed_texts, tokenise

MOST_CHARACTERS = 50_000  # in a line, or in a text that becomes one tree; a cell in Excel holds 32,767
_TOKENS_IN_A_CLAUSE = 60  # at most, where a sentence is too long to parse whole
_PAUSES = (",", ";", ":", "--", "...")

Sentences = str | Tree | Iterable[str | Tree]
Pieces = Sequence[Tree | list[str]]  # a text's trees, or else each sentence's tokens

# A bracket that opens another at once, or a line that is all one (label word) or "(label". "(3 stars) Fine." is text.
_TREE = re.compile(r"\s*+\(\s*+([^\s()]*+\s*+\(|-?\d++\*?(\s++[^\s()]++\s*+\))?[ \t]*+(\n|\r|$|\())")
_STARTS_WITH_LABEL = re.compile(r"[\s(]*-?\d")
_STARTS_WITH_TAG = re.compile(r"\s*(\(\s*){1,2}[A-Z][A-Z\d$=-]*[\s(]")  # as Penn trees have: (S or ( (NP-SBJ


def looks_like_trees(text: str) -> bool:
    return _TREE.match(text) is not None


def is_one_tree(text: str) -> bool:
    """Stricter, for a line among others that are text, such as "(Spoilers (mild)) A fine film."."""
    if not looks_like_trees(text):
        return False
    return bool(_STARTS_WITH_LABEL.match(text) or (_STARTS_WITH_TAG.match(text) and text.rstrip().endswith(")")))


def is_nested_tree(text: str) -> bool:
    """Stricter still, for users' files, where "(5 stars)" is far likelier a review than a tree of one word."""
    return is_one_tree(text) and text.count("(") > 1


def parse_text(text: str, parser: Parser | None = None) -> list[Tree]:
    """A tree for each sentence."""
    check_text(text)
    if is_one_tree(text):
        return list(parse_trees(text))
    return parse_sentences([tokens for line in text.splitlines() for tokens in sentences_of(line)], parser)


def parse_as_one(texts: Sequence[str], parser: Parser | None = None) -> list[Tree]:
    """A tree for each text. Several sentences are joined from left to right under unlabelled nodes."""
    pieces = []
    for number, text in enumerate(texts, 1):
        try:
            pieces.append(pieces_of(text))
        except InputError as error:
            raise InputError(problems=[Problem("the text", number, error.cause)]) from None
    return [join_all(trees) for trees in parse_pieces(pieces, parser)]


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


def pieces_of(text: str) -> Pieces:
    pieces: Pieces = parse_on_any_scale(text) if is_one_tree(text) else sentences_of(text)
    if not pieces:
        raise InputError("there are no words in it")
    return pieces


def parse_pieces(texts: Sequence[Pieces], parser: Parser | None) -> list[list[Tree]]:
    """All the texts' sentences go through the parser together."""
    unparsed = [piece for own in texts for piece in own if isinstance(piece, list)]
    parsed = iter(parse_sentences(unparsed, parser))
    return [[next(parsed) if isinstance(piece, list) else piece for piece in own] for own in texts]


def parse_sentences(sentences: Sequence[Sequence[str]], parser: Parser | None) -> list[Tree]:
    """A sentence past the parser's limit, such as a review with no full stops, is parsed a clause at a time."""
    if not sentences:
        return []
    cut = [_clauses(tokens) for tokens in sentences]
    parsed = iter((parser or bundled_parser()).parse([clause for clauses in cut for clause in clauses]))
    return [join_all([next(parsed) for _ in clauses]) for clauses in cut]


def sentences_of(text: str) -> list[list[str]]:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"past the limit of {MOST_CHARACTERS:,} characters; cut it into shorter texts")
    return tokenise(text)


def join_all(trees: Sequence[Tree]) -> Tree:
    """From left to right, under unlabelled nodes. Joining them two at a time would take quadratic time."""
    if len(trees) == 1:
        return trees[0]
    left = list(trees[0].left)
    labels = list(trees[0].labels)
    for tree in trees[1:]:
        first_node = len(left)
        left += [child if child == NO_NODE else child + first_node for child in tree.left]
        left.append(first_node - 1)
        labels += [*tree.labels, UNLABELLED]
    tokens = tuple(token for tree in trees for token in tree.tokens)
    return Tree(tokens, tuple(left), tuple(labels), shared_scale(trees) or trees[0].classes)


def _clauses(tokens: Sequence[str]) -> list[Sequence[str]]:
    """Each ends at the last pause in its second half, if it has one."""
    if len(tokens) <= MOST_TOKENS:
        return [tokens]
    clauses = []
    start = 0
    while len(tokens) - start > _TOKENS_IN_A_CLAUSE:
        ends = range(start + _TOKENS_IN_A_CLAUSE, start + _TOKENS_IN_A_CLAUSE // 2, -1)
        end = next((end for end in ends if tokens[end - 1] in _PAUSES), ends[0])
        clauses.append(tokens[start:end])
        start = end
    return [*clauses, tokens[start:]]
