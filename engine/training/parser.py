"""Trains the parser on a treebank's brackets. Its sentiment labels play no part."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ...kernels.graph import Ints
from ..data.trees import Tree, Treebank
from ..errors import InputError
from ..networks.architecture import WORD_TABLE
from ..networks.initial import initial_weights
from ..networks.settings import check_setting
from ..networks.vocabulary import Vocabulary, count_words
from ..progress import Progress, no_progress
from ..text.cky import candidate_spans
from ..text.parser import MOST_TOKENS, Parser, bracket_f1
from ..text.scorer import WORD_WIDTH, SpanScorer, ending
from ..vectors.pretrained import load_vectors
from .division import hold_out, train_and_dev
from .fitting import fit
from .plan import unknown_word_rate

EPOCHS = 30
_RATE = 0.005


def train_parser(
    data: Treebank,
    *,
    vectors: str | None = None,
    epochs: int = EPOCHS,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress = no_progress,
    report: Callable[[int, float], None] = lambda epoch, f1: None,
) -> Parser:
    """Returns the epoch with the best bracket F1 on dev. Only training words, and common ones, get vectors."""
    for name, value in {"epochs": epochs, "seed": seed, "threads": threads or 1}.items():
        check_setting(name, value)
    train, dev, _ = train_and_dev(data, None, lambda trees: hold_out(trees, "trees"))
    trees, held = ([tree for tree in part if 2 < len(tree.tokens) <= MOST_TOKENS] for part in (train, dev))
    if not trees:
        raise InputError(f"{data.source}: no tree has from 3 to {MOST_TOKENS} words, so there is nothing to learn from")
    counts = count_words(train)
    words = Vocabulary().grown(train)
    pretrained = load_vectors(vectors, counts.keys(), no_progress) if vectors else None
    words = Vocabulary(dict.fromkeys([*words.words, *(pretrained.words if pretrained else ())]))
    endings = [text for text, kinds in Counter(map(ending, counts)).most_common() if kinds > 2]
    scorer = SpanScorer(words, Vocabulary([*Vocabulary().words, *endings]))
    rng = np.random.default_rng(seed)
    weights = initial_weights(scorer.program, rng)
    if pretrained:
        # They stay fixed: tuned, they let the network learn the training trees by heart.
        weights[WORD_TABLE][[words.row(word) for word in pretrained.words]] = pretrained.fitted(WORD_WIDTH)
    seen = np.array([counts[token.lower()] for tree in trees for token in tree.tokens])
    targets = np.concatenate([_phrases(tree) for tree in trees])
    graph = scorer.graph([tree.tokens for tree in trees], targets, unknown_word_rate(seen))
    epochs_done = fit(
        scorer.program,
        weights,
        graph,
        rate=_RATE,
        factors={WORD_TABLE: 0 if pretrained else 1},
        epochs=epochs,
        batch=32,
        seed=seed,
        device=device,
        threads=threads,
        progress=progress,
    )
    best = Parser(scorer, weights)
    best_f1 = -1.0
    for epoch, learned in enumerate(epochs_done, 1):
        parser = Parser(scorer, learned)
        f1 = bracket_f1(parser.parse([tree.tokens for tree in held]), held)
        report(epoch, f1)
        if f1 >= best_f1:
            best = parser
            best_f1 = f1
    return best


def _phrases(tree: Tree) -> Ints:
    """1 for each candidate span that is one of the tree's phrases, and 0 for the rest."""
    chart = np.zeros((len(tree.tokens) + 1,) * 2, np.int32)
    chart[tuple(zip(*tree.spans, strict=True))] = 1
    return chart[candidate_spans(len(tree.tokens))]
