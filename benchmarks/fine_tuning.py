"""How well fine-tuning learns a few labelled sentences, and how much else it forgets.

    python benchmarks/fine_tuning.py TREEBANK_FOLDER

Each bundled model is tuned on dev sentences that have only their roots' labels, as a user's would, and scored on test.
"""

import logging
import sys
from dataclasses import replace

import numpy as np

from sentree.engine import evaluate, load_model, read_treebank, train

COUNTS = (5, 50, 190)


def roots_only(trees):
    labels = np.full_like(trees.labels, -1)
    labels[trees.roots] = trees.labels[trees.roots]
    return replace(trees, labels=labels)


def main():
    logging.disable()
    treebank = read_treebank(sys.argv[1])
    dev, test = treebank.split("dev"), treebank.split("test")
    order = np.random.default_rng(1).permutation(len(dev))
    print(f"| Roots right: those; test | Before | {' | '.join(f'{count} sentences' for count in COUNTS)} |")
    for name in ("rntn", "treelstm", "lstm"):
        start, cells = load_model(name), []
        for count in COUNTS:
            trees = roots_only(dev.take(order[:count]))
            tuned = train(trees, start=start)
            cells.append(f"{evaluate(tuned, trees).root}; {evaluate(tuned, test).root}")
        print(f"| `{name}` | {evaluate(start, test).root} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
