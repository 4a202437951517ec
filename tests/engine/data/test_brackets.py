import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.builders import chain_text, random_tree

from sentree.engine import InputError, format_tree, parse_trees, read_treebank
from sentree.engine.data import brackets
from sentree.engine.data.bracketed import Part, read_brackets
from sentree.engine.data.bulk import read_in_bulk

GOOD = "(3 (2 A) (3 (3 fine) (2 lamp)))"


def test_nodes_are_in_post_order_with_half_open_spans():
    tree = parse_trees(GOOD)[0]
    assert tree.tokens == ("A", "fine", "lamp")
    assert tree.labels == (2, 3, 2, 3, 3)
    assert tree.spans == ((0, 1), (1, 2), (2, 3), (1, 3), (0, 3))
    assert (tree.parents, tree.depths, tree.heights) == ((4, 3, 3, 4, -1), (1, 2, 2, 1, 0), (0, 0, 0, 1, 2))


@pytest.mark.parametrize(
    "text",
    [
        f"{GOOD}\r\n\r\n{GOOD}\r\n",
        f"{GOOD}\r{GOOD}",
        f"{GOOD}{GOOD}",
        f"  {GOOD}  \n\t{GOOD}",
        f"(3\n  (2 A)\n  (3 (3 fine )\n\t( 2 lamp)\n  )\n)\n{GOOD}",
        f"(3\n(2\nA)\n(3\n(3 fine)\n(2 lamp\n)))\n{GOOD}",
    ],
)
def test_layout_changes_nothing(text):
    assert [format_tree(tree) for tree in parse_trees(text)] == [GOOD, GOOD]


def test_escapes_are_undone_and_restored():
    text = "(2 (2 (2 -LRB-) (2 2\u00a01\\/2)) (-1 (2 \\*\\*) (2 <b>&#)))"
    tree = parse_trees(text)[0]
    assert tree.tokens == ("(", "2\u00a01/2", "**", "<b>&#")
    assert format_tree(tree) == text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("(3 (2 a) (2 b)", "1 more '\\('"),
        ("(3 (2 a) (2 b)))", "closes nothing"),
        ("(nice (2 a) (2 b))", "'nice' is not a label"),
        ("(3 (2.5 a) (2 b))", "'2.5' is not a label"),
        ("(3 (7 a) (2 b))", "label 7 is out of range 0 to 4"),
        ("(3 (-2 a) (2 b))", "label -2 is out of range"),
        ("(3 (2 a b) (2 c))", "'b' needs brackets"),
        ("(3 (2) (2 b))", "holds no words"),
        ("((2 a) (2 b))", "no label"),
        ("just words", "outside any brackets"),
    ],
)
def test_a_bad_line_is_named_and_spares_its_neighbours(line, cause):
    with pytest.raises(InputError, match=f"^mine.txt, line 2: .*{cause}") as raised:
        parse_trees(f"{GOOD}\n{line}\n{GOOD}\n", source="mine.txt")
    assert len(raised.value.problems) == 1


@pytest.mark.parametrize(
    ("text", "binary"),
    [
        ("(3 (2 a) (1 b) (4 c) (2 d))", "(3 (2 a) (-1 (1 b) (-1 (4 c) (2 d))))"),
        ("(3 (1 (4 (2 a) (2 b))))", "(3 (2 a) (2 b))"),
        ("(-1 (4 a))", "(4 a)"),
        ("( (3 (2 a) (2 b)) )", "(3 (2 a) (2 b))"),
        ("(3\n  (2 (2 a) (2 b))\n  (2 c)\n  (2 d))", "(3 (2 (2 a) (2 b)) (-1 (2 c) (2 d)))"),
        ("( (S (NP (-NONE- *)) (VP (VB Go) (ADVP (RB on))) (. !)))", "(-1 (-1 (-1 Go) (-1 on)) (-1 !))"),
        ("((S (PRP We) (VBD ate)) (FRAG (NN soup)))", "(-1 (-1 (-1 We) (-1 ate)) (-1 soup))"),
        ("(ROOT\n(S\n(NP (DT A) (NN cat))\n(VBD sat)\n(. .)))", "(-1 (-1 (-1 A) (-1 cat)) (-1 (-1 sat) (-1 .)))"),
    ],
)
def test_any_tree_is_made_binary(text, binary):
    [tree] = trees = parse_trees(text)
    assert (format_tree(tree), tuple(trees.heights)) == (binary, tree.heights)


@pytest.mark.parametrize("text", ["(" * 3_000_000, "(2 " + "(2 a) " * 30_000 + ")"], ids=["deep", "wide"])
def test_nesting_past_the_limit_is_refused(text):
    with pytest.raises(InputError, match="deeper than the limit of 20,000"):
        parse_trees(text)


def test_listing_bad_lines_stops_at_a_limit():
    with pytest.raises(InputError, match="limit of 10,000 bad lines"):
        parse_trees(f"{GOOD}\n" + ")(\n(\n" * 100_000)


def test_faults_that_cancel_out_are_both_found():
    with pytest.raises(InputError) as raised:
        parse_trees(f"{GOOD[:-1]}\n{GOOD}\n{GOOD})\n")
    assert [problem.line for problem in raised.value.problems] == [1, 3]


@pytest.mark.parametrize(
    ("text", "classes"),
    [("(1 (0 a) (-1 b))", 2), ("(1 bad)", 5), ("(2 (0 a) (1 b))\n" * 40, 3), ("(10 (5 a) (8 (9 b) (0 c)))", 11)],
)
def test_the_scale_is_judged_from_the_labels(text, classes):
    assert parse_trees(text).classes == classes
    assert parse_trees(text, classes=12).classes == 12


def test_a_chain_of_5000_words_needs_no_recursion():
    tree = parse_trees(chain_text(5000))[0]
    assert (max(tree.heights), format_tree(tree)) == (4999, chain_text(5000))


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 30))
def test_any_tree_survives_writing_and_reading(seed, words):
    tree = random_tree(np.random.default_rng(seed), words)
    treebank = parse_trees(format_tree(tree), classes=5)
    assert treebank[0] == tree
    assert tuple(treebank.heights) == tree.heights


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(
    st.lists(
        st.sampled_from(["(", ")", "(2 ", "(2 a)", "(1 b) ", " ", "\n", "3", "x", "-1", "\r", "(NP ", "(-NONE- t)"]),
        max_size=25,
    )
)
def test_any_text_is_either_refused_or_read_as_sound_trees(pieces):
    with contextlib.suppress(InputError):
        for tree in parse_trees("".join(pieces)):
            assert len(tree) == 2 * len(tree.tokens) - 1
            assert parse_trees(format_tree(tree), classes=1000)[0] == tree


def test_reading_in_bulk_and_by_token_agree(monkeypatch):
    def outcome(text):
        found = read_brackets([Part("a", text), Part("b", GOOD)], "both", 10)
        return list(found.trees), found.trees.heights.tolist(), found.lines.tolist(), found[2:]

    rng, texts = np.random.default_rng(0), []
    slips = ["", "", "(", ")", " ", "\n", "\t", "\r", "x", "-1", "/", "(2 a)", "(2 ", "\u00a0", "\x01", "é", "(-1 a)"]
    for _ in range(3000):
        text = "\n".join(format_tree(random_tree(rng, rng.integers(1, 5))) for _ in range(rng.integers(1, 4)))
        for place in rng.integers(len(text) + 1, size=rng.integers(3)):
            text = text[:place] + slips[rng.integers(len(slips))] + text[place + rng.integers(2) :]
        texts.append(text)
    assert sum(read_in_bulk(text, len) is not None for text in texts) > 1000
    by_token = list(map(outcome, texts))
    monkeypatch.setattr(brackets, "_SMALLEST_BULK", 0)
    monkeypatch.setattr(brackets, "_BULK_PIECE", 40)
    assert list(map(outcome, texts)) == by_token


def test_the_real_treebank_is_written_back_to_the_byte(sst_folder):
    treebank = read_treebank(sst_folder)
    assert [len(trees) for trees in treebank.splits.values()] == [8544, 1101, 2210]
    for split in treebank.splits:
        written = "".join(f"{format_tree(tree)}\n" for tree in treebank.split(split))
        assert written.encode() == (sst_folder / f"{split}.txt").read_bytes()
