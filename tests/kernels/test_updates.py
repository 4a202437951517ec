import numpy as np
import pytest
from support import oracle
from support.builders import in_float64, random_model, random_trees

from sentree.engine.networks.architecture import Targets
from sentree.kernels.executor import Bank, Method, Noise, UpdateRule


def plain_step(method, weights, gradient, moments, rate, step):
    if method == Method.SGD:
        return weights - rate * gradient
    momentum, squares = moments
    if method == Method.ADAGRAD:
        squares += gradient**2
        return weights - rate * gradient / (np.sqrt(squares) + 1e-3)
    momentum += 0.1 * (gradient - momentum)
    squares += 0.001 * (gradient**2 - squares)
    return weights - rate * np.sqrt(1 - 0.999**step) / (1 - 0.9**step) * momentum / (np.sqrt(squares) + 1e-3)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("method", Method)
def test_steps_match_the_textbook_rules(device, rng, method, threads):
    trees = random_trees(rng, rng.integers(1, 6, 11))
    model = random_model(rng, trees, dim=9, dropout=0)
    names = [parameter.name for parameter in model.program.parameters]
    rates, decay = rng.uniform(0.01, 0.05, (2, len(names))).astype(np.float32)
    rule = UpdateRule(int(method), rates, decay, epsilon=1e-3, clip=1.5, average_every=1, average_rate=0.4)
    order = rng.permutation(len(trees)).astype(np.int32)
    with model.open(device, threads) as executor, model.open("cpu") as slopes:
        weights = in_float64(executor.read(Bank.WEIGHTS))
        figures = executor.train(model.graph(trees, Targets(trees.labels)), order, 4, Noise(0, 0), rule)
        moments, average = {name: np.zeros((2, *weights[name].shape)) for name in names}, dict.fromkeys(names, 0)
        for step in range(3):
            batch = trees.take(order[4 * step : 4 * step + 4])
            graph = model.graph(batch, Targets(batch.labels))
            slopes.write(Bank.WEIGHTS, weights)
            loss = oracle.cross_entropy(slopes.infer(graph), batch.labels) / (batch.labels >= 0).sum()
            gradients = {name: total / len(batch) for name, total in slopes.parameter_gradients(graph).items()}
            norms = [np.linalg.norm(gradients[name]) for name in names]
            assert figures.loss[step] == pytest.approx(loss, rel=1e-4)
            np.testing.assert_allclose(figures.gradient_norms[step], norms, rtol=1e-4)
            for name, rate, strength in zip(names, rates, decay, strict=True):
                rows = np.unique(model.vocabulary.encode(batch)[batch.words >= 0]) if name == "L" else slice(None)
                gradient = gradients[name] * min(1, rule.clip / np.linalg.norm(norms)) + strength * weights[name]
                own = moments[name][:, rows]
                weights[name][rows] = plain_step(method, weights[name][rows], gradient[rows], own, rate, step + 1)
                moments[name][:, rows] = own
                average[name] += max(0.4, 1 / (step + 1)) * (weights[name] - average[name])
        assert np.linalg.norm(figures.gradient_norms, axis=1).max() > rule.clip
        for name in names:
            np.testing.assert_allclose(executor.read(Bank.WEIGHTS)[name], weights[name], atol=2e-5, err_msg=name)
            np.testing.assert_allclose(executor.read(Bank.AVERAGE)[name], average[name], atol=2e-5, err_msg=name)
        np.testing.assert_allclose(executor.weight_norms(), [np.linalg.norm(weights[n]) for n in names], rtol=1e-4)


def test_a_batch_of_many_groups_gives_the_whole_gradient(device, rng):
    trees = random_trees(rng, rng.integers(10, 30, 120))
    model = random_model(rng, trees, dim=4, dropout=0.3)
    graph, ones = model.graph(trees, Targets(trees.labels, unknown_rate=0.1)), np.ones(6, np.float32)
    rule = UpdateRule(int(Method.SGD), ones, 0 * ones, 0.0, np.inf, 1, 1.0)
    with model.open(device, threads=2) as executor:
        before, expected = executor.read(Bank.WEIGHTS), executor.parameter_gradients(graph, Noise(3, 8))
        executor.train(graph, np.arange(120, dtype=np.int32), 120, Noise(3, 8), rule)
        for name, after in executor.read(Bank.WEIGHTS).items():
            np.testing.assert_allclose(before[name] - after, expected[name] / 120, atol=1e-5, err_msg=name)
