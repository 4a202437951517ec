"""Seeded trees and weights for tests."""

from dataclasses import replace

import numpy as np

from sentree.engine import Tree, Treebank, make_plan
from sentree.engine.data.splits import splits_of
from sentree.engine.tasks.registry import DEFAULT_TASK


def random_tree(rng, words, classes=5, lexicon=12):
    left, waiting, placed = [], [], 0
    while placed < words or len(waiting) > 1:
        if placed < words and (len(waiting) < 2 or rng.random() < 0.5):
            left.append(-1)
            placed += 1
        else:
            waiting.pop()
            left.append(waiting.pop())
        waiting.append(len(left) - 1)
    tokens = tuple(f"w{word}" for word in rng.integers(lexicon, size=words))
    return Tree(tokens, tuple(left), tuple(rng.integers(-1, classes, size=len(left)).tolist()))


def random_trees(rng, lengths, classes=5):
    return Treebank.of([random_tree(rng, words, classes) for words in lengths], classes)


def last_word_wins(tree):
    """Word n has the label n % 5, and a phrase has that of its last word that is not neutral."""
    words = [int(token[1:]) % 5 for token in tree.tokens]
    labels = [next((label for label in reversed(words[start:end]) if label != 2), 2) for start, end in tree.spans]
    return replace(tree, labels=tuple(labels))


def _rule_trees():
    """No sentence occurs twice, and guessing gets a quarter of the roots."""
    rng = np.random.default_rng(0)
    by_text = {tree.tokens: tree for tree in (random_tree(rng, words) for words in rng.integers(4, 9, 520))}
    trees = Treebank.of([last_word_wins(tree) for tree in by_text.values()][:500], 5)
    return replace(trees, splits=splits_of(["train"] * 300 + ["dev"] * 100 + ["test"] * 100))


RULE_TREES = _rule_trees()


def chain_text(words):
    return "".join(f"(2 (3 w{word % 7}) " for word in range(words - 1)) + "(1 end)" + ")" * (words - 1)


def random_weights(program, rng):
    """Large enough that every term matters, small enough that tanh is not flat. Tensors are not symmetric."""
    return {
        parameter.name: rng.normal(0, 1 / np.sqrt(np.prod(parameter.shape[1:]) + 3), parameter.shape).astype(np.float32)
        for parameter in program.parameters
    }


def random_model(rng, trees, **settings):
    start = make_plan(trees, trees, **settings).start
    return replace(start, weights=random_weights(start.program, rng))


def in_float64(weights):
    return {name: tensor.astype(np.float64) for name, tensor in weights.items()}


def setup_for(arch="rntn", **settings):
    return DEFAULT_TASK.setup({"arch": arch, **settings})


def settings_for(arch="rntn", **settings):
    return setup_for(arch, **settings).settings
