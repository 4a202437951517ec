"""Accuracy over several seeds. Tune with --split dev; test is for reporting.

python benchmarks/accuracy.py TREEBANK_FOLDER [--seeds 5] [--split test] [NAME=VALUE ...]
"""

import argparse
import json
import time
from contextlib import suppress

import numpy as np

from sentree.engine import evaluate, read_treebank, train


def setting(text):
    name, value = text.split("=", 1)
    with suppress(ValueError):
        value = json.loads(value)
    return name, value


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("settings", nargs="*", type=setting, help="arguments of sentree.engine.train")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--split", default="test")
    args = parser.parse_intermixed_args()
    treebank, rows = read_treebank(args.data), []
    print("| Seed | All nodes | Root | Binary all | Binary root | Seconds |\n|---|---|---|---|---|---|")

    def show(title, figures):
        print(f"| {title} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)

    for seed in range(args.seeds):
        began = time.perf_counter()
        model = train(treebank, seed=seed, **dict(args.settings))
        seconds = time.perf_counter() - began
        rows.append([*(accuracy.percent for accuracy in evaluate(model, treebank.split(args.split))), seconds])
        show(seed, rows[-1])
    show("mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
