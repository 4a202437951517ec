"""A tree keeps its scale, so that label 1 of two classes is never read as label 1 of five."""

from dataclasses import replace

import numpy as np
import pytest

from sentree.engine import (
    InputError,
    Report,
    Tree,
    Treebank,
    edits,
    evaluate,
    format_tree,
    from_networkx,
    load_model,
    load_variants,
    parse_trees,
    save_variants,
    to_networkx,
    train,
)


@pytest.fixture
def binary(sample):
    return list(replace(sample, labels=np.array([0, 0, -1, 1, 1], np.int32)[sample.labels], classes=2)[:40])


@pytest.mark.parametrize("made", ["from a treebank", "parsed one by one", "by hand"])
def test_a_list_of_two_class_trees_is_not_taken_for_five(binary, made):
    if made == "parsed one by one":
        binary = [parse_trees(format_tree(tree))[0] for tree in binary]
    elif made == "by hand":
        binary = [Tree(tree.tokens, tree.left, tree.labels) for tree in binary]
    assert train(binary, dim=4, epochs=1).classes == 2
    for misreading in (lambda: train(binary, start="rntn"), lambda: evaluate(load_model(), binary)):
        with pytest.raises(InputError, match="scale of 2 classes"):
            misreading()
    tuned = train(binary, start="rntn", mapping="polarity")
    assert tuned.predict(["A wonderful film.", "A dreadful film."]).root_labels.tolist() == [1, 0]


def test_five_class_trees_parsed_one_by_one_share_a_scale():
    trees = [parse_trees(line)[0] for line in ("(1 (0 awful) (1 dull))", "(4 (3 good) (4 great))")]
    assert Treebank.of(trees).classes == 5


def test_a_report_refuses_labels_on_another_scale(binary):
    with pytest.raises(InputError, match="scale of 2 classes"):
        Report(load_model().predict(binary))


def test_scales_are_never_mixed(binary, sample):
    with pytest.raises(InputError, match="of 2 and 5 classes"):
        train([binary[0], sample[0]])
    with pytest.raises(InputError, match="has 2 classes"):
        train(sample, extra=binary)
    assert len(load_model().predict([binary[0], sample[0]])) == 2


def test_edits_graphs_and_variants_keep_the_scale(binary, tmp_path):
    tree = binary[0]
    save_variants([tree], tmp_path / "one.variants")
    kept = [
        edits.negate(tree, tree.root),
        edits.swap_children(tree, tree.root),
        edits.subtree(tree, 0),
        edits.rebracket(tree, 1, 3),
        edits.join(edits.word("so"), tree),
        from_networkx(to_networkx(tree)),
        *load_variants(tmp_path / "one.variants"),
    ]
    assert {one.classes for one in kept} == {2}
