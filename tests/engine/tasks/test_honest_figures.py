"""No figure passes off what a model was taught, or what it suggested itself, as skill."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.builders import RULE_TREES, random_tree

from sentree.app.cli.main import main
from sentree.engine import (
    InputError,
    Treebank,
    edits,
    evaluate,
    format_tree,
    load_model,
    make_plan,
    measure_gains,
    parse_trees,
    read_examples,
    read_treebank,
    save_model,
    train,
    write_treebank,
)
from sentree.engine.data.predictions import Predictions
from sentree.engine.data.trees import Accepted
from sentree.engine.evaluation.metrics import Accuracy
from sentree.engine.labelling.book import LabelBook
from sentree.engine.tasks.sentiment.gains import Gains

VERSION_1 = Path(__file__).parents[2] / "released" / "version_1"


def with_root_labels(trees, labels):
    return [
        replace(tree, labels=(*tree.unlabelled().labels[:-1], one)) for tree, one in zip(trees, labels, strict=True)
    ]


def evaluated(capsys, *arguments):
    assert main(["eval", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def test_labels_that_can_only_be_memorised_show_no_gain():
    rng = np.random.default_rng(0)
    trees = [random_tree(rng, 4, lexicon=10_000) for _ in range(80)]
    trees = Treebank.of(with_root_labels(trees, rng.integers(5, size=80).tolist()), 5)
    start = load_model("rntn")
    tuned = train(trees, start=start)
    gains = measure_gains(start, tuned, trees)
    assert evaluate(tuned, trees).seen.root.percent > 90
    assert gains.accuracies[1].total == 80
    assert gains.accuracies[1].percent < 35
    assert gains.interval[0] < 0 < gains.interval[1]
    assert "may be chance" in str(gains)


def test_a_rule_that_carries_over_shows_a_gain():
    trees = RULE_TREES.split("train")[:150]
    start = load_model("rntn")
    gains = measure_gains(start, train(trees, start=start), trees)
    assert gains.interval[0] > 10
    assert sorted(gains.places) == list(range(150))
    assert "has improved" in str(gains)


def test_copies_of_a_sentence_are_held_out_together():
    trees = RULE_TREES.take([*range(15), *range(15)])
    start = load_model("rntn")
    assert len(measure_gains(start, train(trees, start=start, epochs=1), trees).places) == 30


@pytest.mark.parametrize("count", [1, 3, 19])
def test_a_few_labels_give_no_percentage(count):
    start = load_model("rntn")
    told = str(measure_gains(start, train(RULE_TREES[:count], start=start, epochs=2), RULE_TREES[:count]))
    assert "too few labels" in told
    assert "%" not in told


def test_sentences_that_the_first_model_learned_from_are_no_test(small_model, sample):
    trees = sample.split("train")
    assert len(measure_gains(small_model, train(trees, start=small_model, epochs=1), trees).places) == 0


def test_gains_across_scales_are_by_polarity():
    trees = RULE_TREES[:60]
    trees = replace(trees, labels=np.array([0, 0, -1, 1, 1], np.int32)[trees.labels], classes=2)
    start = load_model("rntn")
    gains = measure_gains(start, train(trees, start=start, mapping="polarity"), trees, mapping="polarity")
    assert gains.accuracies[0] == evaluate(start, trees, "polarity").root
    assert gains.accuracies[1].percent > gains.accuracies[0].percent


def test_the_interval_is_that_of_agresti_and_min():
    trees = parse_trees("(1 a)" * 100, classes=2)
    before, after = ([0] * 20 + [1] * 80, [1] * 20 + [0] * 5 + [1] * 75)
    predictions = (Predictions(trees, np.eye(2, dtype=np.float32)[labels]) for labels in (before, after))
    gains = Gains(*predictions, np.arange(100), "", Accuracy(0, 0))
    assert gains.changed == (20, 5)
    assert gains.interval == pytest.approx((5.33, 24.08), abs=0.01)


def test_a_test_split_is_never_trained_on():
    test = RULE_TREES.split("test").texts()
    for plan in (make_plan(RULE_TREES), make_plan(RULE_TREES[:5], extra=RULE_TREES)):
        assert set(plan.train.texts()).isdisjoint(test)
        assert not plan.start.seen.among(test).any()


def test_a_model_remembers_its_sentences_through_files_and_further_training(tmp_path):
    first = train(RULE_TREES[:50], RULE_TREES[50:60], epochs=1)
    save_model(train(RULE_TREES[60:70], start=first, epochs=1), tmp_path / "model", compact=True)
    evaluation = evaluate(load_model(tmp_path / "model"), RULE_TREES[:100])
    assert (evaluation.seen_count, evaluation.unseen.root.total, evaluation.root.total) == (60, 40, 100)
    assert first.seen.among([RULE_TREES[0].text.upper().replace(" ", "  ")]).all()


def test_eval_leads_with_the_unseen(tmp_path, capsys):
    model = train(RULE_TREES[:30], RULE_TREES[:0], epochs=40, out=tmp_path / "model")
    write_treebank(RULE_TREES[:100], tmp_path / "trees.txt")
    unseen = evaluate(model, RULE_TREES[30:100]).root
    command = (tmp_path / "trees.txt", "--model", tmp_path / "model")
    figures = json.loads(evaluated(capsys, *command, "--json"))
    assert (figures["seen"], figures["on_unseen"]["root"], figures["trees"]) == (30, unseen.percent, 100)
    title, _, root, *_ = evaluated(capsys, *command).splitlines()
    assert (title, root.split()[:2]) == ("Unseen sentences", ["root", str(unseen)])


def test_an_earlier_releases_file_does_not_say(capsys):
    assert json.loads(evaluated(capsys, "sample", "--model", VERSION_1 / "rntn.safetensors", "--json"))["seen"] is None


def test_a_sequence_model_keeps_them_apart_too():
    examples = read_examples(RULE_TREES[:100], "tag")
    model = train(RULE_TREES[:10], RULE_TREES[10:20], task="tag", epochs=1, dim=8)
    evaluation = model.evaluate(examples)
    assert evaluation.seen_count == 10
    assert evaluation.unseen.value == pytest.approx(model.evaluate(examples.take(range(10, 100))).value)


@pytest.mark.parametrize("name", ["rntn", "treelstm", "lstm"])
def test_a_bundled_model_knows_its_training_split(name, sst_folder):
    treebank = read_treebank(sst_folder)
    seen = load_model(name).seen
    assert seen.among(treebank.split("train").texts()).all()
    assert seen.among(treebank.split("test").texts()).sum() < 10


def test_an_accepted_label_stays_so_through_edits_the_store_and_a_file(tmp_path):
    original = parse_trees("(-1 (-1 very) (-1 good)) (1 (-1 so) (-1 bad))", classes=5)
    book = LabelBook(original, "name")
    book.put(0, replace(original[0], labels=(2, Accepted(3), Accepted(4))))
    book.save()
    book = LabelBook(original, "name")
    book.load()
    write_treebank(book.trees, tmp_path / "trees.txt")
    trees = read_treebank(tmp_path / "trees.txt")
    assert format_tree(trees[0]) == "(4* (2 very) (3* good))"
    assert format_tree(edits.swap_children(trees[0], 2)) == "(-1 (3* good) (2 very))"
    scores = evaluate(load_model(), list(trees))
    assert (scores.all.total, scores.root.total) == (2, 1)
    assert make_plan(trees).train.labels[:3].tolist() == [2, 3, 4]

    book.put(0, replace(book.trees[0], labels=(2, Accepted(3), 4)))
    book.save()
    assert format_tree(book.trees[0]) == "(4 (2 very) (3* good))"


def test_accepted_labels_alone_give_no_figure(tmp_path, capsys):
    (tmp_path / "trees.txt").write_text("(4* (2* very) (3* good))\n" * 300)
    assert main(["eval", str(tmp_path / "trees.txt")]) == 2
    assert "every label is an accepted suggestion" in capsys.readouterr().err
    with pytest.raises(InputError, match="out of range"):
        parse_trees("(7* good)", classes=5)
