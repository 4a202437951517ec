import numpy as np
import pytest
from support import oracle
from support.builders import in_float64, random_model, random_trees

from sentree.engine import InputError, Treebank, UnitIndex, inspect, load_model, parse_trees, read_treebank
from sentree.engine.inspection.states import Unit
from sentree.engine.networks.architectures import ARCHITECTURES


@pytest.fixture
def trees():
    return random_trees(np.random.default_rng(3), [1, 4, 6, 9, 9, 12])


def model_for(trees, **settings):
    return random_model(np.random.default_rng(4), trees, dim=4, embed=4, **settings)


def oracle_vectors(model, trees):
    """For each distinct phrase, where it first occurs."""
    found = {}
    for tree in trees:
        vectors, _ = oracle.any_model(
            in_float64(model.weights), model.settings, tree, model.vocabulary.rows(tree.tokens)
        )
        for node, vector in enumerate(vectors):
            found.setdefault(tree.phrase(node), vector)
    return found


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_a_units_extremes_and_correlations_are_the_oracles(trees, arch, monkeypatch):
    monkeypatch.setattr("sentree.engine.analysis.units._NODES_AT_ONCE", 20)
    model = model_for(trees, arch=arch)
    values = {phrase: vector[2] for phrase, vector in oracle_vectors(model, trees).items()}
    index = UnitIndex(model, trees)
    strongest = index.strongest(2, most=4)
    assert strongest[0].phrase == max(values, key=values.get)
    assert index.weakest(2)[0].phrase == min(values, key=values.get)
    expected = sorted((values[phrase] for phrase, _ in strongest), reverse=True)
    assert [activation for _, activation in strongest] == pytest.approx(expected, abs=1e-5)
    lengths = [len(phrase.split()) for phrase in values]
    assert dict(index.ranking("length"))[2] == pytest.approx(
        np.corrcoef(list(values.values()), lengths)[0, 1], abs=1e-4
    )
    assert np.array_equal(index.class_weights(2), model.weights["Ws"][:, 2])


@pytest.mark.parametrize(
    ("settings", "term"),
    [
        ({"arch": "rntn"}, "tensor term xᵀV x"),
        ({"arch": "treelstm"}, "input gate"),
        ({"arch": "gru"}, "reset gate"),
        ({"arch": "lstm", "bidirectional": True}, "layer 1 ←: memory"),
    ],
)
def test_a_terms_extremes_are_what_the_inspector_shows(trees, settings, term):
    model = model_for(trees, **settings)
    values = {}
    for tree in trees:
        found = inspect(model, tree)
        shown = [{one.name: one.value[1] for one in found.terms(node)}.get(term, np.nan) for node in range(len(tree))]
        np.testing.assert_array_equal(found.states.unit_values(Unit(1, term)), shown)
        for node in np.flatnonzero(~np.isnan(shown)):
            values.setdefault(tree.phrase(node), shown[node])
    phrase, activation = UnitIndex(model, trees, term=term).strongest(1)[0]
    assert (phrase, activation) == (max(values, key=values.get), pytest.approx(max(values.values()), abs=1e-5))


def test_near_duplicates_and_long_phrases_are_left_out():
    trees = parse_trees("(4 (4 superb) (2 .)) (4 (4 Superb) (2 film)) (4 (2 a) (4 (4 lovely) (2 story))) (0 awful)")
    index = UnitIndex(load_model(), trees)
    unit, correlation = index.ranking("sentiment")[0]
    positive = index.strongest if correlation > 0 else index.weakest
    phrases = [phrase.lower() for phrase, _ in positive(unit, most=99)]
    assert [sum(word in phrase for phrase in phrases) for word in ("superb", "lovely", "awful")] == [1, 1, 1]
    assert {len(phrase.split()) for phrase, _ in positive(unit, longest=1)} == {1}


def test_a_rare_quality_is_scored_as_if_it_were_common(trees):
    model = model_for(trees)
    index = UnitIndex(model, trees)
    phrases = [tree.phrase(node) for tree in trees for node in range(len(tree))]
    vectors = oracle_vectors(model, trees)
    long = np.array([phrase.count(" ") > 4 for phrase in vectors])
    values = np.array(list(vectors.values()))[:, 0]
    groups = [values[long], values[~long]]
    spread = np.sqrt(sum(len(group) * group.var() for group in groups) / len(values))
    gap = (groups[0].mean() - groups[1].mean()) / spread
    found = index.correlations([phrase.count(" ") > 4 for phrase in phrases])
    assert found[0] == pytest.approx(gap / np.sqrt(gap**2 + 4), abs=1e-4)


def test_a_unit_that_is_off_tracks_nothing(trees):
    assert UnitIndex(model_for(trees).without(units=[1]), trees).ranking("length")[-1] == (1, 0)


def test_what_cannot_be_answered_is_refused(trees):
    model = model_for(trees)
    index = UnitIndex(model, Treebank.of([tree.unlabelled() for tree in trees]))
    for ask, message in (
        (lambda: index.strongest(4), "the units are 0 to 3"),
        (lambda: index.ranking("sentiment"), "does not vary"),
        (lambda: index.ranking("irony"), "ranked by sentiment, negation, length"),
        (lambda: index.ranking([1, 0]), "for each of the 76 nodes"),
        (lambda: UnitIndex(model, trees[:0]), "no trees"),
        (lambda: UnitIndex(model, trees, term="memory"), "no term 'memory'"),
    ):
        with pytest.raises(InputError, match=message):
            ask()


def test_the_bundled_rntn_has_a_unit_for_negation(sst_folder):
    index = UnitIndex(load_model(), read_treebank(sst_folder))
    assert index.ranking("negation")[0].unit == 7
    assert [phrase for phrase, _ in index.strongest(7, most=3)] == ["did n't", "are n't", "is n't"]
