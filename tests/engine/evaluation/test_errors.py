"""Search, the evaluation report and the map, against the same things counted plainly."""

from dataclasses import replace

import numpy as np
import pytest

from sentree.engine import (
    InputError,
    Pattern,
    PhraseMap,
    Predictions,
    Query,
    Report,
    Search,
    evaluate,
    load_model,
    parse_trees,
)
from sentree.engine.evaluation.search import READY_MADE
from sentree.engine.sheets import as_text_cell


@pytest.fixture(scope="module")
def search(sample, small_model):
    return Search(small_model.predict(sample), load_model().predict(sample))


def plainly(search, holds):
    found = []
    for index, (ours, theirs) in enumerate(zip(search.predictions, search.rival, strict=True)):
        first = search.trees.starts[index]
        found += [first + node for node in range(len(ours.tree)) if holds(ours.tree, node, ours, theirs)]
    return found


def negates(tree, node, gold):
    def negator(child):
        words = tree.phrase(child).lower().split()
        return len(words) <= 2 and (words[-1] in ("not", "n't", "never") or words in (["no"], ["hardly"], ["nor"]))

    pairs = (tree.children(node), tree.children(node)[::-1]) if tree.children(node) else ()
    return any(negator(one) and tree.labels[other] in gold for one, other in pairs)


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        (Query(Pattern(words="ISN'T")), lambda tree, n, *_: " is n't " in f" {tree.phrase(n)} "),
        (
            Query(Pattern(words="^the|.$")),
            lambda t, n, *_: t.phrase(n).lower().split()[0] == "the" or t.phrase(n).split()[-1] == ".",
        ),
        (
            Query(Pattern(length="3-4", gold="positive")),
            lambda t, n, *_: 3 <= len(t.phrase(n).split()) <= 4 and t.labels[n] > 2,
        ),
        (
            Query(Pattern(predicted="2,3", confidence="0-50%")),
            lambda t, n, p, _: p.labels[n] in (2, 3) and p.probabilities[n].max() <= 0.5,
        ),
        (Query(among="sentences", outcome="wrong"), lambda t, n, p, _: n == t.root and p.label != t.labels[n]),
        (Query(outcome="both-wrong"), lambda t, n, p, q: t.labels[n] not in (p.labels[n], q.labels[n])),
        (Query(outcome="worse"), lambda t, n, p, q: abs(p.labels[n] - t.labels[n]) > abs(q.labels[n] - t.labels[n])),
        (READY_MADE["negated-positive"][1], lambda tree, n, *_: negates(tree, n, (3, 4))),
    ],
)
def test_a_search_finds_what_a_plain_loop_does(search, query, holds):
    nodes, accuracy = search.find(query)
    assert nodes.tolist() == plainly(search, holds) != []
    assert accuracy == (sum(search.predictions.labels[nodes] == search.trees.labels[nodes]), len(nodes))


@pytest.mark.parametrize("pattern", [Pattern(length="long"), Pattern(gold="7"), Pattern(confidence="-")])
def test_a_condition_that_makes_no_sense_is_named(search, pattern):
    with pytest.raises(InputError, match="is not"):
        search.find(Query(pattern))


def test_every_cell_of_the_report_counts_the_examples_that_it_opens(search):
    report = Report(search.predictions)
    sheets = report.sheets()
    for key in ("root", "all"):
        for row, (_, *counts) in enumerate(sheets[key].rows):
            assert [len(search.find(report.examples(key, row, 1 + column)).nodes) for column in range(5)] == counts
    for row, (_, _, correct, total) in enumerate(sheets["length"].rows):
        assert search.find(report.examples("length", row, 0)).accuracy == (correct, total)
    assert np.trace(report.confusion(roots=False)) == report.scores.all.correct
    words = search.trees.words >= 0
    assert report.extremes[1, "positive"][0] in np.flatnonzero(words)
    best = np.concatenate([one.sentiment for one in search.predictions])
    assert best[report.examples("extremes", 0, 1)] == pytest.approx(best[words].max())


def test_x_but_y_needs_all_three_nodes_right():
    trees = parse_trees(
        "(3 (1 (1 (1 dull) (2 ,)) (2 but)) (4 fun))\n(1 (3 fun) (1 (2 But) (0 dull)))\n(3 (3 (3 fun) (2 but)) (4 fine))"
    )
    perfect = np.eye(5, dtype=np.float32)[trees.labels]
    assert Report(Predictions(trees, perfect)).contrast == (2, 2)
    perfect[0] = np.eye(5)[3]  # the first X
    assert Report(Predictions(trees, perfect)).contrast == (1, 2)


def test_another_scale_is_scored_only_through_a_stated_mapping(sample, small_model):
    binary = replace(sample, labels=np.array([0, 0, -1, 1, 1], np.int32)[sample.labels], classes=2)
    with pytest.raises(InputError, match=r"scale of 2 classes.*--map polarity"):
        evaluate(small_model, binary)
    expected = evaluate(small_model, sample).binary_all
    assert evaluate(small_model, binary, "polarity").all == evaluate(small_model, binary, "0,0,-,1,1").all == expected
    with pytest.raises(InputError, match="5 entries"):
        evaluate(small_model, binary, "0,1")


def test_the_map_is_the_first_two_principal_components(sample, small_model):
    phrases = PhraseMap(sample)
    projection, vectors = phrases.project(small_model), small_model.root_vectors(phrases.phrases)
    left, sizes, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(projection.points), np.abs(left[:, :2] * sizes[:2]), atol=1e-4)
    np.testing.assert_allclose(projection.probabilities, small_model.predict_roots(phrases.phrases), atol=1e-5)
    index, node = sample.locate(phrases.nodes[-1])
    assert sample[index].phrase(node) == phrases.phrases[-1].text
    mirrored = replace(projection, points=-projection.points)
    np.testing.assert_allclose(phrases.project(small_model, mirrored).points, mirrored.points, atol=1e-5)


def test_text_that_a_spreadsheet_would_run_is_marked_as_text():
    assert list(map(as_text_cell, ["=1+1", " @x", "\t+1", "-1-2", "-0.5", "a=b"])) == [
        "'=1+1", "' @x", "'\t+1", "'-1-2", "-0.5", "a=b",
    ]  # fmt: skip
