import numpy as np
import pytest
from support.builders import RULE_TREES, chain_text

from sentree.engine import InputError, evaluate, gradient_flow, load_model, make_plan, parse_trees, save_model, train
from sentree.engine.networks.architectures import ARCHITECTURES
from sentree.engine.tasks.model_files import bundled_models


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_each_architecture_learns_a_rule_and_survives_saving(sample, tmp_path, arch):
    model = train(RULE_TREES, arch=arch, dim=24, embed=24, epochs=30, batch=10, device="cpu")
    assert evaluate(model, RULE_TREES.split("test")).root.percent > 90
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert np.array_equal(loaded.predict(sample, device="cpu").labels, model.predict(sample, device="cpu").labels)
    assert loaded.record == model.record
    assert len(loaded.record.dev_root) == 31


def test_a_compact_file_is_smaller_and_predicts_nearly_the_same(sample, tmp_path):
    model = train(sample, arch="gru", dim=8, embed=100, epochs=2)
    save_model(model, tmp_path / "full")
    save_model(model, tmp_path / "compact", compact=True)
    assert (tmp_path / "compact").stat().st_size < 0.6 * (tmp_path / "full").stat().st_size
    compact = load_model(tmp_path / "compact").predict(sample).probabilities
    np.testing.assert_allclose(compact, model.predict(sample).probabilities, atol=1e-3)


@pytest.mark.parametrize("bad", [{"layers": 2}, {"bidirectional": True}, {"arch": "lstm", "activation": "relu"}])
def test_a_setting_of_another_architecture_is_refused(sample, bad):
    with pytest.raises(InputError, match=f"has no setting {list(bad)[-1]}; it is for rnn"):
        make_plan(sample, **bad)


def test_gradients_vanish_explode_or_hold_as_the_recurrent_weights_decide(sample):
    def kept_over_twenty_steps(**settings):
        flow = gradient_flow(make_plan(sample, dim=48, embed=32, **settings).start, parse_trees(chain_text(21))[0])
        return flow[20] / flow[0]

    assert kept_over_twenty_steps(arch="rnn", gain=0.5) < 1e-4
    assert kept_over_twenty_steps(arch="rnn", gain=4) > 100
    assert 0.2 < kept_over_twenty_steps(arch="rnn", activation="relu", init="identity") <= 1
    assert 0.01 < kept_over_twenty_steps(arch="lstm", gain=1) < 10


def test_a_recurrent_network_reads_300_words_and_refuses_5000(sample):
    model = make_plan(sample, arch="lstm", dim=4, embed=4).start
    assert len(model.predict(parse_trees(chain_text(300)))[0].labels) == 599
    with pytest.raises(InputError, match="a tree of 5,000 words is too large"):
        model.predict(parse_trees(chain_text(5000)))


def test_predicting_in_parts_changes_nothing(sample, small_model, monkeypatch):
    whole = small_model.predict(sample).probabilities
    monkeypatch.setattr("sentree.engine.tasks.sentiment.model._NODES_AT_ONCE", 100)
    np.testing.assert_allclose(small_model.predict(sample).probabilities, whole, atol=1e-6)


def test_the_bundled_models_are_small_and_tell_good_from_bad():
    assert list(bundled_models()) == ["rntn", "lstm", "treelstm"]
    assert sum(path.stat().st_size for path in bundled_models().values()) < 30e6
    trees = parse_trees("(4 (2 a) (4 (4 wonderful) (2 film))) (0 (2 a) (0 (0 terrible) (2 film)))")
    for name in bundled_models():
        assert evaluate(load_model(name), trees).binary_root.percent == 100
