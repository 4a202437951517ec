import json
import os

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import oracle
from support.builders import in_float64

from sentree.engine import (
    InputError,
    LossChoice,
    Predictions,
    evaluate,
    inspect,
    load_model,
    parse_trees,
    read_treebank,
    save_model,
    train,
)
from sentree.engine.evaluation.metrics import always_neutral, score


@pytest.fixture
def saved(tmp_path, small_model):
    save_model(small_model, tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def description_of(path):
    with safe_open(path, "numpy") as file:
        return json.loads(file.metadata()["sentree"])


def test_the_file_holds_the_papers_tensors_and_needs_no_sentree_to_use(saved, small_model, sample):
    tensors, description, tree = load_file(saved), description_of(saved), sample[0]
    words = description["vocabulary"]
    shapes = {"L": (len(words), 8), "W": (8, 16), "V": (8, 16, 16), "b": (8,), "Ws": (5, 8), "bs": (5,)}
    assert {name: tensor.shape for name, tensor in tensors.items()} == shapes
    assert (description["version"], description["data_hash"]) == (2, sample.split("train").fingerprint)
    expected = oracle.rntn(in_float64(tensors), tree, [words.index(token.lower()) for token in tree.tokens])[1]
    np.testing.assert_allclose(load_model(saved).predict([tree])[0].probabilities, expected, atol=1e-6)
    assert load_model(saved).settings == small_model.settings


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda about, tensors: about.update(version=99), "newer Sentree"),
        (lambda about, tensors: about.update(format="checkpoint"), "checkpoint, not a model"),
        (lambda about, tensors: about.pop("vocabulary"), "lacks 'vocabulary'"),
        (lambda about, tensors: about["vocabulary"].pop(), "L has the shape"),
        (lambda about, tensors: about["settings"].update(dim=10**9), "dim must be"),
        (lambda about, tensors: tensors.pop("V"), "lacks 'V'"),
        (lambda about, tensors: tensors["b"].fill(np.nan), "not finite"),
    ],
)
def test_a_damaged_model_is_refused(saved, damage, cause):
    about, tensors = description_of(saved), load_file(saved)
    damage(about, tensors)
    save_file(tensors, saved, {"sentree": json.dumps(about)})
    with pytest.raises(InputError, match=f"model.safetensors: .*{cause}"):
        load_model(saved)


def test_truncated_and_foreign_files_are_refused(saved):
    for content in (saved.read_bytes()[:-10], b"", b"(3 good)"):
        saved.write_bytes(content)
        with pytest.raises(InputError, match="not a Sentree model, or cut short"):
            load_model(saved)
    save_file({"weight": np.zeros(3, np.float32)}, saved)
    with pytest.raises(InputError, match="a safetensors file, but not a Sentree model"):
        load_model(saved)


def test_a_failed_save_leaves_the_old_file_and_no_litter(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*model\.safetensors"):
        save_model(load_model("rntn"), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_predictions_keep_input_order_and_ignore_case(small_model, sample):
    together = small_model.predict(sample)
    for index in (0, 137, -1):
        np.testing.assert_allclose(
            together[index].probabilities, small_model.predict(sample[index])[0].probabilities, atol=1e-6
        )
    cases = small_model.predict(parse_trees("(2 Wonderful) (2 wonderful) (2 zzz) (2 qqq)")).probabilities
    assert np.array_equal(cases[0], cases[1])
    assert np.array_equal(cases[2], cases[3])
    assert len(small_model.predict([])) == 0


def test_scores_skip_unlabelled_nodes_and_binary_skips_neutral_ones():
    trees = parse_trees("(4 (2 a) (-1 b)) (0 c) (2 d)")
    shares = [[0, 0, 1, 0, 0], [1, 0, 0, 0, 0], [0.1, 0.2, 0.35, 0.2, 0.15], [0.3, 0, 0.2, 0.25, 0.25], [0, 1, 0, 0, 0]]
    assert score(Predictions(trees, np.array(shares, np.float32))) == ((2, 4), (1, 3), (1, 2), (1, 2))


def test_another_scale_is_not_scored(small_model):
    with pytest.raises(InputError, match="2 classes, but the model has 5"):
        evaluate(small_model, parse_trees("(1 (0 a) (1 b))"))


def test_the_terms_add_up_and_edges_carry_the_childrens_gradients(sample):
    model, tree = load_model("rntn"), sample[0]
    found = inspect(model, tree, LossChoice("root"))
    left, right, matrix, tensor, total, output = found.terms(tree.root)
    np.testing.assert_allclose([left.value, right.value], found.activations[list(tree.children(tree.root))])
    np.testing.assert_allclose(matrix.value + tensor.value, total.value, atol=1e-6)
    np.testing.assert_allclose(np.tanh(total.value), output.value, atol=1e-6)
    shares = abs(tensor.value) / (abs(tensor.value) + abs(matrix.value))
    np.testing.assert_allclose(found.states.slice_shares(tree.root), shares, rtol=1e-6)
    # With the loss at the root alone, all of a node's gradient comes down the edge above it.
    np.testing.assert_allclose(found.states.edge_gradients, [*found.states.gradient_norms[:-1], 0], rtol=1e-5)
    assert found.states.slice_shares(0) is None


def test_the_bundled_model_beats_the_paper(sst_folder):
    test = read_treebank(sst_folder, "test")
    scores, neutral = evaluate(load_model("rntn"), test), always_neutral(test)
    assert [accuracy.total for accuracy in scores] == [82_600, 2_210, 26_052, 1_821]
    assert (str(neutral.all), str(neutral.root)) == ("68.5%", "17.6%")
    assert scores.all.percent > 80.7
    assert scores.root.percent > 45.7


def test_the_default_recipe_beats_the_paper(sst_folder):
    treebank = read_treebank(sst_folder)
    scores = evaluate(train(treebank, device="cpu"), treebank.split("test"))
    assert scores.all.percent > 80.7
    assert scores.root.percent > 45.7
    assert scores.binary_root.percent > 85.4
