"""Times every feature in Python, on the command line and in the window, on a small and a large input.

    xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/features.py TREEBANK_FOLDER [--only INTERFACE]

Small is the sample, 20 reviews and a sentence of 5 words. Large is ten copies of the treebank, 2,000 reviews of four
sentences each, and a sentence of 140 words. Commands include start-up, and have their peak memory beside them.
The window has beside each time the longest that it went without answering. Needs a POSIX system.
"""

import argparse
import csv
import json
import logging
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from commands import run_command

from sentree import engine
from sentree.engine.evaluation.search import READY_MADE
from sentree.engine.tasks.registry import TASKS

SIZES = ("small", "large")
TINY_LM = {"task": "lm", "level": "char", "dim": 32, "epochs": 1}
TINY_LM_OPTIONS = " ".join(f"--{name} {value}" for name, value in TINY_LM.items())


class Inputs:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.data = "sample" if self.folder.name == "small" else str(self.folder / "trees")
        self.sentence = (self.folder / "sentence.txt").read_text()

    @staticmethod
    def write(scratch, treebank):
        texts, rng = engine.read_treebank(treebank, "test").texts(), random.Random(0)
        for size, reviews, sentences in zip(SIZES, (20, 2000), (1, 4), strict=True):
            folder = Path(scratch, size)
            (folder / "trees").mkdir(parents=True)
            rows = [
                (" ".join(rng.sample(texts, sentences)), rng.randrange(5) if n < reviews / 4 else "")
                for n in range(reviews)
            ]
            with (folder / "reviews.csv").open("w", newline="") as file:
                csv.writer(file).writerows([("review", "label"), *rows])
            (folder / "text.txt").write_text("\n".join(text for text, _ in rows))
            (folder / "sources.txt").write_text("\n".join(f"{n}+{n % 97}" for n in range(reviews)))
            words = [word for word in " ".join(texts).split() if word.isalpha()]
            (folder / "sentence.txt").write_text(" ".join(words[: 5 if size == "small" else 140]))
            engine.write_treebank(engine.read_treebank(folder / "reviews.csv", classes=5), folder / "reviews.txt")
            engine.train(folder / "text.txt", out=folder / "lm.safetensors", **TINY_LM)
            engine.train("addition", out=folder / "sums.safetensors", epochs=1)
        for name in ("train.txt", "dev.txt", "test.txt"):
            (folder / "trees" / name).write_bytes(Path(treebank, name).read_bytes() * 10)

    trees = cached_property(lambda self: engine.read_treebank(self.data))
    test = cached_property(lambda self: self.trees.split("test"))
    tree = cached_property(lambda self: engine.parse_text(self.sentence)[0])
    model = cached_property(lambda _: engine.load_model())
    search = cached_property(lambda self: engine.Search(self.model.predict(self.test)))

    def saved(self, name):
        return engine.load_model(self.folder / f"{name}.safetensors")


class Feature(NamedTuple):
    title: str
    python: Callable | None
    command: str | None
    window: Callable | None  # takes the window and the inputs. Each starts where the last left off


def choose_model(window, name):
    window.session.open_models.choose(
        next(entry for entry in window.session.open_models.entries if entry.name.startswith(name))
    )


def only_panel(window, name):
    for other in ("evaluation", "search", "map", "alternatives", "gradient-flow", "training", "units"):
        window.docks[other].setVisible(other == name)
    window.panels[name].show()


def menu(id, path=None):
    def trigger(window, inputs):
        window.files._ask_where = lambda *_: inputs.folder / path
        window.menus.refresh()
        window.menus.by_id[id].trigger()

    return trigger


def train_in_window(task="sentiment", **choices):
    def train(window, _):
        window.session.training.task = TASKS[task]
        window.session.training.choices = choices
        window.session.train()

    return train


def type_sentence(window, inputs):
    window.session.editor.type("sentence", inputs.sentence)
    window.session.editor.finish()


def compare(window, _):
    window.session.open_models.compare_with(
        next(one for one in window.session.open_models.entries if "treelstm" in one.name)
    )


def back_to_one_model(window, inputs):
    window.session.open_models.compare_with(None)
    window.session.focus.colour_by("prediction")
    choose_model(window, "rntn")
    only_panel(window, "inspector")
    window.session.open(str(inputs.folder / "reviews.csv"))


NEGATION = READY_MADE["missed-negation"][1]
FEATURES = [
    Feature(
        "Open trees",
        lambda x: engine.read_treebank(x.data),
        "convert {data} --split dev",
        lambda w, x: w.session.open(x.data),
    ),
    Feature("Filter the list", None, None, lambda w, _: w.panels["sentences"].widget.search.setText("not")),
    Feature("Clear the filter", None, None, lambda w, _: w.panels["sentences"].widget.search.setText("")),
    Feature(
        "Predict the test split", lambda x: x.model.predict(x.test), "predict {data} --split test --format jsonl", None
    ),
    Feature(
        "Evaluate",
        lambda x: engine.Report(x.model.predict(x.test)).sheets(),
        "eval {data}",
        lambda w, _: only_panel(w, "evaluation"),
    ),
    Feature(
        "Search",
        lambda x: x.search.find(NEGATION),
        "search {data} --split test --ready-made missed-negation",
        lambda w, _: w.session.analysis.find(NEGATION, announce=True),
    ),
    Feature("List every phrase", None, None, lambda w, _: w.panels["search"].widget._clear()),
    Feature(
        "Map the phrases", lambda x: engine.PhraseMap(x.trees).project(x.model), None, lambda w, _: only_panel(w, "map")
    ),
    Feature("Queue by certainty", None, None, menu("label")),
    Feature("Label a node", None, None, lambda w, _: w.session.labelling.label(3)),
    Feature(
        "Undo",
        None,
        None,
        lambda w, _: (
            w.session.editor.undo(),
            w.session.editor.undo(),
            w.session.labelling.turn(False),
            w.session.sentences.show_view("file"),
        ),
    ),
    Feature(
        "Export the trees",
        lambda x: engine.write_treebank(x.trees, x.folder / "out.txt"),
        "convert {data}",
        menu("export-all-trees", "out.txt"),
    ),
    Feature(
        "Train an epoch",
        lambda x: engine.train(x.trees, epochs=1),
        "train {data} --epochs 1 --out {folder}/m.safetensors",
        train_in_window(epochs=1),
    ),
    Feature("Export the plots", None, None, menu("export-plots", "plots.png")),
    Feature("Training settings", None, None, menu("settings")),
    Feature(
        "Switch to the Tree-LSTM",
        lambda _: engine.load_model("treelstm"),
        None,
        lambda w, _: choose_model(w, "treelstm"),
    ),
    Feature(
        "Save it",
        lambda x: engine.save_model(engine.load_model("treelstm"), x.folder / "t"),
        None,
        menu("save-model", "treelstm.safetensors"),
    ),
    Feature(
        "Type a sentence",
        lambda x: engine.inspect(x.model, x.sentence),
        "predict {folder}/sentence.txt",
        lambda w, x: (choose_model(w, "rntn"), type_sentence(w, x)),
    ),
    Feature(
        "Negate it",
        lambda x: engine.inspect(x.model, engine.edits.negate(x.tree, x.tree.root), before=x.tree),
        None,
        menu("negate"),
    ),
    Feature("Pin it", None, None, menu("pin")),
    Feature(
        "Draw a figure",
        lambda x: x.model.predict(x.tree)[0]._repr_svg_(),
        "render {folder}/sentence.txt --out {folder}/a.png",
        menu("export-tree", "a.png"),
    ),
    Feature(
        "Leave one out",
        lambda x: engine.leave_one_out(x.model, x.tree),
        "render {folder}/sentence.txt --colour leave-one-out --out {folder}/a.svg",
        lambda w, _: w.session.focus.colour_by("leave-one-out"),
    ),
    Feature(
        "Integrated gradients",
        lambda x: engine.integrated_gradients(x.model, x.tree),
        "render {folder}/sentence.txt --colour integrated-gradients --out {folder}/a.svg",
        lambda w, _: w.session.focus.colour_by("integrated-gradients"),
    ),
    Feature(
        "Alternatives",
        lambda x: (engine.PhraseIndex(x.model, x.trees).nearest(x.tree), engine.strongest_swaps(x.model, x.tree)),
        None,
        lambda w, _: only_panel(w, "alternatives"),
    ),
    Feature(
        "Work out a learning step",
        lambda x: engine.learn_from(x.model, x.tree, loss=engine.LossChoice("root", 0)).model,
        None,
        menu("learn-from-this-sentence"),
    ),
    Feature(
        "A unit's phrases",
        lambda x: engine.UnitIndex(x.model, x.trees).strongest(7),
        None,
        lambda w, x: (menu("explore-workspace")(w, x), only_panel(w, "units")),
    ),
    Feature(
        "Compare two models",
        None,
        None,
        lambda w, x: (only_panel(w, "inspector"), w.session.focus.colour_by("prediction"), compare(w, x)),
    ),
    Feature(
        "Draw a chain",
        lambda x: engine.inspect(engine.load_model("lstm"), x.tree, chain=True),
        "render {folder}/sentence.txt --model lstm --chain --out {folder}/a.svg",
        lambda w, _: (choose_model(w, "lstm"), w.session.focus.draw_as_chain(True)),
    ),
    Feature("Change the theme", None, None, lambda w, _: w.appearance.choose("dark")),
    Feature(
        "Import reviews",
        lambda x: engine.read_treebank(x.folder / "reviews.csv", classes=5),
        "predict {folder}/reviews.csv --format rows",
        back_to_one_model,
    ),
    Feature(
        "Export scores as xlsx",
        None,
        "predict {folder}/reviews.csv --out {folder}/scores.xlsx",
        menu("export-scores", "scores.xlsx"),
    ),
    Feature(
        "Fine-tune on a quarter",
        lambda x: engine.train(x.folder / "reviews.txt", start=x.model),
        "train {folder}/reviews.txt --from rntn --out {folder}/m.safetensors",
        menu("fine-tune"),
    ),
    Feature(
        "Count n-grams",
        lambda x: engine.train(x.folder / "text.txt", task="lm", arch="ngram"),
        "train {folder}/text.txt --task lm --arch ngram --out {folder}/m.safetensors",
        train_in_window(task="lm", arch="ngram"),
    ),
    Feature(
        "Language model, an epoch",
        lambda x: engine.train(x.folder / "text.txt", **TINY_LM),
        f"train {{folder}}/text.txt {TINY_LM_OPTIONS} --out {{folder}}/m.safetensors",
        train_in_window(**TINY_LM),
    ),
    Feature(
        "Sample 200 characters",
        lambda x: x.saved("lm").sample(),
        "generate --model {folder}/lm.safetensors",
        lambda w, _: w.panels["output"].widget.sample.click(),
    ),
    Feature(
        "Tagger, an epoch",
        lambda x: engine.train(x.trees, task="tag", epochs=1, dim=32),
        "train {data} --task tag --epochs 1 --dim 32 --out {folder}/m.safetensors",
        None,
    ),
    Feature(
        "Open an exercise",
        lambda _: engine.read_examples("addition", "seq2seq"),
        None,
        lambda w, _: w.session.open("addition"),
    ),
    Feature(
        "Beam search",
        lambda x: x.saved("sums").translate((x.folder / "sources.txt").read_text().split(), 5),
        "predict {folder}/sources.txt --model {folder}/sums.safetensors --beam 5",
        lambda w, x: (w.session.open(str(x.folder / "sums.safetensors")), w.panels["output"].show()),
    ),
]


def shown(seconds):
    return f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def time_python(feature, inputs):
    began = time.perf_counter()
    feature.python(inputs)
    return shown(time.perf_counter() - began)


def time_command(feature, inputs):
    words = [word.format(data=inputs.data, folder=inputs.folder) for word in feature.command.split()]
    seconds, megabytes = run_command(words)
    return f"{shown(seconds)} ({megabytes:.0f} MB)"


def time_window(folder):
    from probe import Probe
    from PySide6.QtWidgets import QDialog

    probe, inputs, cells = Probe("sample"), Inputs(folder), {}
    window, session = probe.window, probe.session
    session.failed.connect(lambda error: sys.exit(f"the window failed: {error!r}"))
    session.opener.asked.connect(lambda: window.import_dialog.accept())
    session.training.set_pace(math.inf)
    probe.wait(4)
    for feature in (one for one in FEATURES if one.window):
        probe.wait(0.3)
        began = time.time()
        probe.later(partial(feature.window, window, inputs))
        probe.until(lambda: not (session.jobs.pending() or session.training.busy))
        seconds = time.time() - began
        probe.wait(0.5)  # what it draws afterwards counts too
        cells[feature.title] = f"{shown(seconds)} ({probe.lateness(began)[-1]:.0f})"
        for dialog in window.findChildren(QDialog):
            dialog.close()
    window.hide()
    session.close()
    print(json.dumps(cells))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--only", choices=["python", "command", "window"])
    parser.add_argument("--in-window", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    logging.disable()
    if args.in_window:
        time_window(args.data)
        return
    with tempfile.TemporaryDirectory() as scratch:
        Inputs.write(scratch, args.data)
        sizes, in_window = [Inputs(Path(scratch, size)) for size in SIZES], [{}, {}]
        for cells, inputs in zip(in_window, sizes, strict=True):
            if args.only in (None, "window"):
                environment = {**os.environ, "SENTREE_HOME": str(inputs.folder / "home")}
                cells |= json.loads(
                    subprocess.check_output([sys.executable, __file__, inputs.folder, "--in-window"], env=environment)
                )
            _ = inputs.search, inputs.tree
        print("| Small; large | Python | Command (peak memory) | Window (longest wait, ms) |\n|---|---|---|---|")
        for feature in FEATURES:
            timers = {"python": time_python, "command": time_command}
            cells = [
                "; ".join(
                    timer(feature, inputs) for inputs in sizes if getattr(feature, name) and args.only in (None, name)
                )
                for name, timer in timers.items()
            ]
            cells.append("; ".join(one[feature.title] for one in in_window if feature.title in one))
            print(f"| {feature.title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
