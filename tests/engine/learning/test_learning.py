import html
import re
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
from support import oracle
from support.builders import in_float64, random_model, random_trees

from sentree.engine import InputError, LossChoice, Tree, learn_from, load_model, parse_text, parse_trees
from sentree.engine.learning.calculus import NUDGE, finite_difference, sent_back, summed_share
from sentree.engine.learning.diagram import columns_of
from sentree.engine.learning.narration import Narrator
from sentree.engine.learning.updating import Choice, Update
from sentree.engine.learning.walkthrough import Act, Phase, Walkthrough

BUILT_IN = {
    "rntn": {"arch": "rntn"},
    "recursive": {"arch": "recursive"},
    "treelstm": {"arch": "treelstm"},
    "relu rnn": {"arch": "rnn", "activation": "relu"},
    "gru": {"arch": "gru"},
    "lstm": {"arch": "lstm"},
    "bilstm, 2 layers": {"arch": "lstm", "layers": 2, "bidirectional": True},
}
OWN = {kind: {"arch": files("sentree.resources") / "cells" / f"{kind}.py"} for kind in ("tree", "recurrent")}


def model_and_tree(name):
    rng = np.random.default_rng(3)
    trees = random_trees(rng, [5])
    return random_model(rng, trees, dim=3, embed=3, **(BUILT_IN | OWN)[name]), trees[0]


def walk(name):
    model, tree = model_and_tree(name)
    return Walkthrough(learn_from(model, tree, loss=LossChoice("root", 1) if model.has_chain else LossChoice()))


def plain_text(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup.replace("<br>", "; ")))


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_step_follows_the_oracles_gradient(name):
    model, tree = model_and_tree(name)
    weights = in_float64(model.weights)

    def loss():
        rows = [model.vocabulary.row(token) for token in tree.tokens]
        return oracle.cross_entropy(oracle.any_model(weights, model.settings, tree, rows)[1], tree.labels)

    step = learn_from(model, tree, rate=0.01)
    assert step.loss == pytest.approx(loss(), rel=1e-5)
    for parameter, tensor in weights.items():
        np.testing.assert_allclose(step.gradients[parameter], oracle.finite_differences(loss, tensor), atol=1e-4)
    for parameter in weights:
        weights[parameter] -= 0.01 * step.gradients[parameter]
        np.testing.assert_allclose(step.model.weights[parameter], weights[parameter], atol=1e-6)
    assert step.loss > step.loss_after == pytest.approx(loss(), rel=1e-5)


def test_each_nodes_vector_and_gradient_are_the_oracles():
    model, tree = model_and_tree("rntn")
    rows = [model.vocabulary.row(token) for token in tree.tokens]
    weights = in_float64(model.weights)
    nudges = np.zeros((len(tree), 3))
    gradients = oracle.finite_differences(
        lambda: oracle.cross_entropy(oracle.rntn(weights, tree, rows, nudges)[1], tree.labels), nudges
    )
    for site in Walkthrough(learn_from(model, tree)).sites:
        np.testing.assert_allclose(site.state[0].value, oracle.rntn(weights, tree, rows)[0][site.node], atol=1e-6)
        np.testing.assert_allclose(site.state[0].gradient, gradients[site.node], atol=1e-5)


@pytest.mark.parametrize("name", BUILT_IN | OWN)
def test_the_parts_that_are_shown_add_up_to_the_executors_gradients(name):
    walkthrough = walk(name)
    for operation in (one for site in walkthrough.sites for one in site.operations if one is not site.output):
        parts = sum(sent_back(reader, place, walkthrough.weights) for reader, place in operation.readers)
        np.testing.assert_allclose(parts, operation.gradient, atol=1e-6)
    for parameter in walkthrough.parameters:
        whole = walkthrough.step.gradients[parameter.name]
        expected = whole[2] if whole.ndim == 3 else whole.reshape(len(whole), -1)
        np.testing.assert_allclose(summed_share(parameter, walkthrough.sites, 2), expected, atol=1e-5)


@pytest.mark.parametrize("name", BUILT_IN | OWN)
def test_the_check_agrees_with_every_gradient(name):
    walkthrough = walk(name)

    def measured(nudged, index):
        above, below = finite_difference(walkthrough.sites, walkthrough.weights, nudged, index)
        return pytest.approx((above - below) / (2 * NUDGE), abs=1e-5)

    for site in walkthrough.sites[::3]:
        for operation in (one for one in site.operations if one is not site.output):
            assert operation.gradient[1] == measured(operation, (1,))
    for parameter, gradient in walkthrough.step.narrow_gradients.items():
        index = (1, 2, 0)[: gradient.ndim]
        assert gradient[index] == measured(parameter, index)


def arithmetic(numbers):
    """Each worked sum in a line of numbers, as its value by plain arithmetic and the result that is stated."""
    _, _, working = plain_text(numbers).partition("\N{EN SPACE}")
    *sides, stated = working.replace("−", "-").split(" = ")
    if not sides or re.search("δ.*$", sides[-1].split("+= ")[-1]):
        return None
    tokens = re.findall(r"tanh|σ|ReLU|exp|[\d.]+(?:e-?\d+)?|[-+×÷()]", sides[-1].split("+= ")[-1])
    functions = {"tanh": np.tanh, "σ": oracle.sigmoid, "ReLU": lambda x: max(x, 0), "exp": np.exp}

    def atom():
        token = tokens.pop(0)
        if token == "-":
            return -atom()
        if token in functions:
            return functions[token](atom())
        if token != "(":
            return float(token)
        inner = total()
        tokens.pop(0)
        return inner

    def product():
        value = atom()
        while tokens[:1] in (["×"], ["÷"]):
            value *= atom() if tokens.pop(0) == "×" else 1 / atom()
        return value

    def total():
        value = product()
        while tokens[:1] in (["+"], ["-"]):
            value += product() if tokens.pop(0) == "+" else -product()
        return value

    return total(), float(stated)


@pytest.mark.parametrize("name", BUILT_IN | OWN)
def test_every_worked_sum_comes_to_its_stated_result(name):
    walkthrough = walk(name)
    sums = []
    for number, moment in enumerate(walkthrough.moments):
        if moment.phase is Phase.UPDATE:
            parameter = walkthrough.parameters[number % len(walkthrough.parameters)]
            told = Update(walkthrough, moment, Choice(parameter, 1, 4, 2)).tell()
        else:
            told = Narrator(walkthrough, moment, unit=2).tell()
        assert all(told)
        if moment.act not in (Act.SEND, Act.SCORE):
            sums += filter(None, [arithmetic(told.numbers)])
    assert len(sums) > len(walkthrough.moments) / 2
    for worked, stated in sums:
        assert worked == pytest.approx(stated, rel=0.02, abs=0.01)


def test_the_rntn_is_told_in_the_papers_terms():
    walkthrough = Walkthrough(learn_from(load_model(), parse_trees("(3 (2 a) (3 (1 not) (1 bad)))", classes=5)[0]))
    at_phrase = [one for one in walkthrough.moments if one.site.node == 3 and one.phase is not Phase.UPDATE]
    equations = [" ".join(plain_text(Narrator(walkthrough, one, 0).tell().equation).split()) for one in at_phrase]
    assert equations == [
        "x = [hleft; hright]",
        "m = W x + b",
        "t = xTV x",
        "s = m + t",
        "h = tanh(s)",
        "z = Ws h + bs",
        "p = softmax(z)",
        "loss = −log plabel δz = p − y",
        "δh += WsTδz",
        "δh = δown + δparent",
        "δs = δh ⊙ (1 − h2)",
        "δm = δs δt = δs",
        "δx += Σk δtk (Vk + VkT) x",
        "δx += WTδm",
        "δx = δvia m + δvia t",
        "δhleft = first part of δx δhright = the rest of δx",
        "δhleft, δhright are sent back",
    ]


@pytest.mark.parametrize("name", BUILT_IN | OWN)
def test_nothing_is_used_before_it_is_known(name):
    walkthrough = walk(name)
    for number, (_, act, site, operation) in enumerate(walkthrough.moments):
        if act is Act.COMPUTE:
            assert all(walkthrough.has_value(number, one) for one in operation.inputs)
            assert not walkthrough.has_value(number - 1, operation)
        elif act is Act.PASS_BACK:
            assert walkthrough.has_gradient(number - 1, operation)
        elif act is Act.SEND:
            assert all(walkthrough.has_gradient(number, one) for one in site.gathers)


@pytest.mark.parametrize("name", BUILT_IN | OWN)
def test_a_diagram_has_each_operation_once_and_only_short_arrows(name):
    for site in walk(name).sites:
        columns = columns_of(site)
        assert sorted(
            site.operations.index(one.operation) for column in columns for one in column if not one.passing
        ) == [*range(len(site.operations))]
        for before, column in pairwise(columns):
            assert all(source in before for slot in column for source in slot.sources)


def test_repeating_it_puts_a_wrong_prediction_right_and_leaves_the_first_model_alone():
    first = model = load_model()
    [tree] = parse_text("The plot is zorbly wonderful.")
    for _ in range(20):
        step = learn_from(model, tree, rate=0.05, loss=LossChoice("root", 0))
        model = step.model
    assert {name: one.shape for name, one in step.gradients.items()} == {
        n: one.shape for n, one in first.weights.items()
    }
    assert (first.predict(tree)[0].label > 2, model.predict(tree)[0].label) == (True, 0)
    np.testing.assert_allclose(step.after.probabilities, model.predict(tree).probabilities, atol=1e-6)
    assert model.seen.among([tree.text]).all()


def test_a_word_stays_text():
    walkthrough = Walkthrough(learn_from(load_model(), Tree(("<b>",), (-1,), (3,))))
    assert "&lt;b&gt;" in Narrator(walkthrough, walkthrough.moments[0], 0).tell().equation


def test_what_cannot_be_learned_from_is_refused():
    [tree] = parse_trees("(1 good)", classes=2)
    for attempt, cause in (
        (lambda: learn_from(load_model(), tree.unlabelled()), "give it a label"),
        (lambda: learn_from(load_model(), tree), "scale of 2 classes"),
        (lambda: learn_from(load_model(), replace(tree, classes=5), rate=float("nan")), "rate"),
    ):
        with pytest.raises(InputError, match=cause):
            attempt()
