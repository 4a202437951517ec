"""Made the files in version_1/ and noted their answers. It runs only on commit efa44a1, under Python 3.14.

The files stand for what users stored with that release, so they are never made again.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from sentree import engine
from sentree.engine.editing.edits import rebracket, with_labels
from sentree.engine.labelling import book
from sentree.engine.reading import remembered
from sentree.engine.reading.options import ReadOptions

FOLDER = Path(__file__).parent / "version_1"
SMALL = {"dim": 4, "epochs": 3, "threads": 1, "device": "cpu"}
TREES = "(1 (2 (2 The) (2 film)) (1 (2 (2 is) (1 not)) (3 good)))\n(3 (3 zestfully) (4 funny))"
SENTENCE = "The film is not good, but the music is lovely."
PAIRS = "".join(
    f"{word}\t{word[::-1]}\n"
    for word in ["abc", "bca", "cab", "ab", "ba", "ca", "cc", "abba", "acca", "bbc", "cba", "aab"]
)
REVIEWS = """id;body;stars
1;I don't like this phone.;1
2;"Great food; slow service. Still, we'll be back!";4
3;Fine.;
4;The café was charming;5
5;Fine.;
6;It broke after a week.;
"""
REVIEW_OPTIONS = ReadOptions(separator=";", text_column="body", label_column="stars", labels="1,2,3,4,5")


def sentiment_models(answers, sample):
    vectors = Path(tempfile.mkdtemp(), "vectors.txt")
    vectors.write_text("film 0.1 0.4 -0.2 0.3\ngood 0.5 -0.1 0.2 0.0\nnot -0.4 0.2 0.1 0.6\n")
    kinds = {
        "rntn": {},
        "recursive": {"arch": "recursive", "compact": True},
        "treelstm": {"arch": "treelstm", "embed": 4, "vectors": vectors},
        "rnn": {"arch": "rnn", "embed": 3, "activation": "relu"},
        "gru": {"arch": "gru", "embed": 3},
        "lstm": {"arch": "lstm", "embed": 3, "layers": 2, "bidirectional": True},
        "spelling": {"spelling": True, "compact": True},
    }
    for name, settings in kinds.items():
        path = FOLDER / f"{name}.safetensors"
        engine.train(sample, out=path, **SMALL, **settings)
        answers["sentiment"][name] = engine.load_model(path).predict(engine.parse_trees(TREES)).probabilities.tolist()


def sequence_models(answers):
    def trained(name, data, **settings):
        engine.train(data, out=FOLDER / f"{name}.safetensors", **settings)
        return engine.load_model(FOLDER / f"{name}.safetensors")

    (FOLDER / "pairs.tsv").write_text(PAIRS)
    text = Path(tempfile.mkdtemp(), "text.txt")
    text.write_text("\n".join(engine.read_treebank("sample", "dev").texts()))
    language_models = {
        "lm": trained("lm", "sample", task="lm", embed=3, **SMALL),
        "lm-char": trained("lm-char", text, task="lm", level="char", arch="gru", embed=3, **SMALL),
        "ngram": trained("ngram", "sample", task="lm", arch="ngram"),
    }
    answers["surprisals"] = {name: model.surprisals("the film is good") for name, model in language_models.items()}
    tagger = trained("tag", "sample", task="tag", embed=3, bidirectional=True, **SMALL)
    answers["tag"] = engine.inspect_sequence(tagger, "the film is good").probabilities.tolist()
    pairs = FOLDER / "pairs.tsv"
    reverser = trained("seq2seq", pairs, task="seq2seq", level="char", embed=3, layers=2, bidirectional=True, **SMALL)
    answers["seq2seq"] = reverser.candidates(["abc"], beam=3)[0]


def checkpoints(answers, sample):
    plans = {
        "rntn": engine.make_plan(sample, dim=4, epochs=3, threads=1),
        "lm": engine.make_sequence_plan(engine.read_examples("sample", "lm"), dim=4, embed=3, epochs=3, threads=1),
    }
    for name, plan in plans.items():
        run = engine.TrainingRun(plan, checkpoint=FOLDER / f"stopped-{name}.safetensors.checkpoint", paused=True)
        for _ in range(12):
            run.step()
        run.stop()
        run.wait()
        finished = engine.TrainingRun(plan).result()
        answers["checkpoints"][name] = {"bs": finished.weights["bs"][:5].tolist(), "loss": finished.record.loss}


def parser_and_variants(answers, sample):
    engine.train_parser(sample, epochs=12, threads=1).save(FOLDER / "parser.safetensors")
    [tree] = engine.parse_text(SENTENCE, engine.load_parser(FOLDER / "parser.safetensors"))
    answers["parser"] = engine.format_tree(tree)
    variants = [*engine.parse_trees(TREES), *engine.parse_text("Naïve (but fun) / odd *")]
    engine.save_variants(variants, FOLDER / "pinned.variants")
    answers["variants"] = [engine.format_tree(tree) for tree in variants]


def labels_and_import_settings(answers, sample):
    (FOLDER / "reviews.csv").write_text(REVIEWS, encoding="utf-8")
    reviews = engine.read_treebank(FOLDER / "reviews.csv", **vars(REVIEW_OPTIONS))
    # The file is stored under a name that is the same on every machine.
    with mock.patch.object(book, "lasting_name", return_value="reviews.csv"):
        mine = book.LabelBook(reviews)
    mine.put(0, with_labels(reviews[0], {(3, 4): 3}))
    mine.put(1, with_labels(reviews[1], {reviews[1].spans[-1]: 2}))
    mine.put(4, with_labels(reviews[4], {(0, 2): 3}))
    mine.put(5, with_labels(rebracket(reviews[5], 0, 2), {(0, 2): 0}))
    mine.put(6, engine.parse_trees("(4 (-1 Simply) (4 wonderful))")[0])
    mine.save()
    on_sample = book.LabelBook(sample)
    on_sample.put(7, with_labels(sample[7], {(0, 1): 4}))
    on_sample.save()
    for name, labelled in {"reviews": mine, "sample": on_sample}.items():
        answers["labels"][name] = {place: engine.format_tree(tree) for place, tree in labelled.mine.items()}
    with mock.patch.object(remembered, "lasting_name", return_value="reviews.csv"):
        remembered.remember("reviews.csv", REVIEW_OPTIONS)
    shutil.copytree(os.environ["SENTREE_HOME"], FOLDER / "home")


if __name__ == "__main__":
    os.environ["SENTREE_HOME"] = tempfile.mkdtemp()
    FOLDER.mkdir()
    noted = {"trees": TREES, "sentence": SENTENCE, "sentiment": {}, "checkpoints": {}, "labels": {}}
    treebank = engine.read_treebank("sample")
    sentiment_models(noted, treebank)
    sequence_models(noted)
    checkpoints(noted, treebank)
    parser_and_variants(noted, treebank)
    labels_and_import_settings(noted, treebank)
    (FOLDER / "answers.json").write_text(json.dumps(noted), encoding="utf-8")
