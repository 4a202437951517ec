"""What fine-tuning reports of a few labelled sentences, beside what it really does on the test split.

    python benchmarks/fine_tuning.py TREEBANK_FOLDER

Each bundled model is tuned on dev sentences that have only their roots' labels, as a user's would, and scored on test.
"""

import logging
import sys
from dataclasses import replace

import numpy as np

from sentree.engine import evaluate, load_model, measure_gains, read_treebank, train

COUNTS = (50, 190, 1000)


def roots_only(trees):
    labels = np.full_like(trees.labels, -1)
    labels[trees.roots] = trees.labels[trees.roots]
    return replace(trees, labels=labels)


def main():
    logging.disable()
    treebank = read_treebank(sys.argv[1])
    dev = treebank.split("dev")
    test = treebank.split("test")
    order = np.random.default_rng(1).permutation(len(dev))
    print("| Model | Sentences | Right among those | Reported change (95% interval) | Change on test |")
    for name in ("rntn", "treelstm", "lstm"):
        start = load_model(name)
        for count in COUNTS:
            trees = roots_only(dev.take(order[:count]))
            tuned = train(trees, start=start)
            low, high = measure_gains(start, tuned, trees).interval
            change = evaluate(tuned, test).root.percent - evaluate(start, test).root.percent
            learned = evaluate(tuned, trees).seen.root
            print(f"| `{name}` | {count:,} | {learned} | {low:+.1f} to {high:+.1f} | {change:+.1f} |", flush=True)


if __name__ == "__main__":
    main()
