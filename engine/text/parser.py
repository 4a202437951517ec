"""Turns tokens into binary trees, by CKY over the scorer's span probabilities."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby

import numpy as np

from ...kernels.devices import open_loaded
from ...kernels.executor import Executor
from ...kernels.graph import Floats
from ..data.trees import Tree
from ..errors import InputError
from ..networks.vocabulary import Vocabulary
from ..readiness import prepare
from ..storage import PathLike
from ..tensor_files import halved, opened, weights_for, write_file
from .cky import best_spans
from .scorer import SpanScorer

MOST_TOKENS = 400  # in a sentence; the work grows as the cube of its length
_ENOUGH_FOR_THREADS = 100
_SPANS_AT_ONCE = 100_000


def check_length(tokens: Sequence[str]) -> None:
    if len(tokens) > MOST_TOKENS:
        raise InputError(f"a sentence of {len(tokens):,} words is past the parser's limit of {MOST_TOKENS}")


class Parser:
    def __init__(self, scorer: SpanScorer, weights: Mapping[str, Floats]) -> None:
        self.scorer = scorer
        self.weights = weights
        prepare("cpu")
        # Kept open, so that a keystroke need not load the weights. With one thread it has nothing to close.
        self._executor = self._open(threads=1)
        self._lock = threading.Lock()

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Unlabelled trees, in order."""
        for tokens in sentences:
            check_length(tokens)
        if len(sentences) < _ENOUGH_FOR_THREADS:
            with self._lock:
                return self._parse_on(self._executor, sentences)
        with self._open(threads=None) as executor:
            return self._parse_on(executor, sentences)

    def save(self, path: PathLike) -> None:
        description = {"words": self.scorer.words.words, "endings": self.scorer.endings.words}
        write_file(path, "parser", description, halved(self.weights))

    def _open(self, threads: int | None) -> Executor:
        return open_loaded(self.scorer.program, self.weights, "cpu", threads)

    def _parse_on(self, executor: Executor, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        trees: dict[int, Tree] = {}
        shortest_first = sorted(range(len(sentences)), key=lambda index: len(sentences[index]))
        for length, group in groupby(shortest_first, key=lambda index: len(sentences[index])):
            indices = list(group)
            most = max(1, _SPANS_AT_ONCE // length**2)
            for first in range(0, len(indices), most):
                some = indices[first : first + most]
                trees |= zip(some, self._parse_alike(executor, [sentences[index] for index in some]), strict=True)
        return [trees[index] for index in range(len(sentences))]

    def _parse_alike(self, executor: Executor, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """Sentences of one length. Adding up probabilities picks the tree with the most right phrases, on average."""
        if len(sentences[0]) <= 2:
            return [Tree.from_spans(tokens, ()) for tokens in sentences]
        chances = executor.infer(self.scorer.graph(sentences))[:, 1]
        found = best_spans(np.reshape(chances, (len(sentences), -1)), len(sentences[0]))
        return [Tree.from_spans(tokens, spans) for tokens, spans in zip(sentences, found, strict=True)]


def load_parser(path: PathLike) -> Parser:
    with opened(path, "parser") as (description, tensors):
        scorer = SpanScorer(Vocabulary(description["words"]), Vocabulary(description["endings"]))
        weights = weights_for(scorer.program, tensors)
    return Parser(scorer, weights)


@cache
def bundled_parser() -> Parser:
    return load_parser(str(files("sentree.resources") / "parser.safetensors"))


def bracket_f1(found: Sequence[Tree], gold: Sequence[Tree]) -> float:
    """In percent, without one-word and whole-sentence spans. Binary trees make precision and recall equal."""
    right = total = 0
    for ours, theirs in zip(found, gold, strict=True):
        phrases = {(start, end) for start, end in theirs.spans[:-1] if end - start > 1}
        right = right + len(phrases.intersection(ours.spans))
        total = total + len(phrases)
    return 100 * right / max(total, 1)
