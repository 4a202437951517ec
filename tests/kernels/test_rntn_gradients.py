import numpy as np
import pytest
from support import oracle
from support.builders import chain_text, in_float64, random_model, random_trees

from sentree.engine import LossChoice, inspect, parse_trees
from sentree.engine.networks.architecture import Targets


def plain(model, weights, tree, nudges=None):
    return oracle.rntn(weights, tree, [model.vocabulary.row(token) for token in tree.tokens], nudges)


def parameter_gradients(model, trees, device):
    with model.open(device) as executor:
        return executor.parameter_gradients(model.graph(trees, Targets(trees.labels)))


def summed_loss(model, weights, trees):
    return sum(oracle.cross_entropy(plain(model, weights, tree)[1], tree.labels) for tree in trees)


@pytest.mark.parametrize(("dim", "classes"), [(1, 2), (10, 5), (16, 5), (25, 19), (30, 5), (64, 3)])
def test_probabilities_match_the_plain_equations(device, rng, dim, classes):
    trees = random_trees(rng, [1, 2, 9, 40, *rng.integers(1, 12, 70)], classes)
    model = random_model(rng, trees, dim=dim)
    expected = np.concatenate([plain(model, in_float64(model.weights), tree)[1] for tree in trees])
    np.testing.assert_allclose(model.predict(trees, device=device).probabilities, expected, atol=5e-6)


def test_every_parameter_matches_finite_differences(device, rng):
    trees = random_trees(rng, [1, 4, 7])
    model = random_model(rng, trees, dim=3)
    weights, found = in_float64(model.weights), parameter_gradients(model, trees, device)
    assert set(found) == {"L", "W", "V", "b", "Ws", "bs"}
    for name, tensor in weights.items():
        expected = oracle.finite_differences(lambda: summed_loss(model, weights, trees), tensor)
        np.testing.assert_allclose(found[name], expected, atol=1e-5, err_msg=name)


@pytest.mark.parametrize("dim", [10, 25, 30, 40])
def test_full_sizes_match_finite_differences_in_random_directions(device, rng, dim):
    trees = random_trees(rng, [20, *rng.integers(1, 8, 40)])
    model = random_model(rng, trees, dim=dim)
    weights, found = in_float64(model.weights), parameter_gradients(model, trees, device)
    for name, tensor in weights.items():
        direction = rng.normal(size=tensor.shape)
        expected = oracle.directional_difference(lambda: summed_loss(model, weights, trees), tensor, direction)
        tolerance = 1e-5 * float(np.linalg.norm(found[name]))
        assert (found[name] * direction).sum() == pytest.approx(expected, abs=tolerance), name


@pytest.mark.parametrize("loss", [LossChoice(), LossChoice("root", 4), LossChoice(5, 0)])
def test_every_node_matches_finite_differences(device, rng, loss):
    trees = random_trees(rng, [8])
    model, tree = random_model(rng, trees, dim=5), trees[0]
    weights, nudges = in_float64(model.weights), np.zeros((len(tree), 5))
    expected = oracle.finite_differences(
        lambda: oracle.cross_entropy(plain(model, weights, tree, nudges)[1], loss.targets(tree)), nudges
    )
    found = inspect(model, tree, loss, device=device)
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(found.gradients, expected, atol=1e-5)
    np.testing.assert_allclose(found.activations, plain(model, weights, tree)[0], atol=1e-6)


def test_a_chain_of_5000_words(device, rng):
    trees = parse_trees(chain_text(5000))
    model = random_model(rng, trees, dim=4)
    found = inspect(model, trees[0], device=device)
    np.testing.assert_allclose(found.probabilities, plain(model, in_float64(model.weights), trees[0])[1], atol=1e-5)
    assert np.isfinite(found.gradients).all()
