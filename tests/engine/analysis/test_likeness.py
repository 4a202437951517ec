from itertools import product

import pytest

from sentree.engine import Tree, Treebank, load_model, parse_text, read_treebank, strongest_swaps
from sentree.engine.analysis.likeness import WordLikeness

NOUNS = {"plot", "film", "cast"}
ADJECTIVES = {"good", "dull", "awful", "superb"}


def sentence(text):
    return Tree.from_spans(text.split(), [(0, 2), (2, 4)])


def stand_ins(likeness, tree):
    leaves = [node for node in range(len(tree)) if not tree.children(node)]
    return {tree.phrase(leaf): set(words) for leaf, words in likeness.stand_ins(tree, leaves).items()}


@pytest.fixture(scope="module")
def likeness():
    choices = product(["the", "this"], sorted({*NOUNS, "Nijinsky"}), ["is", "was"], sorted(ADJECTIVES), ".!")
    return WordLikeness(Treebank.of(sentence(" ".join(words)) for words in choices))


def test_a_word_is_replaced_by_its_own_kind_and_never_by_a_name(likeness):
    assert stand_ins(likeness, sentence("The plot is good .")) == {
        "The": {"this"},
        "plot": NOUNS - {"plot"},
        "is": {"was"},
        "good": ADJECTIVES - {"good"},
        ".": set(),
    }


def test_an_unknown_word_goes_by_its_neighbours(likeness):
    assert stand_ins(likeness, sentence("the plot is zorbish ."))["zorbish"] == ADJECTIVES


def test_swaps_come_from_the_stand_ins(likeness):
    tree = sentence("The plot is good .")
    swaps = strongest_swaps(load_model("rntn"), tree, likeness=likeness)
    assert {swap.word for swap in swaps} == {"this", "film", "cast", "was", "dull", "awful", "superb"}
    assert (swaps[0].word in ("dull", "awful"), tree.phrase(swaps[0].leaf)) == (True, "good")


@pytest.mark.parametrize("trees", [[], [sentence("a b c d e")]])
def test_too_little_data_offers_nothing(trees):
    likeness = WordLikeness(Treebank.of(trees))
    assert strongest_swaps(load_model("rntn"), sentence("The plot is good ."), likeness=likeness) == []


def test_the_treebank_knows_its_parts_of_speech(sst_folder):
    [tree] = parse_text("The plot is not good.")
    found = stand_ins(WordLikeness(read_treebank(sst_folder)), tree)
    assert {"script", "story"} <= found["plot"]
    assert "never" in found["not"] - found["plot"]
    assert "bad" in found["good"]
