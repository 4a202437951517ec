from dataclasses import replace

import numpy as np
import pytest
from support.builders import RULE_TREES, chain_text, random_model

from sentree.engine import InputError, Question, make_plan, make_sequence_plan, parse_trees, read_examples
from sentree.engine.analysis.weight_maps import Quantity, WeightMaps
from sentree.engine.networks.architectures import ARCHITECTURES

TREE = RULE_TREES[0]


def model_of(arch):
    return random_model(np.random.default_rng(0), RULE_TREES, arch=arch, dim=3, embed=3)


def loss(model):
    probabilities = model.predict(TREE, device="cpu").probabilities.astype(np.float64)
    return -np.log(probabilities[np.arange(len(TREE)), TREE.labels]).sum()


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_every_gradient_map_agrees_with_a_finite_difference(arch):
    model = model_of(arch)
    maps = WeightMaps(model, Question(TREE), Quantity.GRADIENT)
    rng = np.random.default_rng(1)
    for name, weights in model.weights.items():
        shown = maps.of(name)
        gradient = np.zeros(weights.shape)
        if name == "L":
            gradient[model.vocabulary.rows(shown[0].rows.labels)] = shown[0].values
        else:
            gradient[:] = np.reshape([one.values for one in shown], weights.shape)
        nudge = rng.normal(0, 0.003, weights.shape).astype(np.float32)
        ends = [loss(replace(model, weights={**model.weights, name: weights + way * nudge})) for way in (1, -1)]
        assert (ends[0] - ends[1]) / 2 == pytest.approx((gradient * nudge).sum(), rel=0.02, abs=1e-5), name


def test_axes_name_what_an_entry_joins():
    maps = WeightMaps(model_of("treelstm"), Question(TREE), Quantity.WEIGHTS)
    assert maps.of("U_fl")[0].tell(2, 4) == ["row: left forget gate, unit 2", "column: right child, unit 1"]
    assert maps.of("W_i")[0].tell(0, 1) == ["row: input gate, unit 0", "column: word vector, unit 1"]
    assert maps.of("bs")[0].tell(0, 4) == ["“very positive”"]
    assert maps.of("L")[0].rows.labels == list(dict.fromkeys(TREE.tokens))


def test_a_tensor_has_not_changed_before_its_first_step():
    """Its first weights are not symmetric, and those that come back from the executor are."""
    start = make_plan(RULE_TREES, dim=3).start
    with start.open("cpu") as executor:
        loaded = replace(start, weights=executor.read(0))
    slices = WeightMaps(loaded, Question(TREE), Quantity.CHANGE, start).of("V")
    assert [one.slice for one in slices] == [0, 1, 2]
    assert max(np.abs(one.values).max() for one in slices) < 1e-8


def test_a_text_too_long_to_read_still_has_weights_but_no_gradient():
    question = Question(parse_trees(chain_text(400))[0])
    model = model_of("rnn")
    overview = WeightMaps(model, question, Quantity.WEIGHTS).overview()
    assert [one.name for one in overview] == ["L", "W_h.1", "U_h.1", "Ws"]
    with pytest.raises(InputError, match="too large"):
        WeightMaps(model, question, Quantity.GRADIENT).overview()


@pytest.mark.parametrize(("source", "task"), [("sample", "lm"), ("sample", "tag"), ("reverse", "seq2seq")])
def test_a_sequence_model_has_maps_of_what_it_saves(source, task):
    model = make_sequence_plan(read_examples(source, task), arch="gru", dim=3, embed=3).start
    overview = WeightMaps(model, Question(model.sentence("a b")), Quantity.GRADIENT).overview()
    assert {one.name for one in overview} == {name for name, tensor in model.file_tensors().items() if tensor.ndim > 1}
    assert all(one.values.any() for one in overview)
    assert len(overview[-1].rows.labels) == model.classes
