import numpy as np
import pytest
from support import oracle
from support.builders import in_float64, random_model, random_trees

from sentree.engine import LossChoice, gradient_flow, inspect
from sentree.engine.networks.architecture import Targets
from sentree.engine.networks.architectures import ARCHITECTURES

RECURRENT = {
    "rnn": {"arch": "rnn"},
    "sigmoid rnn, 2 layers": {"arch": "rnn", "activation": "sigmoid", "layers": 2},
    "relu birnn": {"arch": "rnn", "activation": "relu", "bidirectional": True},
    "gru": {"arch": "gru"},
    "bigru, 3 layers": {"arch": "gru", "layers": 3, "bidirectional": True},
    "lstm": {"arch": "lstm"},
    "bilstm": {"arch": "lstm", "bidirectional": True},
    "bilstm, 2 layers": {"arch": "lstm", "layers": 2, "bidirectional": True},
}
MODELS = {name: {"arch": name} for name in ("rntn", "recursive", "treelstm")} | RECURRENT


def build(rng, trees, name, dim):
    embed = dim + 2 if ARCHITECTURES[MODELS[name]["arch"]].uses("embed") else dim
    return random_model(rng, trees, dim=dim, embed=embed, **MODELS[name])


def word_rows(model, tree):
    return [model.vocabulary.row(token) for token in tree.tokens]


def plain(model, weights, trees):
    return np.concatenate([oracle.any_model(weights, model.settings, t, word_rows(model, t))[1] for t in trees])


def test_every_architecture_is_checked_here():
    assert {settings["arch"] for settings in MODELS.values()} == set(ARCHITECTURES)


@pytest.mark.parametrize("name", MODELS)
def test_outputs_match_the_plain_equations(device, rng, name):
    trees = random_trees(rng, [1, 2, 13, 6])
    model = build(rng, trees, name, dim=19)
    weights, found = in_float64(model.weights), inspect(model, trees[2], device=device)
    np.testing.assert_allclose(
        model.predict(trees, device=device).probabilities, plain(model, weights, trees), atol=1e-5
    )
    vectors = oracle.any_model(weights, model.settings, trees[2], word_rows(model, trees[2]))[0]
    np.testing.assert_allclose(found.activations, vectors, atol=1e-5)
    assert all(found.terms(node) for node in range(len(trees[2])))


@pytest.mark.parametrize("name", MODELS)
def test_every_parameter_matches_finite_differences(device, rng, name):
    trees = random_trees(rng, [1, 5, 3])
    model = build(rng, trees, name, dim=4)
    weights = in_float64(model.weights)
    with model.open(device) as executor:
        found = executor.parameter_gradients(model.graph(trees, Targets(trees.labels)))
    for parameter, tensor in weights.items():
        direction = rng.normal(size=tensor.shape)
        expected = oracle.directional_difference(
            lambda: oracle.cross_entropy(plain(model, weights, trees), trees.labels), tensor, direction
        )
        assert (found[parameter] * direction).sum() == pytest.approx(expected, abs=2e-5), parameter


@pytest.mark.parametrize("name", RECURRENT)
def test_the_chain_shows_each_lanes_states_gradients_and_the_sentiment_so_far(device, rng, name):
    trees = random_trees(rng, [4])
    model, tree = build(rng, trees, name, dim=3), trees[0]
    weights, rows = in_float64(model.weights), word_rows(model, tree)
    found = inspect(model, tree, LossChoice("root", 1), chain=True, device=device).chain
    states = oracle.read_phrase(weights, model.settings, rows)[0]
    nudges = np.zeros_like(states)
    gradients = oracle.finite_differences(
        lambda: -np.log(oracle.read_phrase(weights, model.settings, rows, nudges)[2][1]), nudges
    )
    shown = [found.states.vector(node) for node in range(found.shape.first_output)]
    np.testing.assert_allclose([term.value for term in shown], states.reshape(-1, 3), atol=1e-5)
    np.testing.assert_allclose([term.gradient for term in shown], gradients.reshape(-1, 3), atol=1e-5)
    so_far = [oracle.read_phrase(weights, model.settings, rows[:end])[2] for end in range(1, 5)]
    np.testing.assert_allclose(found.probabilities, so_far, atol=1e-5)
    if model.settings.arch != "lstm":  # whose flow counts the memory's gradient too
        flow = np.linalg.norm(gradients[-1, 0, ::-1], axis=1)
        np.testing.assert_allclose(gradient_flow(model, tree, LossChoice("root", 1)), flow, atol=1e-5)
