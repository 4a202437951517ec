from itertools import product

import numpy as np
import pytest
from support.builders import random_tree

from sentree.engine import (
    InputError,
    Tree,
    add_spelling,
    evaluate,
    load_model,
    load_parser,
    parse_text,
    parse_trees,
    read_treebank,
    save_model,
    tokenise,
    train,
    train_parser,
)
from sentree.engine.text.cky import best_spans, candidate_spans
from sentree.engine.text.parser import MOST_TOKENS, bracket_f1, bundled_parser
from sentree.engine.text.sentences import looks_like_trees, parse_as_one


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("It isn’t “bad” — I can't say more…", ["It is n't `` bad '' -- I ca n't say more ..."]),
        ('The director\'s "café" (2002) cost $3.50!', ["The director 's `` café '' ( 2002 ) cost $ 3.50 !"]),
        ("cafe\u0301\u00a0ole\u0301", ["café olé"]),
        ("Loved it😍👍🏽! 🇫🇷", ["Loved it 😍 👍🏽 ! 🇫🇷"]),
        ("Mr. Bean is dull. Why? Who knows", ["Mr. Bean is dull .", "Why ?", "Who knows"]),
        ("Airplane! is well-made.", ["Airplane ! is well-made ."]),
        ("This is n't comfortable .", ["This is n't comfortable ."]),
        (" \t\x00", []),
    ],
)
def test_text_is_split_as_the_treebank_is(text, sentences):
    assert [" ".join(tokens) for tokens in tokenise(text)] == sentences


@pytest.mark.parametrize(
    ("text", "is_tree"),
    [
        ("(3 (2 a) (3 b))", True),
        (" (3 good)\n", True),
        ("(3\n", True),
        ("(Oops (2 a))", True),
        ("(3 stars) Fine.", False),
        ("(Almost) good", False),
    ],
)
def test_trees_are_told_from_text_that_starts_with_a_bracket(text, is_tree):
    assert looks_like_trees(text) == is_tree


def test_cky_finds_the_best_of_all_trees():
    def all_trees(start, end):
        halves = (product(all_trees(start, middle), all_trees(middle, end)) for middle in range(start + 1, end))
        return [left | right | {(start, end)} for pairs in halves for left, right in pairs] or [set()]

    spans = list(zip(*(ends.tolist() for ends in candidate_spans(7)), strict=True))
    scores = np.random.default_rng(0).random((20, len(spans)), np.float32)
    for own, found in zip(scores, best_spans(scores, 7), strict=True):
        best = max(all_trees(0, 7), key=lambda tree, own=own: sum(own[spans.index(span)] for span in tree))
        assert {(start, end) for start, end in found if end - start > 1} == best


def test_a_tree_is_rebuilt_from_its_spans():
    for seed in range(20):
        tree = random_tree(np.random.default_rng(seed), 1 + seed)
        assert Tree.from_spans(tree.tokens, tree.spans).left == tree.left


def test_the_bundled_parser_finds_subjects_and_clauses():
    [tree] = parse_text("The plot is not original, but the acting is wonderful.")
    assert {"The plot", "The plot is not original", "the acting is wonderful"} < set(map(tree.phrase, range(len(tree))))
    assert set(tree.labels) == {-1}
    assert [one.text for one in parse_text("Yes. Good grief\nno")] == ["Yes .", "Good grief", "no"]
    assert parse_text("(3 (1 not) (1 bad))")[0].labels == (1, 1, 3)


def test_the_bundled_parser_on_the_real_treebank(sst_folder):
    test = list(read_treebank(sst_folder, "test"))
    assert bracket_f1(bundled_parser().parse([tree.tokens for tree in test]), test) > 79


def test_the_longest_sentence_parses_and_a_longer_one_is_parsed_in_pieces():
    assert len(parse_text("very " * MOST_TOKENS)[0].tokens) == MOST_TOKENS
    assert len(parse_as_one(["very " * 401])[0].tokens) == 401
    with pytest.raises(InputError, match="the text, line 3: past the limit of 50,000 characters"):
        parse_as_one(["Fine.", "Good.", "very " * 10_001])


def test_the_api_takes_text_with_one_tree_for_each_string():
    predictions = load_model().predict(["A wonderful film.", "Dull. Really dull.", "(2 (2 a) (2 b))"])
    assert [one.tree.text for one in predictions] == ["A wonderful film .", "Dull . Really dull .", "a b"]
    assert predictions[0].label > 2 > predictions[1].label
    with pytest.raises(InputError, match="line 2: there are no words"):
        load_model().predict(["Fine.", " "])


def test_a_parser_learns_brackets_and_survives_saving(sample, tmp_path):
    scores, trees = [], list(sample.split("test"))
    train_parser(sample, epochs=25, device="cpu", report=lambda epoch, f1: scores.append(f1)).save(tmp_path / "parser")
    found = load_parser(tmp_path / "parser").parse([tree.tokens for tree in trees])
    right_branching = [Tree.from_spans(tree.tokens, [(1, len(tree.tokens) - 1)]) for tree in trees]
    assert bracket_f1(found, trees) > bracket_f1(right_branching, trees) + 15
    assert len(scores) == 25


def test_a_spelling_model_reads_unknown_words_by_their_endings(tmp_path):
    stems = ["".join(letters) for letters in product("bdgkmp", "aeiou", "lnrt")]
    known, new = (
        parse_trees("".join(f"(4 {stem}ful)\n(0 {stem}less)\n" for stem in some), classes=5)
        for some in (stems[10:], stems[:10])
    )
    model = train(known, known, dim=6, epochs=30, device="cpu")
    save_model(add_spelling(model, epochs=40, device="cpu"), tmp_path / "model")
    spelled = load_model(tmp_path / "model")
    assert (evaluate(model, new).all.percent, evaluate(spelled, new).all.percent) == (50, 100)
    assert np.array_equal(spelled.predict(known).probabilities, model.predict(known).probabilities)
    assert spelled.unknown_words(new[0]) == [0]


@pytest.mark.parametrize("line", ["((((((Make me))))))", "((Make me))", "(Spoilers (mild))"])
def test_brackets_around_words_are_text(line, tmp_path):
    (tmp_path / "lines.txt").write_text(f"A fine film.\nA dull one.\n{line}\n", encoding="utf-8")
    assert "".join(read_treebank(tmp_path / "lines.txt")[2].tokens) == line.replace(" ", "")
