"""The sequence tasks: their results on test, and their training speed beside the same networks in PyTorch.

python benchmarks/sequences.py results TREEBANK_FOLDER [--figure recall.png]
python benchmarks/sequences.py speed TREEBANK_FOLDER
"""

import argparse
import os
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from sentree.engine import gradient_flow, make_sequence_plan, read_examples, train
from sentree.engine.tasks.sequences.model import encoded, with_ends
from sentree.engine.training.trainer import Trainer

SECONDS = 4


def tagged_words(examples):
    pairs = (zip(examples.inputs[i], examples.answers[i], strict=True) for i in range(len(examples)))
    return [(word.lower(), tag) for sentence in pairs for word, tag in sentence]


def majority_table(examples):
    counts = defaultdict(Counter)
    for word, tag in tagged_words(examples.split("train")):
        counts[word][tag] += 1
    usual = sum(counts.values(), Counter()).most_common(1)[0][0]
    test = tagged_words(examples.split("test"))
    return 100 * sum(tag == (counts[word].most_common(1) or [(usual,)])[0][0] for word, tag in test) / len(test)


def plot_flows(path, models):
    from sentree.app.display import start_qt

    start_qt(on_screen=False)
    from sentree.app.panels.plots.export import painted_plots
    from sentree.app.panels.plots.overlay import DevPlot, FlowPlot
    from sentree.app.state.overlay import Series
    from sentree.engine.pictures.palette import LIGHT

    test, series = read_examples("recall", "seq2seq").split("test"), []
    for number, (name, model) in enumerate(models.items()):
        flow = gradient_flow(model, "".join(test.inputs[0]), answer=test.answers[0])
        series.append(Series(number, name, flow, model.record, "seq2seq"))
        print(f"{name}: the gradient at the letter is {flow[-1] / flow[0]:.1e} of that at the output")
    painted_plots(path, (FlowPlot, DevPlot), series, LIGHT)()


def results(args):
    def report(title, data, **settings):
        began = time.perf_counter()
        model = train(data, **settings)
        seconds = time.perf_counter() - began
        print(f"| {title} | {model.title} | {model.evaluate(data).summary} | {seconds:.0f} s |", flush=True)
        return model

    sentences, tags = (read_examples(args.data, task) for task in ("lm", "tag"))
    for order in range(2, 7):
        report("treebank", sentences, arch="ngram", order=order)
    report("treebank", sentences)
    print(f"| treebank | each word's commonest tag | {majority_table(tags):.1f}% accuracy | |")
    for bidirectional in (False, True):
        report("treebank", tags, bidirectional=bidirectional)
    for exercise in ("reverse", "addition"):
        report(exercise, exercise)
    recall = {"LSTM": report("recall", "recall"), "tanh RNN": report("recall", "recall", arch="rnn")}
    report("recall, ten times as long", "recall", arch="rnn", epochs=60)
    if args.figure:
        plot_flows(args.figure, recall)


def rate(step):
    """Examples a second, after a warm-up. `step` returns how many it took."""
    for _ in range(3):
        step()
    began, done = time.perf_counter(), 0
    while time.perf_counter() < began + SECONDS:
        done += step()
    return done / (time.perf_counter() - began)


def peer_batches(plan):
    """Ready-made tensors, bucketed by length so that there is almost no padding."""
    import torch

    model, train, batch = plan.start, plan.train, plan.settings.batch

    def padded(symbols, starts, chosen, filler):
        rows = [torch.tensor(symbols[starts[i] : starts[i + 1]], dtype=torch.long) for i in chosen]
        return torch.nn.utils.rnn.pad_sequence(rows, padding_value=filler)

    if train.running:
        (count, length), window = plan.streams, plan.settings.window
        streams = [torch.tensor(one[: count * length]).long().view(count, -1).T for one in model.stream(train)[:2]]
        return [(None, *(one[at : at + window].contiguous() for one in streams)) for at in range(0, length, window)]
    words, starts = encoded(model.vocabulary, train.inputs), train.inputs.starts
    order = np.argsort(train.inputs.lengths, kind="stable")
    groups = [order[at : at + batch] for at in np.random.default_rng(0).permutation(range(0, len(order), batch))]
    if train.task == "tag":
        tags = encoded(model.outputs, train.answers)
        return [(None, padded(words, starts, one, 0), padded(tags, starts, one, -100)) for one in groups]
    written = train.inputs if train.answers is None else train.answers
    inputs, targets, ends = with_ends(encoded(model.outputs, written), written.starts)
    sources = [None if train.answers is None else padded(words, starts, one, 0) for one in groups]
    return [
        (own, padded(inputs, ends, one, 0), padded(targets, ends, one, -100))
        for own, one in zip(sources, groups, strict=True)
    ]


def peer_rate(plan):
    import torch
    from torch import nn

    torch.set_flush_denormal(True)
    model, settings, batches = plan.start, plan.settings, peer_batches(plan)
    table = nn.Embedding(
        len(model.vocabulary) + model.classes * (settings.task == "seq2seq"), settings.embed, sparse=True
    )
    encoder, reader = (nn.LSTM(settings.embed, settings.dim, bidirectional=settings.bidirectional) for _ in range(2))
    classifier = nn.Linear((1 + settings.bidirectional) * settings.dim, model.classes)
    dense = [
        *reader.parameters(),
        *classifier.parameters(),
        *(encoder.parameters() if settings.task == "seq2seq" else ()),
    ]
    optimisers, turn, state = (torch.optim.Adam(dense, fused=True), torch.optim.SparseAdam(table.parameters())), 0, None

    def step():
        nonlocal turn, state
        source, inputs, targets = batches[(turn := turn + 1) % len(batches)]
        if source is not None:
            state = encoder(table(source))[1]
        states, last = reader(nn.functional.dropout(table(inputs), settings.dropout), state)
        state = tuple(part.detach() for part in last) if plan.train.running else None
        logits = classifier(nn.functional.dropout(states, settings.cell_dropout))
        nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten()).backward()
        nn.utils.clip_grad_norm_(dense, settings.clip)
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
        return inputs.shape[1]

    return rate(step)


def own_rate(plan):
    """Includes making the graphs, where the peer's batches are made beforehand."""
    with plan.start.open("cpu", plan.settings.threads) as executor:
        trainer = Trainer(plan, executor)

        def step():
            before = trainer.step
            trainer.advance(16)
            return (trainer.step - before) * plan.examples_per_epoch / plan.steps_per_epoch

        return rate(step)


def speed(args):
    cases = {
        "Language model, by word": (read_examples(args.data, "lm"), {}),
        "Language model, running text by character": (
            replace(read_examples(args.data, "lm", "char"), running=True),
            {},
        ),
        "BiLSTM tagger": (read_examples(args.data, "tag"), {"bidirectional": True}),
        "Encoder-decoder, addition": (read_examples("addition", "seq2seq"), {}),
        "Encoder-decoder, recall": (read_examples("recall", "seq2seq"), {}),
    }
    print("| Examples/s | Sentree | PyTorch | Ratio |\n|---|---|---|---|")
    for title, (examples, settings) in cases.items():
        plan = make_sequence_plan(examples, examples.take([]), epochs=10_000, threads=os.cpu_count(), **settings)
        ours, theirs = np.max([(own_rate(plan), peer_rate(plan)) for _ in range(args.rounds)], axis=0)
        print(f"| {title} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f}× |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["results", "speed"])
    parser.add_argument("data")
    parser.add_argument("--figure", type=Path, help="where to draw the two recall models' gradients")
    parser.add_argument("--rounds", type=int, default=2, help="by turns; the best of each counts")
    args = parser.parse_args()
    {"results": results, "speed": speed}[args.what](args)


if __name__ == "__main__":
    main()
