from xml.etree import ElementTree

import numpy as np
import pytest
from support.builders import chain_text, random_tree

from sentree.engine import inspect, parse_trees
from sentree.engine.data.scales import class_names
from sentree.engine.pictures.geometry import Outline


def fitted(tree, folded=frozenset(), size=(790, 440)):
    """The default size is what the tree gets in a 1366×768 window with every panel open."""
    return Outline(tree, folded, lambda word: 45).fit(*size)


@pytest.mark.parametrize("words", [1, 2, 12, 25, 56])
def test_nothing_overlaps_or_leaves_the_view_and_words_stay_legible(words):
    for seed in range(10):
        tree = random_tree(np.random.default_rng(seed), words)
        geometry = fitted(tree)
        x, y, radius = geometry.x, geometry.y, geometry.radius
        distances = np.hypot(x[:, None] - x, y[:, None] - y) + np.diag(np.full(len(tree), np.inf))
        assert distances.min() >= 2 * radius
        assert radius <= x.min() <= x.max() <= 790 - radius
        assert radius <= y.min() <= y.max() < geometry.baseline < 440
        assert geometry.font_pixels >= 11
        assert (np.diff(x[list(geometry.words)]) > 0).all()
        assert [geometry.node_at(x[node], y[node]) for node in range(len(tree))] == list(range(len(tree)))


def test_a_folded_phrase_stands_in_for_its_words():
    tree = parse_trees("(2 (2 (2 a) (2 b)) (2 (2 c) (2 d)))")[0]
    assert fitted(tree, {2}).words == {2: "a b", 3: "c", 4: "d"}
    assert fitted(tree, {2, 6}).words == {6: "a b c…"}


def test_a_chain_of_5000_words_fits():
    geometry = fitted(parse_trees(chain_text(5000))[0])
    assert 0 < geometry.x.min() < geometry.x.max() < 790


def test_a_notebook_shows_a_prediction_with_its_words_as_text(small_model):
    [tree] = parse_trees("(3 (1 <b>) (-1 (2 a&b) (4 fine)))")
    prediction = small_model.predict(tree)[0]
    for shown, label in ((tree, 3), (prediction, prediction.label)):
        picture = ElementTree.fromstring(shown._repr_svg_())
        assert [text.text for text in picture.findall("{*}text")] == list(tree.tokens)
        assert picture.findall(".//{*}title")[-1].text == f"<b> a&b fine: {class_names(5)[label]}"
    np.testing.assert_allclose(small_model.node_vectors(tree), inspect(small_model, tree).activations, atol=1e-6)
