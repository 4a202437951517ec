from dataclasses import replace

import numpy as np
import pytest
from support.builders import chain_text

from sentree.engine import (
    InputError,
    PhraseIndex,
    edits,
    inspect,
    integrated_gradients,
    leave_one_out,
    load_model,
    parse_trees,
    strongest_swaps,
    to_networkx,
    train,
)

TREE = parse_trees("(2 (2 (2 The) (2 film)) (2 (2 (2 is) (2 (2 utterly) (2 wonderful))) (2 .)))")[0]
WONDERFUL, PREDICATE = 5, 7


@pytest.fixture(scope="module", params=["rntn", "treelstm", "lstm"])
def model(request):
    return load_model(request.param)


def sentiment(model, tree, node=-1):
    return model.predict(tree)[0].sentiment[node]


def test_leaving_a_phrase_out(model):
    found = leave_one_out(model, TREE)
    expected = sentiment(model, TREE) - sentiment(model, edits.delete(TREE, WONDERFUL))
    assert found[WONDERFUL] == pytest.approx(expected, abs=1e-5)
    assert found[WONDERFUL] > 0.5
    assert np.flatnonzero(~np.isnan(leave_one_out(model, TREE, PREDICATE))).tolist() == [3, 4, 5, 6]


@pytest.mark.parametrize("node", [TREE.root, PREDICATE, WONDERFUL])
def test_integrated_gradients_add_up_to_the_change_from_zero_vectors(model, node):
    found = integrated_gradients(model, TREE, node)
    blank = replace(model, weights={**model.weights, "L": np.zeros_like(model.weights["L"])})
    assert found[node] == pytest.approx(sentiment(model, TREE, node) - sentiment(blank, TREE, node), abs=0.01)
    assert max((leaf for leaf in TREE.subtree(node) if not TREE.children(leaf)), key=found.__getitem__) == WONDERFUL


def test_swaps_are_exact_and_stay_inside_the_phrase(model):
    swaps = strongest_swaps(model, TREE, PREDICATE)
    assert swaps[0].shift < -1
    assert {swap.leaf for swap in swaps} <= set(TREE.subtree(PREDICATE))
    for leaf, word, shift in swaps:
        swapped = edits.graft(TREE, leaf, edits.word(word))
        assert shift == pytest.approx(sentiment(model, swapped) - sentiment(model, TREE), abs=1e-4)


def test_neighbours_are_those_a_full_search_finds(model, sample):
    phrases = {}
    for tree in sample:
        for node in range(len(tree)):
            phrases.setdefault(tree.phrase(node).lower(), edits.subtree(tree, node))
    del phrases["wonderful"]
    vectors, [own] = model.root_vectors(phrases.values()), model.root_vectors(edits.word("wonderful"))
    cosines = vectors @ own / np.linalg.norm(vectors, axis=1) / np.linalg.norm(own)
    ranked = [list(phrases.values())[place] for place in np.argsort(-cosines)]
    words, longer = [one for one in ranked if len(one) == 1], [one for one in ranked if 1 < len(one.tokens) <= 8]
    assert [one.phrase for one in PhraseIndex(model, sample).nearest(TREE, WONDERFUL, 3)] == words[:3] + longer[:3]


def test_too_long_a_phrase_is_refused(model):
    with pytest.raises(InputError, match="up to 150 words"):
        leave_one_out(model, parse_trees(chain_text(151))[0])


def test_a_sequence_models_inspection_is_exported_as_its_bare_tree(sample):
    found = inspect(train(sample, task="lm", arch="ngram"), sample[0])
    assert dict(to_networkx(found).nodes) == dict(to_networkx(sample[0]).nodes)
