"""LSTM and GRU training beside torch.nn.LSTM and GRU on the same phrases, after checking that their outputs agree.

python benchmarks/recurrent.py TREEBANK_FOLDER [--trees 1000]
"""

import argparse
import os
import time
from itertools import groupby

import numpy as np
import torch
from torch import nn

from sentree.engine import make_plan, read_treebank
from sentree.engine.networks.lanes import lanes
from sentree.engine.training.trainer import Trainer

BATCH = 25


class Peer(nn.Module):
    """The model's own weights in PyTorch's layers, whose gates come in the same order."""

    def __init__(self, model):
        super().__init__()
        settings, weights = model.settings, {name: torch.tensor(tensor) for name, tensor in model.weights.items()}
        self.ways = 1 + settings.bidirectional
        self.words = nn.Embedding.from_pretrained(weights["L"], freeze=False, sparse=True)
        layer = {"lstm": nn.LSTM, "gru": nn.GRU}[settings.arch]
        self.reader = layer(settings.embed, settings.dim, settings.layers, bidirectional=settings.bidirectional)
        self.classifier = nn.Linear(self.ways * settings.dim, model.classes)
        self.classifier.load_state_dict({"weight": weights["Ws"], "bias": weights["bs"]})
        kinds = {"weight_ih": "W", "weight_hh": "U", "bias_ih": "b", "bias_hh": "c"}
        self.reader.load_state_dict(
            {
                f"{theirs}_l{lane.layer}{'_reverse' * lane.backward}": torch.cat(
                    [weights[f"{ours}_{gate}{lane.suffix}"] for gate in model.architecture.gates]
                )
                for lane in lanes(settings)
                for theirs, ours in kinds.items()
            }
        )

    def forward(self, words):
        packed = isinstance(words, nn.utils.rnn.PackedSequence)
        _, last = self.reader(words._replace(data=self.words(words.data)) if packed else self.words(words))
        last = last[0] if isinstance(last, tuple) else last
        return self.classifier(torch.cat(list(last[-self.ways :]), dim=1))


def phrases_of(model, trees):
    phrases = []
    for tree in trees:
        words = torch.tensor([model.vocabulary.row(token) for token in tree.tokens])
        phrases += [(words[start:end], label) for (start, end), label in zip(tree.spans, tree.labels, strict=True)]
    return phrases


def packed(phrases):
    words, labels = zip(*phrases, strict=True)
    return nn.utils.rnn.pack_sequence(list(words), enforce_sorted=False), torch.tensor(labels)


def bucketed(phrases, size):
    """Phrases of one length, as many to a step as 25 trees have."""
    for _, bucket in groupby(sorted(phrases, key=lambda phrase: len(phrase[0])), key=lambda phrase: len(phrase[0])):
        words, labels = zip(*bucket, strict=True)
        yield from zip(torch.stack(words, dim=1).split(size, dim=1), torch.tensor(labels).split(size), strict=True)


def second_pass_seconds(work):
    work()
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peer_seconds(model, batches):
    """The batches are made beforehand and there is no dropout, both of which favour the peer."""
    peer = Peer(model)
    optimizer = torch.optim.Adagrad(peer.parameters(), lr=0.05)

    def epoch():
        for words, labels in batches:
            optimizer.zero_grad()
            (nn.functional.cross_entropy(peer(words), labels, reduction="sum") / BATCH).backward()
            optimizer.step()

    return second_pass_seconds(epoch)


def sentree_seconds(plan):
    with plan.start.open("cpu", plan.settings.threads) as executor:
        trainer = Trainer(plan, executor)
        return second_pass_seconds(lambda: trainer.advance(plan.steps_per_epoch))


def largest_difference(trees, **settings):
    plan = make_plan(trees, trees[:0], epochs=1, **settings)
    with plan.start.open("cpu") as executor:
        trainer = Trainer(plan, executor)
        trainer.advance(plan.steps)  # so that no bias is still zero
    with torch.inference_mode():
        theirs = Peer(trainer.best)(packed(phrases_of(trainer.best, trees))[0]).softmax(dim=1).numpy()
    return np.abs(trainer.best.predict(trees, device="cpu").probabilities - theirs).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--trees", type=int, default=1000)
    args = parser.parse_args()
    torch.set_num_threads(os.cpu_count())
    torch.set_flush_denormal(True)
    torch.sparse.check_sparse_tensor_invariants.disable()
    train = read_treebank(args.data, "train")
    trees = train.take(np.random.default_rng(0).permutation(len(train))[: args.trees])
    print("| Trees/s | Sentree | torch, packed | torch, bucketed | Ratio | Largest difference |\n" + "|---" * 6 + "|")
    for arch, layers, bidirectional in (("lstm", 1, False), ("gru", 1, False), ("lstm", 2, True), ("gru", 2, True)):
        settings = {"arch": arch, "layers": layers, "bidirectional": bidirectional, "threads": os.cpu_count()}
        plan, difference = make_plan(trees, trees[:0], **settings), largest_difference(trees[:100], **settings)
        steps = [phrases_of(plan.start, trees[first : first + BATCH]) for first in range(0, len(trees), BATCH)]
        phrases = [phrase for step in steps for phrase in step]
        forms = [packed(step) for step in steps], list(bucketed(phrases, len(phrases) // len(steps)))
        ours, *theirs = sentree_seconds(plan), *(peer_seconds(plan.start, batches) for batches in forms)
        rates = " | ".join(f"{len(trees) / seconds:,.0f}" for seconds in (ours, *theirs))
        print(f"| {plan.start.title} | {rates} | {min(theirs) / ours:.1f}× | {difference:.0e} |", flush=True)
        if difference > 1e-4:
            raise SystemExit("The outputs differ.")


if __name__ == "__main__":
    main()
