"""How models handle negation.

    python benchmarks/negation.py TREEBANK_FOLDER [MODEL ...]

negation_pairs.tsv holds 50 positive and 50 negative everyday sentences with their negations, written and labelled by
a language model. The generated training trees share no sentiment word with them.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from sentree.engine import load_model, read_treebank

NEGATORS = ("not", "n't", "never")


def read_pairs():
    with Path(__file__).with_name("negation_pairs.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def on_pairs(model, pairs):
    """A negated positive must be classed negative. A negated negative must have a higher sentiment than before."""
    plain, negated = (model.predict([pair[form] for pair in pairs]) for form in ("plain", "negated"))
    positive = np.array([pair["sentiment"] == "positive" for pair in pairs])
    rose = np.array([after.sentiment[-1] > before.sentiment[-1] for before, after in zip(plain, negated, strict=True)])
    return (negated.root_labels < 2)[positive], rose[~positive]


def on_treebank(model, trees):
    """The same for each phrase of `trees` that is a negator, perhaps after a verb, and a phrase that is not neutral."""
    turned, rose = [], []
    for found in model.predict(trees):
        tree = found.tree
        for node in range(len(tree)):
            if tree.children(node):
                left, right = tree.children(node)
                start, end = tree.spans[left]
                if end - start <= 2 and tree.tokens[end - 1].lower() in NEGATORS:
                    if tree.labels[right] > 2:
                        turned.append((found.labels[node] < 2, tree.labels[node] < 2))
                    elif tree.labels[right] < 2:
                        gold = tree.labels[node] > tree.labels[right]
                        rose.append((found.sentiment[node] > found.sentiment[right], gold))
    return np.array(turned), np.array(rose)


def measure(args):
    def share(outcomes):
        return f"{np.mean(outcomes):.0%} of {len(outcomes)}"

    trees = read_treebank(args.data, args.split)
    print(f"| Model | Pairs: turn negative | Pairs: less negative | {args.split}: turn negative | less negative |")
    print("|---" * 5 + "|")
    for name in args.models:
        model = load_model(name)
        phrases = on_treebank(model, trees)
        cells = [*on_pairs(model, read_pairs()), *(outcomes[:, 0] for outcomes in phrases)]
        print(f"| {name} | {' | '.join(map(share, cells))} |")
    print(f"| gold labels | | | {' | '.join(share(outcomes[:, 1]) for outcomes in phrases)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("models", nargs="*", default=["rntn", "treelstm", "lstm"])
    parser.add_argument("--split", default="test")
    measure(parser.parse_intermixed_args())


if __name__ == "__main__":
    main()
