import csv

import networkx as nx
import numpy as np
import pytest

from sentree.engine import (
    InputError,
    edits,
    format_tree,
    from_networkx,
    inspect,
    load_model,
    load_variants,
    parse_trees,
    save_variants,
    to_networkx,
    write_graphml,
)
from sentree.engine.data.variants import export_variants


def tree(text):
    return parse_trees(text, classes=5)[0]


FILM = tree("(4 (2 (2 The) (2 film)) (4 (3 (2 is) (3 good)) (2 .)))")
SUBJECT, IS, GOOD, PREDICATE = 2, 3, 4, 5
VERY = tree("(3 very)")


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (edits.graft(FILM, GOOD, tree("(0 (2 so) (0 bad))")), "(-1 (-1 (2 is) (-1 (-1 so) (-1 bad))) (2 .))"),
        (edits.insert(FILM, GOOD, VERY), "(-1 (-1 (2 is) (-1 (-1 very) (3 good))) (2 .))"),
        (edits.insert(FILM, PREDICATE, VERY, after=True), "(-1 (-1 (3 (2 is) (3 good)) (-1 very)) (2 .))"),
        (edits.delete(FILM, IS), "(-1 (3 good) (2 .))"),
        (edits.swap_children(FILM, PREDICATE), "(-1 (-1 (3 good) (2 is)) (2 .))"),
        (edits.negate(FILM, FILM.root), "(-1 (-1 (-1 (2 is) (-1 not)) (3 good)) (2 .))"),
        (edits.negate(FILM, GOOD), "(-1 (-1 (2 is) (-1 (-1 not) (3 good))) (2 .))"),
        (edits.rebracket(FILM, 3, 5), "(-1 (2 is) (-1 (3 good) (2 .)))"),
    ],
)
def test_an_edit_clears_gold_labels_on_its_path_and_keeps_the_rest(edited, expected):
    assert format_tree(edited) == f"(-1 (2 (2 The) (2 film)) {expected})"


def test_a_sentence_with_no_auxiliary_is_negated_with_never():
    loved = tree("(4 (2 I) (4 (4 (4 loved) (2 it)) (2 .)))")
    assert edits.negate(loved, loved.root).text == "I never loved it ."


@pytest.mark.parametrize(
    ("edited", "path", "was"),
    [
        (edits.graft(FILM, GOOD, tree("(0 awful)")), ["awful", "is awful"], ["good", "is good"]),
        (edits.negate(FILM, GOOD), ["not", "not good", "is not good"], [None, "good", "is good"]),
        (edits.insert(FILM, GOOD, VERY, after=True), ["very", "good very", "is good very"], [None, "good", "is good"]),
        (edits.delete(FILM, GOOD), [], []),
    ],
)
def test_a_change_pairs_each_node_on_the_path_with_what_stood_there(edited, path, was):
    model = load_model()
    found, before = inspect(model, edited, before=FILM), model.predict(FILM)[0]
    phrases = [FILM.phrase(node) for node in range(len(FILM))]
    assert [edited.phrase(node) for node in found.change.path[:-2]] == path
    assert found.change.path[-1] == edited.root
    for node, old in zip(found.change.path, [*was, "is good .", FILM.text], strict=True):
        shift = found.change.moves[node].shift if node in found.change.moves else None
        assert shift == (old and pytest.approx(found.sentiment[node] - before.sentiment[phrases.index(old)], abs=1e-5))


def test_the_flip_is_the_first_node_whose_polarity_reverses():
    found = inspect(load_model(), edits.negate(FILM, GOOD), before=FILM)
    assert found.tree.phrase(found.change.flip) == "not good"
    assert inspect(load_model(), FILM, before=FILM).change.path == ()


def test_trees_pass_through_networkx_and_graphml_with_their_states(tmp_path):
    odd = edits.graft(FILM, GOOD, edits.word("<b>&"))
    found = inspect(load_model(), odd)
    graph = to_networkx(found)
    assert from_networkx(graph) == from_networkx(to_networkx(odd)) == odd
    assert np.array_equal(graph.nodes[SUBJECT]["gradient"], found.gradients[SUBJECT])
    write_graphml(found, tmp_path / "tree.graphml")
    read = nx.read_graphml(tmp_path / "tree.graphml")
    assert from_networkx(read) == odd
    assert np.array_equal(np.array(read.nodes["2"]["activation"].split(), np.float32), found.activations[2])
    for bad in (nx.DiGraph([(0, 1), (1, 0)]), nx.DiGraph([(0, 1)]), nx.DiGraph()):
        with pytest.raises(InputError):
            from_networkx(bad)


def test_variants_are_saved_whole_and_exported_as_text(tmp_path):
    variants, path = [FILM, edits.join(edits.word("=1+("), edits.word("café"))], tmp_path / "mine.variants"
    save_variants(variants, path)
    assert load_variants(path) == variants
    export_variants(variants, {"rntn": load_model().predict_roots(variants)}, tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        assert [row["variant"] for row in csv.DictReader(file)] == ["The film is good .", "'=1+( café"]
    for content, cause in (
        ('{"format": "vari', "line 1: .*cut short"),
        ("[]", "not a file of"),
        ('{"format": "variants", "version": 9}', "newer"),
    ):
        path.write_text(content)
        with pytest.raises(InputError, match=f"mine.variants.*{cause}"):
            load_variants(path)
