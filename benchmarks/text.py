"""From raw text to predictions: the parser's F1, what parsing costs in accuracy, unseen words, and throughput.

python benchmarks/text.py TREEBANK_FOLDER [SPLIT]
"""

import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from commands import run_command
from nltk.tokenize.treebank import TreebankWordDetokenizer

from sentree.engine import load_model, read_treebank
from sentree.engine.networks.vocabulary import UNKNOWN, Vocabulary
from sentree.engine.text.parser import bracket_f1, bundled_parser


def as_written(tree):
    return re.sub(r" ([.,])( |$)", r"\1\2", TreebankWordDetokenizer().detokenize(tree.tokens))


def knowing_only(model, words):
    """The model with one unknown-word vector for all other words."""
    rows = [UNKNOWN, *(row for row, word in enumerate(model.vocabulary.words) if word in words)]
    vocabulary, table = Vocabulary(model.vocabulary.words[row] for row in rows), model.weights["L"][rows]
    return replace(model, vocabulary=vocabulary, weights={**model.weights, "L": table})


def word_figures(predictions, chosen):
    gold = predictions.trees.labels[chosen]
    loss = -np.log(predictions.probabilities[chosen, gold]).mean()
    return f"{100 * np.mean(predictions.labels[chosen] == gold):.1f}%, loss {loss:.3f}"


def throughput(texts):
    print("| `sentree predict`, start-up included | Lines/s | Peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name, form, times in (
            ("rntn", "jsonl", 5),
            ("rntn", "jsonl", 25),
            ("rntn", "text", 5),
            ("treelstm", "jsonl", 5),
        ):
            path = Path(scratch, "text.txt")
            path.write_text("".join(f"{text}\n" for text in texts * times), encoding="utf-8")
            seconds, megabytes = run_command(["predict", str(path), "--model", name, "--format", form])
            lines = times * len(texts)
            print(f"| {name}, {form}, {lines:,} lines | {lines / seconds:,.0f} | {megabytes:.0f} |", flush=True)


def main():
    treebank = read_treebank(sys.argv[1])
    test = treebank.split(sys.argv[2] if len(sys.argv) > 2 else "test")
    trees, texts = list(test), [as_written(tree) for tree in test]
    throughput(texts)
    print(f"\nBracket F1: {bracket_f1(bundled_parser().parse([tree.tokens for tree in trees]), trees):.2f}\n")

    seen = Vocabulary().grown(treebank.split("train"))
    unseen = (test.words >= 0) & (seen.encode(test) == UNKNOWN)
    print(
        f"| Model | Root, gold trees | Root, raw text | {unseen.sum():,} unseen: one vector | spelling | as bundled |"
    )
    print("|---" * 6 + "|")
    for name in ("rntn", "treelstm", "lstm"):
        model = load_model(name)
        spelled = knowing_only(model, set(seen.words[1:]))
        roots = [model.predict(given).root_labels == test.labels[test.roots] for given in (test, texts)]
        words = [word_figures(one.predict(test), unseen) for one in (replace(spelled, spelling=None), spelled, model)]
        print(f"| {name} | {' | '.join([*(f'{100 * right.mean():.1f}' for right in roots), *words])} |")


if __name__ == "__main__":
    main()
