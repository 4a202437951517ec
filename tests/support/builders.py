"""Seeded trees and weights for tests."""

from dataclasses import replace

import numpy as np

from sentree.engine import Tree, Treebank, make_plan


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
