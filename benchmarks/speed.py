"""Training and inference speed beside the faster of PyTorch and JAX, in one run.

    python benchmarks/speed.py TREEBANK_FOLDER [--cases rntn:30:25 rntn:10:1] [--rounds 3] [--device cuda]

Every contender runs in a fresh process, by turns, and its best round counts.
"""

import argparse
import json
import os
import subprocess
import sys
import time
import timeit
from pathlib import Path

import numpy as np

from sentree.engine import make_plan, read_treebank, train
from sentree.engine.training.trainer import Trainer

CASES = ["rntn:30:25", "rntn:10:25", "rntn:25:25", "rntn:64:25", "rntn:30:1", "rntn:30:256", "treelstm:150:25"]
SECONDS = 1.5


def median_rate(work, trees):
    work()
    rates, deadline = [], time.perf_counter() + SECONDS
    while not rates or time.perf_counter() < deadline:
        began = time.perf_counter()
        work()
        rates.append(trees / (time.perf_counter() - began))
    return sorted(rates)[len(rates) // 2]


def measure_sentree(args, arch, dim, batch):
    """Training is whole epochs of the default recipe; inference is `Model.predict`, from words to labels."""
    treebank = read_treebank(args.data)
    settings = {"arch": arch, "dim": dim, "batch": batch, "threads": args.threads}
    plan, test = make_plan(treebank, treebank[:0], epochs=10_000, **settings), treebank.split("test")
    with plan.start.open(args.device, args.threads) as executor:
        trainer = Trainer(plan, executor)
        training = median_rate(lambda: trainer.advance(plan.steps_per_epoch), len(plan.train))
    inference = median_rate(
        lambda: trainer.best.predict(test, device=args.device, threads=args.threads).labels, len(test)
    )
    began = time.perf_counter()
    train(treebank, epochs=args.epochs, device=args.device, **settings)
    whole_run = args.epochs * len(plan.train) / (time.perf_counter() - began)
    return {"train_trees_per_s": training, "infer_trees_per_s": inference, "run_trees_per_s": whole_run}


def arithmetic_limits(args, dim):
    """Trees a second if an RNTN did nothing but its products, as fast as BLAS multiplies two large matrices."""
    square = np.ones((3000, 3000), np.float32)
    flops = 2 * 3000**3 / min(timeit.repeat(lambda: square @ square, number=1, repeat=8))
    products = 2 * dim * (2 * dim + 1) // 2 + 2 * dim  # the symmetric tensor's, and W's
    limits = {}
    for job, split, passes in (("train", "train", 3), ("infer", "test", 1)):
        trees = read_treebank(args.data, split)
        needed = 2 * passes * dim * (products * np.count_nonzero(trees.words < 0) + trees.classes * len(trees.words))
        limits[job] = flops * len(trees) / needed
    return flops, limits


def measure(args, contender, case):
    arch, dim, batch = case.split(":")
    command = [__file__, args.data, "--only", case, "--epochs", args.epochs]
    if contender != "sentree":
        command = [Path(__file__).with_name("peers.py"), "--data", args.data, "--peer", contender, "--model", arch]
        command += ["--dim", dim, "--batch", batch, "--trees", min(4000, 500 * int(batch))]
    command += ["--threads", args.threads, "--device", args.device]
    return json.loads(subprocess.run([sys.executable, *map(str, command)], stdout=subprocess.PIPE, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", nargs="+", default=CASES, metavar="ARCH:DIM:BATCH")
    parser.add_argument("--peers", nargs="+", default=["torch", "jax"], choices=["torch", "jax"])
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=5, help="of the whole run")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--only", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.only:
        arch, dim, batch = args.only.split(":")
        print(json.dumps(measure_sentree(args, arch, int(dim), int(batch))))
        return
    print(f"| Trees/s | Sentree | {' | '.join(args.peers)} | Ratio |\n|{'---|' * (3 + len(args.peers))}")
    for case in args.cases:
        rounds = [{name: measure(args, name, case) for name in ["sentree", *args.peers]} for _ in range(args.rounds)]
        for job, peers_job in (("train", "train"), ("run", "train"), ("infer", "infer")):
            ours = max(one["sentree"][f"{job}_trees_per_s"] for one in rounds)
            theirs = [max(one[peer][f"{peers_job}_trees_per_s"] for one in rounds) for peer in args.peers]
            figures = " | ".join(f"{rate:,.0f}" for rate in [ours, *theirs])
            print(f"| {case} {job} | {figures} | {ours / max(theirs):.1f}× |", flush=True)
        if case == CASES[0] and args.device == "cpu":
            flops, limits = arithmetic_limits(args, int(case.split(":")[1]))
            for job, limit in limits.items():
                share = max(one["sentree"][f"{job}_trees_per_s"] for one in rounds) / limit
                print(
                    f"| {job}: the limit at {flops / 1e9:.0f} GFLOP/s | {limit:,.0f} | {share:.0%} of it is reached |"
                )


if __name__ == "__main__":
    main()
