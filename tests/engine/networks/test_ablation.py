from dataclasses import replace

import numpy as np
import pytest
from support import oracle
from support.builders import RULE_TREES, in_float64, random_model, random_trees

from sentree.engine import InputError, TreeNetwork, children, inspect, load_model, read_examples, save_model, train
from sentree.engine.networks.architectures import ARCHITECTURES

DIM = 5
STACKED = {"arch": "lstm", "layers": 2, "bidirectional": True}


@pytest.fixture
def trees():
    return random_trees(np.random.default_rng(1), [1, 2, 7])


def model_for(trees, **settings):
    return random_model(np.random.default_rng(2), trees, dim=DIM, embed=DIM, **settings)


def assert_is_the_oracles(reduced, whole, weights, trees):
    """The oracle knows nothing of switches: it gets the whole model's equations, with `weights`."""
    expected = [oracle.any_model(weights, whole.settings, tree, whole.vocabulary.rows(tree.tokens)) for tree in trees]
    np.testing.assert_allclose(reduced.node_vectors(trees), np.concatenate([one[0] for one in expected]), atol=1e-5)
    np.testing.assert_allclose(
        reduced.predict(trees).probabilities, np.concatenate([one[1] for one in expected]), atol=1e-5
    )


def silenced(model, unit, suffix=".1"):
    """In each built-in cell, a unit is zero everywhere once nothing is added to it."""
    weights = in_float64(model.weights)
    feeding = {
        "rntn": ["W", "b", "V"],
        "recursive": ["W", "b"],
        "treelstm": ["W_u", "U_u", "b_uW", "b_uU"],
        "rnn": [f"{kind}_h{suffix}" for kind in "WbUc"],
        "gru": [f"{kind}_n{suffix}" for kind in "WbUc"],
        "lstm": [f"{kind}_u{suffix}" for kind in "WbUc"],
    }
    for name in feeding[model.settings.arch]:
        weights[name][unit] = 0
    if model.settings.arch in ("rntn", "recursive"):
        weights["L"][:, unit] = 0
    return weights


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_unit_is_zero_at_every_node_and_the_rest_follow(trees, arch):
    whole = model_for(trees, arch=arch)
    reduced = whole.without(units=[3])
    assert whole.node_vectors(trees)[:, 3].all()
    assert not reduced.node_vectors(trees)[:, 3].any()
    assert_is_the_oracles(reduced, whole, silenced(whole, 3), trees)


@pytest.mark.parametrize(("unit", "suffix"), [(1, ".2"), (DIM + 1, ".2r")])
def test_in_a_stacked_network_only_the_vectors_own_lane_loses_the_unit(trees, unit, suffix):
    whole = model_for(trees, **STACKED)
    assert_is_the_oracles(whole.without(units=[unit]), whole, silenced(whole, 1, suffix), trees)


@pytest.mark.parametrize(
    ("arch", "term", "same_as"),
    [
        ("rntn", "tensor term", {"V": 0}),
        ("rntn", "matrix term", {"W": 0, "b": 0}),
        ("treelstm", "left forget gate", {"U_fl": 0, "b_flU": -100}),
        ("treelstm", "word vector", {"L": 0}),
        ("lstm", "forget gate", {"b_f.1": -100}),
        ("rnn", "previous state", {"U_h.1": 0}),
        ("rnn", "input term", {"W_h.1": 0, "b_h.1": 0}),
    ],
)
def test_a_term_is_zero(trees, arch, term, same_as):
    whole = model_for(trees, arch=arch)
    weights = in_float64(whole.weights)
    for name, value in same_as.items():
        weights[name][:] = value
    reduced = whole.without(terms=[term])
    assert_is_the_oracles(reduced, whole, weights, trees)
    assert len(reduced.term_names) == len(whole.term_names) - 1


def test_gradients_are_those_of_the_reduced_equations(trees):
    whole = model_for(trees)
    tree = trees[2]
    weights = silenced(whole, 3)
    weights["V"][:] = 0
    nudges = np.zeros((len(tree), DIM))

    def loss():
        _, probabilities = oracle.rntn(weights, tree, whole.vocabulary.rows(tree.tokens), nudges)
        return oracle.cross_entropy(probabilities, tree.labels)

    found = inspect(whole.without(units=[3], terms=["tensor term"]), tree)
    np.testing.assert_allclose(found.gradients, oracle.finite_differences(loss, nudges), atol=1e-4)
    terms = {term.name: term.value for term in found.terms(tree.root)}
    assert not terms["tensor term xᵀV x (off)"].any()
    assert terms["output tanh(sum)"][3] == 0


def test_a_users_cell_loses_a_unit_and_a_term(trees):
    def phrase(ops, settings):
        x = children(ops, settings.dim)
        extra = ops.sigmoid(ops.affine(x, settings.dim, "G", "g")).named("extra")
        return ops.tanh(ops.add(ops.affine(x, settings.dim, "W", "b"), extra))

    whole = model_for(trees, arch=TreeNetwork(title="Mine", phrase=phrase))
    plain = replace(whole, settings=replace(whole.settings, arch="recursive"))
    reduced = whole.without(units=[0], terms=["extra"])
    assert reduced.title == "Mine without unit 0 or extra"
    assert_is_the_oracles(reduced, plain, silenced(plain, 0), trees)


def test_switching_off_one_at_a_time_is_the_same_as_all_at_once(trees):
    whole = model_for(trees)
    stepwise = whole.without(units=[1]).without(terms="tensor term").without(units=[4])
    at_once = whole.without(units=[4, 1], terms=["tensor term"])
    assert np.array_equal(stepwise.node_vectors(trees), at_once.node_vectors(trees))
    assert whole.without() is whole


@pytest.mark.parametrize("optimizer", ["sgd", "adagrad", "adam"])
@pytest.mark.parametrize("settings", [{"arch": "rntn"}, STACKED], ids=["tree", "chain"])
def test_what_is_off_stays_off_through_saving_and_training(tmp_path, settings, optimizer):
    reduced = model_for(RULE_TREES, **settings).without(
        units=[2],
    )
    save_model(reduced, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert loaded.title == reduced.title
    assert np.array_equal(loaded.node_vectors(RULE_TREES[:9]), reduced.node_vectors(RULE_TREES[:9]))

    trained = train(RULE_TREES, start=loaded, epochs=2, optimizer=optimizer, device="cpu")
    assert not np.array_equal(trained.weights["Ws"], loaded.weights["Ws"])
    assert np.flatnonzero(~trained.node_vectors(RULE_TREES[:9]).any(axis=0)).tolist() == [2]
    for name in (name for name in loaded.weights if name.startswith("switch_")):
        np.testing.assert_allclose(trained.weights[name], loaded.weights[name], rtol=1e-6)


@pytest.mark.parametrize("task", ["lm", "tag", "seq2seq"])
def test_a_sequence_model_keeps_its_unit_off_in_its_file(tmp_path, task):
    data = "addition" if task == "seq2seq" else "sample"
    examples = read_examples(data, task)
    model = train(examples.take(np.arange(40)), dim=4, embed=4, epochs=1, device="cpu")
    save_model(model.without(units=[1]), tmp_path / "model")
    vectors = inspect(load_model(tmp_path / "model"), "1 2").activations
    assert vectors.any(axis=0).tolist()[:4] == [True, False, True, True]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"units": [DIM]}, "no unit 5; the units are 0 to 4"),
        ({"units": [-1]}, "no unit -1"),
        ({"units": [1.5]}, "no unit 1.5"),
        ({"terms": ["tensor"]}, "no term 'tensor'; its terms are 'left child'"),
        ({"terms": ["left"]}, "could mean 'left child' or 'left forget gate'"),
    ],
)
def test_a_part_that_is_not_there_is_refused(trees, parts, message):
    with pytest.raises(InputError, match=message):
        model_for(trees, arch="treelstm").without(**parts)
